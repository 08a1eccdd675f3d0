"""Trains the status head on complete and partial labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rolecall.core.statuses import STATUSES
from rolecall.models.status_head import StatusBatch, StatusHead, hash_words
from rolecall.training.loop import batch_indices_by_length

BATCH_SENTENCE_COUNT = 32
LEARNING_RATE = 2e-3
WEIGHT_DECAY = 0.1
STANDARDISATION_SENTENCE_COUNT = 1000
# Assumed label error rates, which bound the loss of one label. Partial labels come from crowd ratings.
PARTIAL_LABEL_ERROR_RATE = 0.04
COMPLETE_LABEL_ERROR_RATE = 0.002


class StatusExample(NamedTuple):
    """One sentence. `statuses` has, for each word range in `triggers`, the statuses that its label allows."""

    vectors: NDArray[np.float16]
    words: Sequence[str]
    triggers: Sequence[tuple[int, int]]
    statuses: Sequence[Sequence[str]]


def collate_examples(examples: Sequence[StatusExample]) -> StatusBatch:
    return StatusBatch(
        pad_sequence([torch.tensor(example.vectors) for example in examples], batch_first=True).float(),
        pad_sequence([hash_words(example.words) for example in examples], batch_first=True),
        torch.tensor([len(example.words) for example in examples]),
        torch.tensor([(index, *span) for index, example in enumerate(examples) for span in example.triggers]),
    )


def compute_loss(head: StatusHead, examples: Sequence[StatusExample]) -> Tensor:
    """Return the mean negative log-likelihood of the labels, under the assumed label error rates."""
    allowed_mask = torch.tensor(
        [
            [status in allowed_statuses for status in STATUSES]
            for example in examples
            for allowed_statuses in example.statuses
        ]
    )
    probabilities: Tensor = (head(collate_examples(examples)).softmax(-1) * allowed_mask).sum(-1)
    error_rates = torch.where(allowed_mask.sum(-1) > 1, PARTIAL_LABEL_ERROR_RATE, COMPLETE_LABEL_ERROR_RATE)
    return -probabilities.lerp(1 - probabilities, error_rates).log().mean()


def train_status_head(
    examples: Sequence[StatusExample], *, member_count: int, epoch_count: int, seed: int = 0
) -> StatusHead:
    """Train a new head on the CPU. Repeat an example in `examples` to increase its weight."""
    torch.manual_seed(seed)
    generator = np.random.default_rng(seed)
    head = StatusHead(examples[0].vectors.shape[1], member_count)
    sample_indices = generator.permutation(len(examples))[:STANDARDISATION_SENTENCE_COUNT].tolist()
    head.standardise.fit_statistics(
        torch.tensor(np.concatenate([examples[index].vectors for index in sample_indices]))
    )
    word_counts = [len(example.words) for example in examples]
    batches = []
    for _ in range(epoch_count):
        epoch_batches = batch_indices_by_length(word_counts, BATCH_SENTENCE_COUNT, generator)
        generator.shuffle(epoch_batches)
        batches += epoch_batches
    optimizer = torch.optim.AdamW(head.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=len(batches), pct_start=0.1, anneal_strategy="linear"
    )
    for indices in batches:
        optimizer.zero_grad()
        compute_loss(head, [examples[index] for index in indices]).backward()
        optimizer.step()
        scheduler.step()
    return head.eval()
