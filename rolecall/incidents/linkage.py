"""Average-linkage clustering with cannot-link constraints."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Protocol

import numpy as np

from rolecall.incidents.signatures import Matrix

CANNOT_LINK = -np.inf
# A window has this many new items, and at most `CARRY_OVER_SIZE` from the previous window.
WINDOW_SIZE, CARRY_OVER_SIZE = 128, 32


class SampledCluster(Protocol):
    """A cluster of `size` members, of which `samples` holds the signatures of a bounded number."""

    @property
    def samples(self) -> tuple[bytes, ...]: ...

    @property
    def size(self) -> int: ...


def cluster_by_average_linkage(scores: Matrix, weights: list[int]) -> list[list[int]]:
    """Return groups of row indices, merged while their weighted mean score is positive.

    A score of `CANNOT_LINK` propagates through every mean, so its two rows never share a group. Ties go to
    the lowest indices. `scores` is symmetric. It and `weights` are overwritten.
    """
    row_count = len(scores)
    groups = {index: [index] for index in range(row_count)}
    scores.flat[:: row_count + 1] = CANNOT_LINK
    while len(groups) > 1:
        first, second = sorted(divmod(int(scores.argmax()), row_count))
        if scores[first, second] <= 0:
            break
        share = weights[first] / (weights[first] + weights[second])
        scores[first] = scores[:, first] = scores[first] * share + scores[second] * (1 - share)
        scores[second] = scores[:, second] = CANNOT_LINK
        weights[first] += weights[second]
        groups[first] += groups.pop(second)
    return list(groups.values())


def merge_in_windows[Item: SampledCluster](
    items: Iterator[Item],
    score_items: Callable[[Sequence[Item]], Matrix],
    merge_items: Callable[[Sequence[Item]], Item],
) -> Iterator[Item]:
    """Yield the merged `items`. Time is linear in their number, and memory is constant."""
    window = list(islice(items, 1))
    while new_items := list(islice(items, WINDOW_SIZE)):
        yield from window[:-CARRY_OVER_SIZE]
        window = window[-CARRY_OVER_SIZE:] + new_items
        groups = cluster_by_average_linkage(score_items(window), [item.size for item in window])
        # The groups that grew last are carried over.
        window = [
            merge_items([window[index] for index in sorted(group)]) if len(group) > 1 else window[group[0]]
            for group in sorted(groups, key=max)
        ]
    yield from window


def average_sample_scores(scores: Matrix, clusters: Sequence[SampledCluster]) -> Matrix:
    """Convert the `scores` of all pairs of samples to their mean for each pair of `clusters`."""
    if len(scores) == len(clusters):
        return scores
    counts = np.array([len(cluster.samples) for cluster in clusters])
    offsets = counts.cumsum() - counts
    means: Matrix = np.add.reduceat(np.add.reduceat(scores, offsets, 0), offsets, 1) / (
        counts[:, None] * counts
    )
    return means


def select_samples(clusters: Sequence[SampledCluster], limit: int) -> tuple[bytes, ...]:
    """Return at most `limit` distinct samples of `clusters`, evenly spaced."""
    samples = tuple(dict.fromkeys(sample for cluster in clusters for sample in cluster.samples))
    return samples[:: -(-len(samples) // limit)]
