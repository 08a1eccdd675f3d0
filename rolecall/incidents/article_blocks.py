"""Clusters the mentions of one type and status within each article."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from rolecall.config.ontology import Ontology
from rolecall.incidents.constraints import (
    CONSTRAINT_NAMES,
    Constraints,
    compare_constraints,
    merge_constraints,
)
from rolecall.incidents.linkage import CANNOT_LINK, cluster_by_average_linkage
from rolecall.incidents.mentions import Mention
from rolecall.incidents.scoring import (
    GENERIC_ARTICLE_SCORER,
    SPECIFIC_ARTICLE_SCORER,
    Features,
    compare_events,
)
from rolecall.utils.rows import Row

type Block = Sequence[Mention]

# A longer block is split, so that time is linear in the length of a document.
MAX_BLOCK_SIZE = 200
# Blocks of equal size are scored together, because an array operation on a small block is mostly overhead.
MAX_PAIRS_PER_CALL = 4096
# The unit of the feature `distance`, in characters.
DISTANCE_SCALE = 200
_get_attributes = attrgetter("sentence_start", "is_plural", "is_definite", "is_indefinite", "is_contrasted")


@dataclass(eq=False, slots=True)
class Report:
    """All that one article says about one incident. `mentions` is empty if only a photo shows it."""

    events: list[Row]
    mentions: list[Mention]
    constraints: Constraints
    cause: Report | None = None
    # The reports of this article that are other incidents, although their `constraints` may agree.
    exclusions: list[Report] = field(default_factory=list)


def cluster_mentions(mentions: Iterable[Mention], ontology: Ontology) -> dict[str, Report]:
    """Return the report of each of `mentions` by event id. Those of one article must be in text order."""
    groups = defaultdict(list)
    for mention in mentions:
        groups[mention.event["event_type"], mention.event["status"], mention.event["doc_id"]].append(mention)
    blocks_by_shape = defaultdict(list)
    for (type_name, _, _), group in groups.items():
        for block in batched(group, MAX_BLOCK_SIZE, strict=False):
            blocks_by_shape[len(block), bool(ontology.events[type_name].triggers)].append(block)
    return {
        event["event_id"]: report
        for (size, has_examples), blocks in blocks_by_shape.items()
        for chunk in batched(blocks, max(1, MAX_PAIRS_PER_CALL // size**2), strict=False)
        for report in (map(_create_report, chunk) if size == 1 else _cluster_blocks(chunk, has_examples))
        for event in report.events
    }


def compare_mentions(blocks: Sequence[Block]) -> tuple[Features, NDArray[np.bool_], NDArray[np.bool_]]:
    """Return arrays [block, row, column]: features, conflicts of constraints, and other excluded pairs."""
    has_conflict, is_equal = compare_constraints(
        [[mention.constraints for mention in block] for block in blocks]
    )
    attributes = np.array(
        [[(mention.count or 0, *_get_attributes(mention)) for mention in block] for block in blocks],
        np.float64,
    )
    counts, starts, is_plural, *flags = attributes.transpose(2, 0, 1)[..., None]
    is_later = np.tri(len(blocks[0]), k=-1, dtype=bool)
    # These describe the later mention of a pair.
    is_definite, is_indefinite, is_contrasted = (np.where(is_later, flag, flag.mT) for flag in flags)
    distances, has_counts = abs(starts - starts.mT), counts * counts.mT > 0
    features = {
        **compare_events([[mention.signature for mention in block] for block in blocks]),
        **dict(zip(CONSTRAINT_NAMES, is_equal, strict=True)),
        "same_sentence": distances == 0,
        "distance": np.log1p(distances / DISTANCE_SCALE),
        "same_count": has_counts & (counts == counts.mT),
        "number_mismatch": is_plural != is_plural.mT,
        "definite": is_definite,
        "indefinite": is_indefinite,
    }
    is_excluded = (has_counts & (counts != counts.mT)) | ((is_contrasted > 0) & (is_later | is_later.T))
    return features, has_conflict, is_excluded


def _cluster_blocks(blocks: Sequence[Block], has_examples: bool) -> Iterator[Report]:
    features, has_conflict, is_excluded = compare_mentions(blocks)
    scores = (SPECIFIC_ARTICLE_SCORER if has_examples else GENERIC_ARTICLE_SCORER).compute_margins(features)
    scores[has_conflict | is_excluded] = CANNOT_LINK
    has_exclusions = is_excluded.any((1, 2)).tolist()
    for index, block in enumerate(blocks):
        groups = cluster_by_average_linkage(scores[index], [1] * len(block))
        reports = [_create_report([block[row] for row in sorted(group)]) for group in groups]
        if has_exclusions[index]:
            _set_exclusions(reports, groups, is_excluded[index])
        yield from reports


def _set_exclusions(
    reports: Sequence[Report], groups: Sequence[list[int]], is_excluded: NDArray[np.bool_]
) -> None:
    reports_by_row = {row: report for group, report in zip(groups, reports, strict=True) for row in group}
    for group, report in zip(groups, reports, strict=True):
        excluded_rows = np.flatnonzero(is_excluded[group].any(0)).tolist()
        report.exclusions = list(dict.fromkeys(reports_by_row[row] for row in excluded_rows))


def _create_report(mentions: Block) -> Report:
    constraints = merge_constraints([mention.constraints for mention in mentions])
    return Report([mention.event for mention in mentions], list(mentions), constraints)
