"""Precision, recall, F1 and accuracy, with 95% bootstrap intervals over documents."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from rolecall.evaluation.labels import ArgumentLabel, Labels, LabelsById, Link
from rolecall.evaluation.matching import MODALITIES, PROTOCOLS, TASKS, MetricKey, match_boxes, match_labels
from rolecall.utils.rows import Row

CORRECT, PREDICTED, GOLD = range(3)
# GenEARL's role accuracy excludes this role, and event types with fewer than `MIN_ROLES` other roles.
UNGROUNDED_ROLE, MIN_ROLES = "Place", 3
BOOTSTRAP_BATCH_SIZE = 100
Counts = NDArray[np.float64]


class MetricSlice(NamedTuple):
    """A metric, optionally restricted to one event type, one role, or both."""

    metric_key: MetricKey
    event_type: str = ""
    role: str = ""


def compute_f1(counts: Counts) -> Counts:
    """Return F1 for `counts`, whose last axis is (correct, predicted, gold). NaN if all are zero."""
    return _compute_percentage(2 * counts[..., CORRECT], counts[..., PREDICTED] + counts[..., GOLD])


def _compute_percentage(numerator: Counts, denominator: Counts) -> Counts:
    return 100 * numerator / np.where(denominator > 0, denominator, np.nan)


def _compute_interval(samples: Counts) -> list[float | None]:
    valid_samples = samples[~np.isnan(samples)]
    return list(np.percentile(valid_samples, [2.5, 97.5]).tolist()) if len(valid_samples) else [None, None]


class ScoreCounts:
    """The counts per slice over all gold documents and over bootstrap resamples of them.

    The resamples depend only on the document ids.
    """

    def __init__(self, gold_by_id: LabelsById, predicted_by_id: LabelsById, sample_count: int) -> None:
        slice_indices: dict[MetricSlice, int] = {}
        cell_counts: Counter[tuple[int, int]] = Counter()
        for document_index, document_id in enumerate(sorted(gold_by_id)):
            for metric_slice, count_index in _count_matches(
                gold_by_id[document_id], predicted_by_id.get(document_id, Labels())
            ):
                cell_counts[
                    3 * slice_indices.setdefault(metric_slice, len(slice_indices)) + count_index,
                    document_index,
                ] += 1
        coordinates = np.array(list(cell_counts), dtype=int).reshape(-1, 2).T
        counts = coo_array(
            (list(cell_counts.values()), tuple(coordinates)), (3 * len(slice_indices), len(gold_by_id)), float
        ).tocsr()
        rng, probabilities = np.random.default_rng(0), np.full(len(gold_by_id), 1 / max(len(gold_by_id), 1))
        count_batches = [counts @ np.ones((len(gold_by_id), 1))]
        for batch_start in range(0, sample_count if gold_by_id else 0, BOOTSTRAP_BATCH_SIZE):
            count_batches.append(
                counts
                @ rng.multinomial(
                    len(gold_by_id), probabilities, min(BOOTSTRAP_BATCH_SIZE, sample_count - batch_start)
                ).T
            )
        count_matrix = np.hstack(count_batches)
        # In each slice's array, row 0 is the full data set and each further row is a resample.
        self._counts: dict[MetricSlice, Counts] = {
            metric_slice: count_matrix[3 * slice_index : 3 * slice_index + 3].T
            for metric_slice, slice_index in slice_indices.items()
        }
        self._zero_counts = np.zeros((count_matrix.shape[1], 3))

    def compute_scores(self) -> list[Row]:
        return [
            self._build_row(metric_slice)
            for metric_slice in self._sort_slices()
            if metric_slice == MetricSlice(metric_slice.metric_key)
        ]

    def compute_breakdown(self) -> list[Row]:
        return [
            {
                **self._build_row(metric_slice),
                "event_type": metric_slice.event_type or None,
                "role": metric_slice.role or None,
            }
            for metric_slice in self._sort_slices()
            if metric_slice != MetricSlice(metric_slice.metric_key)
        ]

    def compute_accuracies(self, roles_by_type: Mapping[str, Sequence[str]]) -> list[Row]:
        """Return GenEARL's accuracy metrics. `roles_by_type` maps each event type to its roles."""
        grounded_roles = {
            event_type: set(type_roles) - {UNGROUNDED_ROLE}
            for event_type, type_roles in roles_by_type.items()
        }
        box_metric = MetricKey("strict", "image", "argument")
        slices_by_measure = {
            "event-type accuracy": [MetricSlice(MetricKey("strict", "image", "event"))],
            "role accuracy": [
                MetricSlice(box_metric, event_type, role)
                for event_type, role_names in grounded_roles.items()
                if len(role_names) >= MIN_ROLES
                for role in role_names
            ],
        }
        rows = []
        for measure, metric_slices in slices_by_measure.items():
            counts = sum(
                (self._counts.get(metric_slice, self._zero_counts) for metric_slice in metric_slices),
                self._zero_counts,
            )
            if counts[0, GOLD]:
                accuracy = _compute_percentage(counts[:, CORRECT], counts[:, GOLD])
                lower_bound, upper_bound = _compute_interval(accuracy[1:])
                totals = {"correct": int(counts[0, CORRECT]), "gold": int(counts[0, GOLD])}
                rows.append(
                    {
                        "measure": measure,
                        "accuracy": float(accuracy[0]),
                        "low": lower_bound,
                        "high": upper_bound,
                        **totals,
                    }
                )
        return rows

    def compare_scores(self, other_counts: ScoreCounts) -> list[Row]:
        """Return the F1 differences from `other_counts`, with a paired bootstrap over the same resamples."""
        rows = []
        for metric_slice in (
            metric_slice
            for metric_slice in self._sort_slices()
            if metric_slice == MetricSlice(metric_slice.metric_key) and self._counts[metric_slice][0, GOLD]
        ):
            f1_samples, other_f1_samples = (
                compute_f1(self._counts[metric_slice]),
                compute_f1(other_counts._counts[metric_slice]),
            )
            lower_bound, upper_bound = _compute_interval((f1_samples - other_f1_samples)[1:])
            metrics = {
                "f1": f1_samples[0],
                "other_f1": other_f1_samples[0],
                "difference": f1_samples[0] - other_f1_samples[0],
            }
            rows.append(
                {
                    **metric_slice.metric_key._asdict(),
                    **{name: float(value) for name, value in metrics.items()},
                    "low": lower_bound,
                    "high": upper_bound,
                }
            )
        return rows

    def _sort_slices(self) -> list[MetricSlice]:
        sort_order = [*PROTOCOLS, *MODALITIES, *TASKS]
        return sorted(
            self._counts,
            key=lambda metric_slice: (list(map(sort_order.index, metric_slice.metric_key)), metric_slice),
        )

    def _build_row(self, metric_slice: MetricSlice) -> Row:
        counts = self._counts[metric_slice]
        correct_count, predicted_count, gold_count = map(int, counts[0])
        f1_low, f1_high = _compute_interval(compute_f1(counts[1:]))
        return {
            **metric_slice.metric_key._asdict(),
            "precision": 100 * correct_count / max(predicted_count, 1),
            "recall": 100 * correct_count / max(gold_count, 1),
            "f1": float(compute_f1(counts[0])),
            "f1_low": f1_low,
            "f1_high": f1_high,
            **{
                f"{metric_name}_{bound_name}": bound
                for metric_name, denominator_index in (("precision", PREDICTED), ("recall", GOLD))
                for bound_name, bound in zip(
                    ("low", "high"),
                    _compute_interval(
                        _compute_percentage(counts[1:, CORRECT], counts[1:, denominator_index])
                    ),
                    strict=True,
                )
            },
            "correct": correct_count,
            "predicted": predicted_count,
            "gold": gold_count,
        }


def remove_ambiguous_boxes(gold_by_id: LabelsById, predicted_by_id: LabelsById) -> LabelsById:
    """Remove predicted boxes that have several roles, unless all of those roles are correct."""
    filtered_labels = {}
    for document_id, labels in predicted_by_id.items():
        correct_boxes = {box for _, box in match_boxes(gold_by_id[document_id].boxes, labels.boxes).pairs}
        role_counts = Counter((box.event, box.location) for box in labels.boxes)
        ambiguous_boxes = {
            (box.event, box.location)
            for box in labels.boxes - correct_boxes
            if role_counts[box.event, box.location] > 1
        }
        filtered_labels[document_id] = replace(
            labels, boxes={box for box in labels.boxes if (box.event, box.location) not in ambiguous_boxes}
        )
    return filtered_labels


def _count_matches(gold_labels: Labels, predicted_labels: Labels) -> Iterator[tuple[MetricSlice, int]]:
    for metric_key, match_result in match_labels(gold_labels, predicted_labels):
        items_by_count: tuple[Any, ...] = (
            [item for item, _ in match_result.pairs],
            match_result.predicted,
            match_result.gold,
        )
        for count_index, items in enumerate(items_by_count):
            for item in items:
                event = (
                    item.event
                    if isinstance(item, ArgumentLabel)
                    else item.scene
                    if isinstance(item, Link)
                    else item
                )
                for role in ("", item.role) if isinstance(item, ArgumentLabel) else ("",):
                    yield MetricSlice(metric_key, "", role), count_index
                    yield MetricSlice(metric_key, event.type, role), count_index
