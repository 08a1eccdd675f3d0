from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from rolecall.evaluation.diagnosis import compute_threshold_curve, find_errors
from rolecall.evaluation.labels import LabelsById, hash_labels
from rolecall.evaluation.reliability import collect_outcomes, compute_bins
from rolecall.evaluation.score_tables import get_rows_type
from rolecall.outputs.tables import Tables
from rolecall.runtime.stage import Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row


class DiagnosisInput(NamedTuple):
    gold: LabelsById
    tables: Tables


@dataclass(frozen=True, eq=False)
class Diagnose(Stage[DiagnosisInput]):
    """Computes an extraction's errors, its threshold curve per modality, and its reliability bins."""

    name = "diagnose"
    schema = pa.schema(
        {
            "errors": get_rows_type("errors"),
            "reliability": get_rows_type("reliability"),
            "curves": pa.map_(pa.string(), pa.list_(pa.float64())),
        }
    )
    is_distributed = False

    def get_item_key(self, item: DiagnosisInput) -> str:
        return hash_json(
            hash_labels(item.gold), [item.tables[name] for name in ("events", "arguments", "candidates")]
        )

    def compute_rows(self, items: Sequence[DiagnosisInput]) -> Iterator[Row]:
        for gold_by_id, tables in items:
            has_labels = {
                "text": any(labels.spans for labels in gold_by_id.values()),
                "image": any(labels.boxes for labels in gold_by_id.values()),
            }
            yield {
                "errors": find_errors(gold_by_id, tables),
                "reliability": [
                    {"task": task, **score_bin._asdict()}
                    for task, task_outcomes in collect_outcomes(gold_by_id, tables).items()
                    for score_bin in compute_bins(task_outcomes)
                ],
                "curves": {
                    modality: compute_threshold_curve(gold_by_id, tables, modality)
                    for modality in has_labels
                    if has_labels[modality]
                },
            }
