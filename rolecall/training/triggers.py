"""The trigger head's examples and loss."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rolecall.cache.features import Vectors
from rolecall.models.trigger_head import TriggerHead, TypeWords
from rolecall.training.labels import CorpusView
from rolecall.training.loop import Step

BATCH_WORDS = 256
# Most words are easy negatives, so each epoch samples this fraction of them.
NEGATIVE_SAMPLE_FRACTION = 0.2


class TriggerExamples:
    """The words of one view, with a target and a loss mask for each word and event type."""

    def __init__(self, view: CorpusView, vectors: Mapping[str, Vectors]) -> None:
        assert view.ontology is not None
        self.pass_count = view.pass_count
        self.types = TypeWords(view.ontology, vectors)
        passages = [sentence.passage for sentence in view.sentences]
        self.words = [word for passage in passages for word in vectors[passage.key]]
        self.stems = self.types.get_stem_ids([word for passage in passages for word in passage.pieces])
        type_indices = {type_name: index for index, type_name in enumerate(self.types.type_names)}
        # Corpora label subtypes such as `Attack.Bombing` and `Attack.Unspecified` inconsistently, so sibling
        # types are not used as negatives.
        parent_types = np.array(
            [
                type_name.rpartition(".")[0] if type_name.count(".") > 1 else type_name
                for type_name in type_indices
            ]
        )
        stem_matches = np.stack([np.isin(self.stems, stems) for stems in self.types.stems], axis=1)
        self.targets = np.zeros(stem_matches.shape, bool)
        self.loss_mask = np.full(stem_matches.shape, view.corpus.labels_other_words)
        self.is_always_sampled: NDArray[Any] = np.any(stem_matches, axis=1)
        offset = 0
        for sentence in view.sentences:
            for start, _ in (*sentence.other_events, *(event.trigger for event in sentence.events)):
                self.loss_mask[offset + start] = self.is_always_sampled[offset + start] = True
            for (start, end), type_name in sentence.ambiguous_triggers:
                self.loss_mask[offset + start : offset + end, type_indices[type_name]] = False
            for event in sentence.events:
                start, end = event.trigger
                self.loss_mask[
                    offset + start : offset + end, parent_types == parent_types[type_indices[event.type]]
                ] = False
                self.targets[offset + start, type_indices[event.type]] = True
            offset += len(sentence.passage.pieces)
        self.loss_mask |= self.targets

    def generate_steps(self, head: TriggerHead, rng: np.random.Generator) -> Iterator[Step]:
        for _ in range(self.pass_count):
            sample_mask = self.is_always_sampled | (rng.random(len(self.words)) < NEGATIVE_SAMPLE_FRACTION)
            word_indices = rng.permutation(np.flatnonzero(sample_mask & self.loss_mask.any(1))).tolist()
            for batch_start in range(0, len(word_indices), BATCH_WORDS):
                yield partial(self._compute_loss, head, word_indices[batch_start : batch_start + BATCH_WORDS])

    def _compute_loss(self, head: TriggerHead, word_indices: list[int]) -> Tensor:
        device = head.likeness.weight.device
        words = torch.from_numpy(np.stack([self.words[index] for index in word_indices])).to(device).float()
        logits = head(words, self.stems[word_indices].to(device), head.encode_types(self.types))
        targets, loss_mask = (
            torch.from_numpy(array[word_indices]).to(device).float()
            for array in (self.targets, self.loss_mask)
        )
        return (
            binary_cross_entropy_with_logits(logits.float(), targets, loss_mask, reduction="sum")
            / BATCH_WORDS
        )
