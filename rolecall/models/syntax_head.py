"""A tagger and dependency parser over stored word vectors."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from rolecall.cache.features import Vectors
from rolecall.core.syntax_labels import ENTITY_TYPES, NAME_TAGS, RELATIONS, TAGS
from rolecall.models.layers import Standardise

HIDDEN_WIDTH = 192
ARC_WIDTH = 96
MAX_ARC_DISTANCE = 12


class SyntaxLogits(NamedTuple):
    """Logits for each word. In `parents`, a root selects its own index."""

    tags: Tensor
    entity_types: Tensor
    name_tags: Tensor
    parents: Tensor


class SyntaxHead(nn.Module):
    def __init__(self, feature_width: int) -> None:
        super().__init__()
        self.standardise = Standardise(feature_width)
        self.input_dropout, self.dropout = nn.Dropout1d(0.15), nn.Dropout1d(0.15)
        self.projection = nn.Linear(feature_width, HIDDEN_WIDTH)
        self.convolutions = nn.ModuleList(nn.Linear(3 * HIDDEN_WIDTH, HIDDEN_WIDTH) for _ in range(2))
        self.output_widths = [
            *(len(TAGS), len(ENTITY_TYPES), len(NAME_TAGS)),
            *(ARC_WIDTH, ARC_WIDTH, 2 * MAX_ARC_DISTANCE + 1),
        ]
        self.output = nn.Linear(HIDDEN_WIDTH, sum(self.output_widths))
        self.relation = nn.Sequential(
            nn.Linear(2 * HIDDEN_WIDTH, ARC_WIDTH), nn.ReLU(), nn.Linear(ARC_WIDTH, len(RELATIONS))
        )

    def forward(self, vectors: Tensor, mask: Tensor) -> tuple[Tensor, SyntaxLogits]:
        """Return hidden states and logits for `vectors` (batch, word, feature); `mask` excludes padding."""
        inputs = self.input_dropout(self.standardise(vectors).mT).mT
        states = functional.gelu(self.projection(inputs)) * mask[..., None]
        for convolution in self.convolutions:
            padded_states = functional.pad(self.dropout(states.mT).mT, (0, 0, 1, 1))
            windows = torch.cat([padded_states[:, :-2], padded_states[:, 1:-1], padded_states[:, 2:]], -1)
            states = states + functional.gelu(convolution(windows)) * mask[..., None]
        tags, entity_types, name_tags, children, parents, distance_bias = self.output(states).split(
            self.output_widths, -1
        )
        indices = torch.arange(mask.shape[1])
        distances = (indices - indices[:, None]).clamp(-MAX_ARC_DISTANCE, MAX_ARC_DISTANCE) + MAX_ARC_DISTANCE
        arc_logits = children @ parents.mT / ARC_WIDTH**0.5
        arc_logits = arc_logits + distance_bias.gather(2, distances.expand(len(mask), -1, -1))
        return states, SyntaxLogits(
            tags, entity_types, name_tags, arc_logits.masked_fill(~mask[:, None], -1e4)
        )

    def score_relations(self, states: Tensor, parents: Tensor) -> Tensor:
        """Return the logits of each word's relation to the word at its index in `parents`."""
        parent_states = states.gather(1, parents[..., None].expand_as(states))
        logits: Tensor = self.relation(torch.cat([states, parent_states], -1))
        return logits

    def predict_labels(self, sentences: Sequence[Vectors]) -> list[NDArray[np.int16]]:
        """Return each sentence's matrix with the rows tag, entity type, name tag, parent and relation.

        `sentences` are concatenated into one sequence, with a masked position as the separator.
        """
        sentence_offsets = list(accumulate((len(vectors) + 1 for vectors in sentences), initial=0))
        sentence_slices = [slice(start, end - 1) for start, end in pairwise(sentence_offsets)]
        inputs = np.zeros((1, sentence_offsets[-1], sentences[0].shape[1]), np.float16)
        mask = np.zeros((1, sentence_offsets[-1]), np.bool_)
        for sentence_slice, vectors in zip(sentence_slices, sentences, strict=True):
            inputs[0, sentence_slice], mask[0, sentence_slice] = vectors, True
        states, logits = self(torch.from_numpy(inputs).float(), torch.from_numpy(mask))
        parent_logits = logits.parents[0].numpy()
        parents, offsets = np.zeros((2, sentence_offsets[-1]), np.int64)
        for sentence_slice in sentence_slices:
            parents[sentence_slice], offsets[sentence_slice] = (
                parent_logits[sentence_slice, sentence_slice].argmax(-1),
                sentence_slice.start,
            )
        relation_logits = self.score_relations(states, torch.from_numpy(parents + offsets)[None])
        *word_classes, relations = (scores[0].numpy().argmax(-1) for scores in (*logits[:3], relation_logits))
        labels = np.array([*word_classes, parents, relations], np.int16)
        return [labels[:, sentence_slice] for sentence_slice in sentence_slices]
