"""Classifies the status of a trigger from its sentence's word vectors, independently of the ontology."""

import zlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

from rolecall.core.statuses import NON_FACTUAL_STATUSES, STATUSES
from rolecall.core.words import WordRange
from rolecall.models.layers import Dropout, Standardise, to_tensor

HIDDEN_SIZE = 80
ATTENTION_HEAD_COUNT = 4
ATTENTION_LAYER_COUNT = 2
WORD_BUCKET_COUNT = 2048
WORD_EMBEDDING_SIZE = 16
# Words further from the trigger share the position parameters of this distance.
MAX_DISTANCE = 16
DROPOUT_RATE = 0.25
# A false `general` omits an incident, so its odds against `happened` must exceed this.
MIN_GENERAL_ODDS = 2


class StatusBatch(NamedTuple):
    """Padded sentences and their triggers. The comments give the shapes."""

    vectors: Tensor  # sentence, word, feature
    word_ids: Tensor  # sentence, word
    word_counts: Tensor  # sentence
    triggers: Tensor  # trigger, 3: sentence index, first word, end word (exclusive)


def hash_words(words: Sequence[str]) -> Tensor:
    """Map each word to an embedding bucket, ignoring letter case and surrounding spaces."""
    return torch.tensor([zlib.crc32(word.strip().lower().encode()) % WORD_BUCKET_COUNT for word in words])


class TriggerAttention(nn.Module):
    """Updates each trigger's state from the words that it attends to.

    The word states serve as keys and values without a projection, so the cost for each word is small.
    """

    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Linear(HIDDEN_SIZE, ATTENTION_HEAD_COUNT * HIDDEN_SIZE)
        # Each attention head starts with its own decay over distance.
        distances = torch.arange(-MAX_DISTANCE, MAX_DISTANCE + 1).abs()
        self.distance_bias = nn.Parameter(-distances[:, None] * 0.5 ** torch.arange(ATTENTION_HEAD_COUNT))
        self.output = nn.Linear((ATTENTION_HEAD_COUNT + 1) * HIDDEN_SIZE, HIDDEN_SIZE)
        self.dropout = Dropout(DROPOUT_RATE)

    def forward(self, states: Tensor, words: Tensor, distance_ids: Tensor, padding_mask: Tensor) -> Tensor:
        """`words` has one copy of the sentence for each row of `states`."""
        queries = self.query(states).view(-1, HIDDEN_SIZE, ATTENTION_HEAD_COUNT) / HIDDEN_SIZE**0.5
        scores = embedding(distance_ids, self.distance_bias).baddbmm(words, queries)
        weights = scores.masked_fill(padding_mask[..., None], -torch.inf).softmax(1)
        context = weights.mT.bmm(words).flatten(1)
        update: Tensor = self.dropout(self.output(torch.cat([states, context], -1)).relu())
        return states + update


class StatusMember(nn.Module):
    """One member of the ensemble. It takes standardised vectors."""

    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.dropout = Dropout(DROPOUT_RATE)
        self.word_projection = nn.Linear(feature_count, HIDDEN_SIZE)
        self.trigger_projection = nn.Linear(feature_count, HIDDEN_SIZE)
        self.word_embedding = nn.Parameter(torch.zeros(WORD_BUCKET_COUNT, WORD_EMBEDDING_SIZE))
        self.embedding_projection = nn.Linear(WORD_EMBEDDING_SIZE, HIDDEN_SIZE)
        self.trigram_projection = nn.Linear(3 * HIDDEN_SIZE, HIDDEN_SIZE)
        self.norm = nn.LayerNorm(HIDDEN_SIZE)
        self.distance_embedding = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1, HIDDEN_SIZE))
        self.layers = nn.ModuleList(TriggerAttention() for _ in range(ATTENTION_LAYER_COUNT))
        self.classifier = nn.Linear(HIDDEN_SIZE, len(STATUSES))

    def forward(self, batch: StatusBatch, distance_ids: Tensor, padding_mask: Tensor) -> Tensor:
        sentence_indices, starts, _ = batch.triggers.T
        vectors = self.dropout(batch.vectors)
        words = self.word_projection(vectors)
        words = words + self.embedding_projection(embedding(batch.word_ids, self.word_embedding))
        # A trigram ends at its word, so trailing padding does not affect the states of words.
        padded_words = pad(words.relu(), (0, 0, 2, 0))
        trigrams = torch.cat([padded_words[:, :-2], padded_words[:, 1:-1], padded_words[:, 2:]], -1)
        words = self.norm(words + self.trigram_projection(trigrams))
        states = self.trigger_projection(vectors[sentence_indices, starts]).relu()
        states = states + words[sentence_indices, starts]
        words = words.index_select(0, sentence_indices) + embedding(distance_ids, self.distance_embedding)
        words = words.relu()
        for layer in self.layers:
            states = layer(states, words, distance_ids, padding_mask)
        logits: Tensor = self.classifier(states)
        return logits


class StatusHead(nn.Module):
    def __init__(self, feature_count: int, member_count: int) -> None:
        super().__init__()
        self.standardise = Standardise(feature_count)
        self.members = nn.ModuleList(StatusMember(feature_count) for _ in range(member_count))

    def forward(self, batch: StatusBatch) -> Tensor:
        """Return logits with the shape (member, trigger, status)."""
        sentence_indices, starts, ends = batch.triggers.T
        positions = torch.arange(batch.vectors.shape[1])
        distances = positions - positions.clamp(starts[:, None], ends[:, None] - 1)
        distance_ids = distances.clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        padding_mask = positions >= batch.word_counts[sentence_indices, None]
        batch = batch._replace(vectors=self.standardise(batch.vectors))
        return torch.stack([member(batch, distance_ids, padding_mask) for member in self.members])


@torch.inference_mode()
def predict_status(
    head: StatusHead, vectors: NDArray[np.float16], words: Sequence[str], trigger: WordRange
) -> str:
    """Classify `trigger`, a range of `words`, in its own forward pass, for batch invariance."""
    batch = StatusBatch(
        to_tensor(vectors)[None],
        hash_words(words)[None],
        torch.tensor([len(words)]),
        torch.tensor([[0, *trigger]]),
    )
    probabilities = head(batch).softmax(-1).mean(0)[0].tolist()
    return select_status(dict(zip(STATUSES, probabilities, strict=True)))


def select_status(probabilities: Mapping[str, float]) -> str:
    """Select the factual or non-factual group by total probability, and then a status in that group."""
    if sum(probabilities[status] for status in NON_FACTUAL_STATUSES) > 0.5:
        return max(NON_FACTUAL_STATUSES, key=probabilities.__getitem__)
    return (
        "general" if probabilities["general"] > MIN_GENERAL_ODDS * probabilities["happened"] else "happened"
    )
