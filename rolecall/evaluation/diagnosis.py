"""Error analysis: errors by pipeline stage, role confusion counts and threshold curves."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from rolecall.core.geometry import compute_iou
from rolecall.evaluation.labels import ArgumentLabel, Labels, LabelsById, Scene, Trigger, get_table_labels
from rolecall.evaluation.matching import is_same_location, match_boxes, match_spans
from rolecall.outputs.tables import Tables, filter_arguments
from rolecall.utils.rows import Row

NO_ROLE = "none"
THRESHOLDS = (np.arange(1, 20) / 20).tolist()


def find_errors(gold_by_id: LabelsById, tables: Tables) -> list[Row]:
    """Return a row for each missed or spurious event and argument under the strict protocol."""
    predicted_by_id, candidates_by_id = get_table_labels(tables), get_table_labels(tables, "candidates")
    rows = []
    for document_id, gold_labels in gold_by_id.items():
        for error_type, stage, event, argument, other_role in _classify_errors(
            gold_labels,
            predicted_by_id.get(document_id, Labels()),
            candidates_by_id.get(document_id, Labels()),
        ):
            is_text_event = isinstance(event, Trigger)
            start, end = argument.location if argument and is_text_event else (None, None)
            rows.append(
                {
                    "doc_id": document_id,
                    "modality": "text" if is_text_event else "image",
                    "error": error_type,
                    "stage": stage,
                    "event_type": event.type,
                    "trigger_start": getattr(event, "start", None),
                    "trigger_end": getattr(event, "end", None),
                    "image": getattr(event, "image", None),
                    "role": argument.role if argument else None,
                    "other_role": other_role,
                    "start": start,
                    "end": end,
                    "box": list(map(float, argument.location)) if argument and not is_text_event else None,
                }
            )
    return rows


def _classify_errors(
    gold_labels: Labels, predicted_labels: Labels, candidate_labels: Labels
) -> Iterator[tuple[str, str, Trigger | Scene, ArgumentLabel | None, str | None]]:
    """Yield (error type, stage, event, argument, other role) for each error.

    The other role is the predicted role at a missed argument's location, or the gold role at a spurious
    one's.
    """
    modalities: tuple[Any, ...] = (
        (
            gold_labels.triggers,
            predicted_labels.triggers,
            match_spans(gold_labels.spans, predicted_labels.spans, strict=True),
            candidate_labels.spans,
        ),
        (
            gold_labels.scenes,
            predicted_labels.scenes,
            match_boxes(gold_labels.boxes, predicted_labels.boxes),
            candidate_labels.boxes,
        ),
    )
    for gold_events, predicted_events, match_result, candidates in modalities:
        yield from (
            ("missed", "trigger", event, None, None) for event in sorted(gold_events - predicted_events)
        )
        yield from (
            ("spurious", "trigger", event, None, None) for event in sorted(predicted_events - gold_events)
        )
        gold_by_event, predicted_by_event, candidates_by_event = map(
            _group_arguments_by_event, (match_result.gold, match_result.predicted, candidates)
        )
        for argument in sorted(match_result.gold - {item for item, _ in match_result.pairs}):
            is_candidate = _find_role(argument, candidates_by_event) is not None
            stage = (
                "trigger"
                if argument.event not in predicted_events
                else "role"
                if is_candidate
                else "candidate"
            )
            yield "missed", stage, argument.event, argument, _find_role(argument, predicted_by_event)
        for argument in sorted(match_result.predicted - {item for _, item in match_result.pairs}):
            # A near match has the correct role, but incorrect span or box boundaries.
            has_near_match = any(
                _is_near_match(argument, gold_argument) for gold_argument in gold_by_event[argument.event]
            )
            stage = (
                "trigger" if argument.event not in gold_events else "candidate" if has_near_match else "role"
            )
            yield "spurious", stage, argument.event, argument, _find_role(argument, gold_by_event)


def _group_arguments_by_event(arguments: set[ArgumentLabel]) -> dict[Trigger | Scene, list[ArgumentLabel]]:
    arguments_by_event = defaultdict(list)
    for argument in sorted(arguments):
        arguments_by_event[argument.event].append(argument)
    return arguments_by_event


def _find_role(
    argument: ArgumentLabel, arguments_by_event: dict[Trigger | Scene, list[ArgumentLabel]]
) -> str | None:
    """Return the role at the location of `argument` in `arguments_by_event`, or None.

    A role other than `argument.role` is preferred, since an argument with that role is already paired.
    """
    roles = [
        other_argument.role
        for other_argument in arguments_by_event[argument.event]
        if is_same_location(argument, other_argument)
    ]
    return min(roles, key=lambda role: role == argument.role, default=None)


def _is_near_match(argument: ArgumentLabel, other_argument: ArgumentLabel) -> bool:
    if argument.role != other_argument.role or is_same_location(argument, other_argument):
        return False
    if isinstance(argument.event, Scene):
        return compute_iou(argument.location, other_argument.location) > 0
    return (
        argument.location[0] < other_argument.location[1]
        and other_argument.location[0] < argument.location[1]
    )


def count_role_confusions(errors: list[Row], breakdown: list[Row], modality: str) -> Counter[tuple[str, str]]:
    """Count (gold role, predicted role) pairs among the candidates of correctly predicted events."""
    confusion_counts: Counter[tuple[str, str]] = Counter()
    for row in breakdown:
        if (row["protocol"], row["modality"], row["event_type"]) == ("strict", modality, None):
            confusion_counts[row["role"], row["role"]] = row["correct"]
    for row in (row for row in errors if row["stage"] == "role" and row["modality"] == modality):
        other_role = row["other_role"] if row["other_role"] not in (None, row["role"]) else NO_ROLE
        if row["error"] == "missed":
            confusion_counts[row["role"], other_role] += 1
        elif other_role == NO_ROLE:
            confusion_counts[NO_ROLE, row["role"]] += 1
    return +confusion_counts


def compute_threshold_curve(gold_by_id: LabelsById, tables: Tables, modality: str) -> list[float]:
    """Return the argument F1 under the paper protocol at each value of `THRESHOLDS`."""
    f1_scores = []
    for threshold in THRESHOLDS:
        predicted_by_id = get_table_labels(
            {**tables, "arguments": filter_arguments(tables["candidates"], threshold, threshold)}
        )
        correct_count = total_count = 0
        for document_id, gold_labels in gold_by_id.items():
            predicted_labels = predicted_by_id.get(document_id, Labels())
            match_result = (
                match_spans(gold_labels.spans, predicted_labels.spans, False)
                if modality == "text"
                else match_boxes(gold_labels.boxes, predicted_labels.boxes)
            )
            correct_count, total_count = (
                correct_count + len(match_result.pairs),
                total_count + len(match_result.gold) + len(match_result.predicted),
            )
        f1_scores.append(200 * correct_count / max(total_count, 1))
    return f1_scores
