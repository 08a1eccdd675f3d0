"""Converts the rows of a spreadsheet or CSV file to records, keyed by the header."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from rolecall.errors import RolecallError
from rolecall.ingestion.columns import HEADER_ROWS, build_text_column_error, find_header, get_nonempty_cells
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.jsonl import Record
from rolecall.ingestion.rows import check_size

# A row number and the cells of that row.
Cells = tuple[int, Sequence[Any]]


def build_records(
    rows: Iterator[Cells], source: str, context: IngestionContext, *, allow_extra_cells: bool
) -> Iterator[Record]:
    """Yield a record for each row below the header.

    Unless `allow_extra_cells` is true, a row that is wider than the header is a problem: its text was
    probably split at an unquoted separator.
    """
    nonempty_rows = (row for row in rows if get_nonempty_cells(row[1]))
    if not (first_rows := list(islice(nonempty_rows, HEADER_ROWS))):
        raise RolecallError("It is empty.")
    if (header_index := find_header([cells for _, cells in first_rows], context.text_column)) is None:
        widest_row = max((get_nonempty_cells(cells) for _, cells in first_rows), key=len)
        raise build_text_column_error(widest_row, context.text_column)
    header = first_rows[header_index][1]
    names, header_names = _deduplicate_header(header), get_nonempty_cells(header)
    null_fields = {name: None for name, cell in zip(names, header, strict=True) if get_nonempty_cells([cell])}
    check_size(0, len(null_fields))
    for row_number, cells in chain(first_rows[header_index + 1 :], nonempty_rows):
        if not allow_extra_cells and get_nonempty_cells(cells[len(names) :]):
            context.record_problem(
                f"{source}:{row_number}",
                'The row has more cells than the header. Put "quotes" around its text.',
            )
        elif get_nonempty_cells(cells) != header_names:
            fields = dict(null_fields)
            for index, cell in enumerate(cells):
                if cell is not None and cell != "":
                    fields[names[index] if index < len(names) else f"column_{index + 1}"] = cell
            yield Record(f"{source}:{row_number}", fields)


def _deduplicate_header(header: Sequence[Any]) -> list[str]:
    names: dict[str, None] = {}
    use_counts = Counter[str]()
    for column_number, cell in enumerate(header, 1):
        use_counts[name := "".join(get_nonempty_cells([cell])) or f"column_{column_number}"] += 1
        while (unique_name := name if use_counts[name] == 1 else f"{name}_{use_counts[name]}") in names:
            use_counts[name] += 1
        names[unique_name] = None
    return list(names)
