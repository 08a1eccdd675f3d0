"""The mention head's examples and loss."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from rolecall.cache.features import Vectors
from rolecall.models.layers import pad_matrices
from rolecall.models.mention_head import BEGIN, INSIDE, OUTSIDE, MentionHead
from rolecall.training.labels import CorpusView, LabelledSentence
from rolecall.training.loop import Step, batch_indices_by_length

BATCH_SENTENCES = 16
IGNORE_INDEX = -100


class MentionExamples:
    def __init__(self, view: CorpusView, vectors: Mapping[str, Vectors]) -> None:
        sentences = [sentence for sentence in view.sentences if sentence.mentions is not None]
        self.words = [vectors[sentence.passage.key] for sentence in sentences]
        self.tags = [
            _build_tags(sentence, has_nested_mentions=view.ontology is None) for sentence in sentences
        ]

    def generate_steps(self, head: MentionHead, rng: np.random.Generator) -> Iterator[Step]:
        for sentence_indices in batch_indices_by_length(list(map(len, self.words)), BATCH_SENTENCES, rng):
            yield partial(self._compute_loss, head, sentence_indices)

    def _compute_loss(self, head: MentionHead, sentence_indices: Sequence[int]) -> Tensor:
        device = next(head.parameters()).device
        words, attention_mask = pad_matrices([self.words[index] for index in sentence_indices], 8)
        logits = head(words.to(device), attention_mask.to(device))[attention_mask]
        tags = torch.tensor([tag for index in sentence_indices for tag in self.tags[index]], device=device)
        return cross_entropy(logits.float(), tags, ignore_index=IGNORE_INDEX, reduction="sum") / len(tags)


def _build_tags(sentence: LabelledSentence, has_nested_mentions: bool) -> list[int]:
    pieces = sentence.passage.pieces
    # A coreference corpus omits titles and words like "French", and may merge a title with its name.
    tags = [IGNORE_INDEX if has_nested_mentions and piece.strip().istitle() else OUTSIDE for piece in pieces]
    for start, end in sorted(sentence.mentions or [], key=lambda word_range: word_range[1] - word_range[0]):
        tags[start:end] = [BEGIN] + [INSIDE] * (end - start - 1)
        if has_nested_mentions and end - start > 1:
            tags[start:end] = [IGNORE_INDEX] * (end - start)
    return tags
