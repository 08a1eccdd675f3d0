"""Merges the clusters of one block across articles, in windows of bounded size."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rolecall.incidents.constraints import (
    CONSTRAINT_NAMES,
    DAY_INDEX,
    Constraints,
    compare_constraints,
    complete_constraints,
    merge_constraints,
)
from rolecall.incidents.disjoint_sets import DisjointSets
from rolecall.incidents.linkage import CANNOT_LINK, average_sample_scores, merge_in_windows, select_samples
from rolecall.incidents.scoring import (
    GENERIC_COLLECTION_SCORER,
    SPECIFIC_COLLECTION_SCORER,
    compare_events,
)
from rolecall.incidents.signatures import Matrix

MAX_SAMPLES = 3
# Unless both have a day, clusters whose articles are further apart than this are unrelated.
MAX_PUBLICATION_GAP_DAYS = 7


class Cluster(NamedTuple):
    """Reports that are one incident. `report_index`, `cause_index` and `exclusions` are report indices."""

    report_index: int
    event_type: str
    status: str | None
    has_examples: bool
    # The signatures of at most `MAX_SAMPLES` of the `size` mentions.
    samples: tuple[bytes, ...]
    size: int
    constraints: Constraints
    # `constraints`, completed with the first date and place in the first report's article.
    context: Constraints
    exclusions: tuple[int, ...]
    cause_index: int | None
    document_index: int
    # The day of publication of the first report as an ordinal, or 0 if it is unknown.
    publication_day: int
    sort_key: str


def merge_block(
    clusters: Iterator[Cluster], incidents: DisjointSets, *, share_cause: bool
) -> Iterator[Cluster]:
    """Yield the merged `clusters`, and record each merge in `incidents`."""
    return merge_in_windows(
        clusters,
        lambda window: _score_clusters(window, incidents, share_cause),
        lambda group: _merge_clusters(group, incidents),
    )


def _score_clusters(clusters: Sequence[Cluster], incidents: DisjointSets, share_cause: bool) -> Matrix:
    (has_conflict, has_context_conflict), is_equal = compare_constraints(
        [[cluster.constraints for cluster in clusters], [cluster.context for cluster in clusters]]
    )
    samples = [sample for cluster in clusters for sample in cluster.samples]
    owners = np.array([row for row, cluster in enumerate(clusters) for _ in cluster.samples])
    cluster_features = np.concatenate([is_equal[:, :1], has_context_conflict[None, None]])
    features = compare_events([samples])
    features |= zip(
        (*CONSTRAINT_NAMES, "context_conflict"), cluster_features.take(owners, 2).take(owners, 3), strict=True
    )
    features["same_cause"] = np.full((1, len(samples), len(samples)), share_cause)
    scorer = SPECIFIC_COLLECTION_SCORER if clusters[0].has_examples else GENERIC_COLLECTION_SCORER
    scores = average_sample_scores(scorer.compute_margins(features)[0], clusters)
    days = np.array([cluster.publication_day for cluster in clusters])
    is_distant = (days[:, None] * days > 0) & (abs(days[:, None] - days) > MAX_PUBLICATION_GAP_DAYS)
    scores[is_distant & ~is_equal[DAY_INDEX, 0]] = -scorer.threshold
    if any(cluster.exclusions for cluster in clusters):
        rows_by_root = {
            incidents.find_root(cluster.report_index): row for row, cluster in enumerate(clusters)
        }
        for row, cluster in enumerate(clusters):
            for root in rows_by_root.keys() & map(incidents.find_root, cluster.exclusions):
                has_conflict[row, rows_by_root[root]] = True
    scores[has_conflict] = CANNOT_LINK
    return scores


def _merge_clusters(clusters: Sequence[Cluster], incidents: DisjointSets) -> Cluster:
    first, *others = clusters = sorted(clusters, key=lambda cluster: cluster.sort_key)
    for other in others:
        incidents.merge_sets(first.report_index, other.report_index)
    exclusions = {incidents.find_root(index) for cluster in clusters for index in cluster.exclusions}
    constraints = merge_constraints([cluster.constraints for cluster in clusters])
    return first._replace(
        samples=select_samples(clusters, MAX_SAMPLES),
        size=sum(cluster.size for cluster in clusters),
        constraints=constraints,
        context=complete_constraints(constraints, first.context),
        exclusions=tuple(exclusions),
        cause_index=next(
            (cluster.cause_index for cluster in clusters if cluster.cause_index is not None), None
        ),
    )
