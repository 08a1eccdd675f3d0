"""The fixed schemas of the tables that `score`, `benchmark` and `ablate` write."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from rolecall.outputs.tables import build_fields, to_parquet
from rolecall.utils.rows import Row

_KEY_COLUMNS = "protocol modality task"
_METRIC_COLUMNS = (
    "precision recall f1 correct predicted gold "
    "precision_low precision_high recall_low recall_high f1_low f1_high"
)
COLUMNS = {
    "scores": f"{_KEY_COLUMNS} {_METRIC_COLUMNS}",
    "breakdown": f"{_KEY_COLUMNS} event_type role {_METRIC_COLUMNS}",
    "accuracy": "measure accuracy low high correct gold",
    "reliability": "task score precision predicted",
    "comparison": f"{_KEY_COLUMNS} f1 other_f1 difference low high",
    "errors": "doc_id modality error stage event_type trigger_start trigger_end "
    "image role other_role start end box",
    "ablation": "variant seed settings cached seconds saved_seconds "
    f"failure data setting {_KEY_COLUMNS} {_METRIC_COLUMNS} "
    "accuracy problems",
}


def get_rows_type(table_name: str, extra_columns: str = "") -> pa.DataType:
    """Return the type of a cell that contains the rows of the table `table_name`."""
    return pa.list_(pa.struct(build_fields(f"{COLUMNS[table_name]} {extra_columns}")))


def serialize_score_tables(tables: Mapping[str, Sequence[Row]], first_columns: str = "") -> dict[str, bytes]:
    return {
        f"{table_name}.parquet": to_parquet(rows, f"{first_columns} {COLUMNS[table_name]}")
        for table_name, rows in tables.items()
    }


def format_score_summary(scores: Sequence[Row]) -> list[str]:
    """Return one line per modality and task, with the F1 under both protocols."""
    scores_by_label: dict[str, list[str]] = {}
    for row in scores:
        interval = f" ({row['f1_low']:.1f}–{row['f1_high']:.1f})" if row["f1_low"] is not None else ""
        label = f"{row['modality'] + ' ' + row['task'] + 's':<21}{row['gold']:>6,} gold"
        scores_by_label.setdefault(label, []).append(f"{row['protocol']} F1 {row['f1']:5.1f}{interval:<14}")
    return [
        f"  {label}   {' '.join(protocol_scores)}".rstrip()
        for label, protocol_scores in scores_by_label.items()
    ]
