"""Reliability diagrams: the precision of text predictions per score bin."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from rolecall.evaluation.labels import ArgumentLabel, Labels, LabelsById, Trigger
from rolecall.outputs.tables import Tables
from rolecall.utils.rows import Row

BIN_COUNT = 10
MIN_BIN_SIZE = 10
# Lower scores are excluded, because these easy negatives would dominate the calibration error.
MIN_SCORE = 0.1
Outcomes = list[tuple[float, bool]]


class Bin(NamedTuple):
    score: float
    precision: float
    predicted: int


def collect_outcomes(gold_by_id: LabelsById, tables: Tables) -> dict[str, Outcomes]:
    """Return (score, is_correct) for each text event and for each candidate of a correct event."""
    outcomes: dict[str, Outcomes] = {"event": [], "argument": []}
    correct_triggers = {}
    for row in (row for row in tables["events"] if row["modality"] == "text"):
        trigger = Trigger(row["event_type"], row["start"], row["end"])
        if is_correct := trigger in gold_by_id.get(row["doc_id"], Labels()).triggers:
            correct_triggers[row["event_id"]] = trigger
        outcomes["event"].append((row["score"], is_correct))
    for row in tables["candidates"]:
        if row["event_id"] in correct_triggers and row["score"] >= MIN_SCORE:
            argument = ArgumentLabel(
                correct_triggers[row["event_id"]], row["role"], (row["start"], row["end"])
            )
            outcomes["argument"].append((row["score"], argument in gold_by_id[row["doc_id"]].spans))
    return outcomes


def compute_bins(outcomes: Outcomes) -> list[Bin]:
    groups = (
        [outcome for outcome in outcomes if min(int(outcome[0] * BIN_COUNT), BIN_COUNT - 1) == bin_index]
        for bin_index in range(BIN_COUNT)
    )
    return [
        Bin(
            fmean(score for score, _ in group), 100 * fmean(is_correct for _, is_correct in group), len(group)
        )
        for group in groups
        if len(group) >= MIN_BIN_SIZE
    ]


def compute_calibration_error(bins: Sequence[Row]) -> float:
    """Return the expected calibration error of `bins`, in percentage points."""
    absolute_errors = [abs(100 * row["score"] - row["precision"]) for row in bins]
    return fmean(absolute_errors, [row["predicted"] for row in bins])
