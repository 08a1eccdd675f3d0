"""The CoNLL coreference score of a clustering of given mentions. Singletons are counted."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment


def compute_conll_f1(gold_labels: Sequence[Hashable], predicted_labels: Sequence[Hashable]) -> float:
    """Return the mean F1 of MUC, B-cubed and CEAF-e. Each sequence has the cluster of every mention."""
    gold_indices, predicted_indices = _index_labels(gold_labels), _index_labels(predicted_labels)
    overlaps = np.zeros((max(gold_indices) + 1, max(predicted_indices) + 1))
    np.add.at(overlaps, (gold_indices, predicted_indices), 1)
    gold_sizes, predicted_sizes = overlaps.sum(1, keepdims=True), overlaps.sum(0, keepdims=True)
    mention_count, cluster_count = len(gold_labels), sum(overlaps.shape)
    link_count = 2 * mention_count - cluster_count
    muc = 2 * (mention_count - np.count_nonzero(overlaps)) / link_count if link_count else 1
    recall, precision = (
        (overlaps**2 / sizes).sum() / mention_count for sizes in (gold_sizes, predicted_sizes)
    )
    similarities = 2 * overlaps / (gold_sizes + predicted_sizes)
    ceaf = 2 * similarities[linear_sum_assignment(similarities, maximize=True)].sum() / cluster_count
    return float(muc + 2 * precision * recall / (precision + recall) + ceaf) / 3


def _index_labels(labels: Sequence[Hashable]) -> list[int]:
    indices: dict[Hashable, int] = {}
    return [indices.setdefault(label, len(indices)) for label in labels]
