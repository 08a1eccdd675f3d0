from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from rolecall.evaluation.score_tables import get_rows_type
from rolecall.runtime.stage import Stage
from rolecall.utils.rows import Row


class CellJob(NamedTuple):
    # A digest of the cell's inputs, including the code of `train_and_score`.
    key: str
    train_and_score: Callable[[], Row]


@dataclass(frozen=True, eq=False)
class RunCell(Stage[CellJob]):
    """Trains and scores one variant of an ablation grid with one seed."""

    name = "run_cell"
    schema = pa.schema(
        {
            "scores": get_rows_type("scores", "data setting problems accuracy"),
            "seconds": pa.float64(),
            "saved_seconds": pa.float64(),
        }
    )
    resource = "gpu"
    is_distributed = False

    def get_item_key(self, item: CellJob) -> str:
        return item.key

    def compute_rows(self, items: Sequence[CellJob]) -> Iterator[Row]:
        return (job.train_and_score() for job in items)
