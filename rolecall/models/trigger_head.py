"""Detects triggers by matching words against the ontology's text, so one head supports any ontology."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from rolecall.cache.features import Vectors
from rolecall.config.ontology import Ontology
from rolecall.core.words import stem_word
from rolecall.models.device import map_in_threads
from rolecall.models.layers import Dropout, Standardise, build_feed_forward, to_tensor

WIDTH = 192
# The rate at which examples are masked in training, so that the head learns more than a lookup.
EXAMPLE_DROPOUT = 0.3
NO_STEM = -1


class TypeWords:
    """The head's input for an ontology: each type's summary vector, example vectors and stem ids."""

    def __init__(self, ontology: Ontology, vectors: Mapping[str, Vectors]) -> None:
        self.type_names = list(ontology.events)
        summaries = [
            vectors[ontology.summaries[name].key].mean(0, dtype=np.float32) for name in self.type_names
        ]
        self.summaries = torch.from_numpy(np.stack(summaries))
        max_example_count = max(1, *(len(event_type.examples) for event_type in ontology.events.values()))
        self.examples = torch.zeros(len(self.type_names), max_example_count, self.summaries.shape[1])
        self.stems = torch.full((len(self.type_names), max_example_count), NO_STEM)
        self._stem_ids: dict[str, int] = defaultdict(lambda: len(self._stem_ids))
        for row, event_type in enumerate(ontology.events.values()):
            for column, example in enumerate(event_type.examples):
                self.examples[row, column] = torch.from_numpy(vectors[example.key].mean(0, dtype=np.float32))
                self.stems[row, column] = self._stem_ids[stem_word("".join(example.pieces))]

    def get_stem_ids(self, words: Sequence[str]) -> Tensor:
        return torch.tensor([self._stem_ids.get(stem_word(word), NO_STEM - 1) for word in words])


class TriggerHead(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.standardise = Standardise(features)
        self.dropout = Dropout(0.2)
        # The outputs per word are a vector, a bias, a similarity weight and a stem weight.
        self.word = build_feed_forward(features, 2 * WIDTH, WIDTH + 3, 0.2)
        self.type_words = nn.Linear(2 * features, WIDTH)
        self.likeness = nn.Linear(features, WIDTH, bias=False)

    def encode_types(self, type_words: TypeWords) -> tuple[Tensor, Tensor, Tensor]:
        device = self.likeness.weight.device
        stems = type_words.stems.to(device)
        if self.training:
            stems = stems.masked_fill(torch.rand(stems.shape, device=device) < EXAMPLE_DROPOUT, NO_STEM)
        example_mask = (stems != NO_STEM)[..., None]
        examples = self.standardise(type_words.examples.to(device)) * example_mask
        centroids = examples.sum(1) / example_mask.sum(1).clamp(min=1)
        summary = self.standardise(type_words.summaries.to(device))
        vectors = self.type_words(self.dropout(torch.cat([summary, centroids], -1)))
        return vectors, normalize(self.likeness(examples), dim=-1), stems

    def forward(
        self, words: Tensor, word_stems: Tensor, type_encoding: tuple[Tensor, Tensor, Tensor]
    ) -> Tensor:
        """Return a logit per word and event type."""
        type_vectors, examples, stems = type_encoding
        words = self.dropout(self.standardise(words))
        word_vectors, bias, similarity_weight, stem_weight = self.word(words).split([WIDTH, 1, 1, 1], -1)
        similarity = torch.einsum("wd,ted->wte", normalize(self.likeness(words), dim=-1), examples).amax(-1)
        has_same_stem = (word_stems[:, None, None] == stems).any(-1)
        type_logits = word_vectors @ type_vectors.T / WIDTH**0.5
        logits: Tensor = (
            type_logits + bias - 6 + (8 + similarity_weight) * similarity + (2 + stem_weight) * has_same_stem
        )
        return logits


def predict_word_types(
    heads: Sequence[TriggerHead],
    sentences: Iterable[tuple[Vectors, Sequence[str]]],
    type_words: TypeWords,
    logit_offsets: Sequence[float],
) -> list[list[tuple[str, float]]]:
    """Return the most probable event type of each word, with its score.

    Sentences are processed separately. On some CPUs, rounding depends on a word's index in the batch, even at
    a fixed batch size.
    """
    type_encodings = {head: head.encode_types(type_words) for head in heads}
    offsets = torch.tensor(logit_offsets)

    def predict_sentence(sentence: tuple[Vectors, Sequence[str]]) -> list[tuple[str, float]]:
        inputs = to_tensor(sentence[0]), type_words.get_stem_ids(sentence[1])
        logits = torch.stack([head(*inputs, type_encodings[head]) for head in heads]).mean(0) + offsets
        scores, type_indices = logits.sigmoid().max(-1)
        return [
            (type_words.type_names[index], score)
            for index, score in zip(type_indices.tolist(), scores.tolist(), strict=True)
        ]

    return map_in_threads(predict_sentence, sentences)
