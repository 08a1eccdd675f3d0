"""Layers and tensor utilities that the heads share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn


class Standardise(nn.Module):
    """Scales each dimension to zero mean and unit variance, because transformer states have outliers."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))

    def fit_statistics(self, sample: Tensor) -> None:
        self.mean, self.spread = sample.float().mean(0), sample.float().std(0, correction=0) + 1e-3

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors - self.mean) / self.spread


class Dropout(nn.Module):
    """Dropout with one mask for all positions of a sequence, because sampling is slow on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return values
        shape = (len(values), *[1] * (values.dim() - 2), values.shape[-1])
        keep_mask = torch.rand(shape, device=values.device) >= self.rate
        return values * (keep_mask / (1 - self.rate)).to(values.dtype)


def build_feed_forward(input_size: int, hidden_size: int, output_size: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(input_size, hidden_size), nn.ReLU(), Dropout(dropout), nn.Linear(hidden_size, output_size)
    )


def to_tensor(vectors: NDArray[Any]) -> Tensor:
    return torch.from_numpy(vectors.astype(np.float32))


def normalize_vectors(vectors: Tensor) -> NDArray[np.float16]:
    return nn.functional.normalize(vectors.float(), dim=-1).half().cpu().numpy()


def round_up_to_multiple(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def pad_matrices(matrices: Sequence[NDArray[Any]], length_multiple: int = 1) -> tuple[Tensor, Tensor]:
    """Return `matrices` as one zero-padded batch, and a mask that is false for padding rows."""
    row_counts = torch.tensor([len(matrix) for matrix in matrices])
    max_length = round_up_to_multiple(int(row_counts.max()), length_multiple)
    batch = np.zeros((len(matrices), max_length, matrices[0].shape[1]), matrices[0].dtype)
    for row, matrix in zip(batch, matrices, strict=True):
        row[: len(matrix)] = matrix
    return torch.from_numpy(batch).float(), torch.arange(max_length) < row_counts[:, None]


def build_pooling_weights(word_ranges: Sequence[Sequence[tuple[int, int]]], sequence_length: int) -> Tensor:
    """Return a matrix per batch item, with a row that averages each range. Padding rows are zero."""
    weights = np.zeros((len(word_ranges), max(map(len, word_ranges)), sequence_length), np.float32)
    for matrix, spans in zip(weights, word_ranges, strict=True):
        for row, (start, end) in zip(matrix, spans, strict=False):
            row[start:end] = 1 / (end - start)
    return torch.from_numpy(weights)
