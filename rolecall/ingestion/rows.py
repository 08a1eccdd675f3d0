"""Converts each row of a table, in any file format, to a document."""

import json
import math
from collections.abc import Iterable, Iterator, KeysView, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import count, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

from rolecall.core.documents import Document
from rolecall.errors import RolecallError
from rolecall.ingestion.columns import build_text_column_error, find_column
from rolecall.ingestion.context import IngestionContext, make_printable
from rolecall.ingestion.dates import parse_date_column
from rolecall.ingestion.jsonl import Record, select_given_fields, to_document
from rolecall.utils.spool import Spool
from rolecall.utils.urls import is_url

MAX_ROWS = 2_000_000
MAX_COLUMNS = 2000
# The columns that identify a Rolecall export. Reading one as input would count each event twice.
_RESULT_COLUMNS = (
    frozenset(["doc_id", "event_id", "event_type", "modality"]),
    frozenset(["doc_ids", "incident_id", "event_type", "event_count"]),
)


class InputTable(NamedTuple):
    """The rows of one table. If `nested` is true, the format can hold photos and labels."""

    source: str
    records: Iterable[Record]
    nested: bool = False


def check_size(row_count: int, column_count: int) -> None:
    if row_count > MAX_ROWS or column_count > MAX_COLUMNS:
        raise RolecallError(
            f"It is past the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns. Split it."
        )


def build_documents(
    tables: Iterable[InputTable], id_prefix: str, directory: Path, context: IngestionContext
) -> Iterator[Document]:
    """Yield a document for each row. A row without an id gets `id_prefix` and its row number."""
    default_ids = (f"{id_prefix}:{number}" for number in count(1))
    for table in tables:
        with context.record_failures(table.source):
            yield from _convert_rows(table, default_ids, directory, context)


def _convert_rows(
    table: InputTable, default_ids: Iterator[str], directory: Path, context: IngestionContext
) -> Iterator[Document]:
    records, names = _scan_records(table.records)
    if any(names >= columns for columns in _RESULT_COLUMNS) and not context.text_column:
        raise RolecallError("It holds events that Rolecall found. To read it even so, give --text-column.")
    if text_column := find_column(names, "text", context.text_column):
        context.text_columns[context.get_display_name(table.source)] = text_column
    elif not (table.nested and "images" in names) or find_column(names, "text"):
        raise build_text_column_error(names, context.text_column)
    id_column, title_column, date_column = (find_column(names, field) for field in ("id", "title", "date"))
    columns_by_field = {"id": id_column, "title": title_column, "text": text_column}
    dates = _parse_dates(records, date_column, table.source, context) if date_column else repeat(None)
    for (source, fields), iso_date, default_id in zip(records, dates, default_ids, strict=False):
        with context.record_failures(source):
            labels = {
                name: value
                for name, value in fields.items()
                if table.nested and _is_label(name, value, context)
            }
            cells = {name: _convert_cell(value) for name, value in fields.items() if name not in labels}
            if text_column and isinstance(fields.get(text_column), list | dict):
                raise RolecallError(f"Its {text_column!r} is a list or an object, and no text.")
            values = {
                field: _format_cell(cells.get(name)) for field, name in columns_by_field.items() if name
            }
            raw_id = values.get("id", "")
            # Whitespace around a cell is padding, but the ids of a nested format are exact.
            values["id"] = (raw_id if table.nested else raw_id.strip()) if raw_id.strip() else default_id
            document = to_document(select_given_fields(labels, context.given) | values, source, directory)
            document.title, document.date = " ".join(values.get("title", "").split()) or None, iso_date
            # A date that could not be parsed stays among the passthrough columns.
            is_date_consumed = iso_date or cells.get(date_column or "") in (None, "")
            consumed_columns = (*columns_by_field.values(), date_column if is_date_consumed else None)
            document.columns = {
                make_printable(name): cell for name, cell in cells.items() if name not in consumed_columns
            }
            yield document


def _scan_records(records: Iterable[Record]) -> tuple[Iterable[Record], KeysView[str]]:
    """Return `records` in a form that can be iterated again, and all their column names in order."""
    stored_records = records if isinstance(records, Sequence) else Spool(islice(records, MAX_ROWS + 1))
    if not stored_records:
        raise RolecallError("It has no rows.")
    names = dict.fromkeys(name for record in stored_records for name in record.fields).keys()
    check_size(len(stored_records), len(names))
    return stored_records, names


def _parse_dates(
    records: Iterable[Record], column: str, source: str, context: IngestionContext
) -> Iterable[str | None]:
    """Return the ISO date of each record, and record one problem for all unparsable values in `column`."""
    cells = Spool(_format_cell(_convert_cell(record.fields.get(column))).strip() for record in records)
    dates = Spool(parse_date_column(cells))
    failures = (
        (index, cell)
        for index, (cell, iso_date) in enumerate(zip(cells, dates, strict=True))
        if cell and not iso_date
    )
    if first_failure := next(failures, None):
        index, cell = first_failure
        example = f"{cell!r:.60} at {Path(next(islice(records, index, None)).source).name}"
        failure_count = 1 + sum(1 for _ in failures)
        context.record_problem(
            source,
            f"The dates of some rows ({failure_count:,}) are ambiguous or no dates, such as {example}. "
            "These rows are read without a date. Write dates as YYYY-MM-DD.",
        )
    return dates


def _is_label(name: str, value: Any, context: IngestionContext) -> bool:
    """Return whether `value` holds labels or photo paths, and not a post's user mentions or image URLs."""
    if name not in ("events", "mentions", "images"):
        return False
    items = value if isinstance(value, list) else [value]
    if name == "images":
        return not (items and all(map(_is_non_file_value, items)))
    return name in context.given or all(
        item is None or (isinstance(item, dict) and "start" in item) for item in items
    )


def _is_non_file_value(image: Any) -> bool:
    """Return whether `image` is a URL, an object that holds a URL, a number or an empty string."""
    if isinstance(image, dict):
        return "path" not in image and any(
            isinstance(value, str) and is_url(value) for value in image.values()
        )
    return isinstance(image, int | float) or (isinstance(image, str) and (not image or is_url(image)))


def _convert_cell(value: Any) -> Any:
    """Return `value` as a scalar. Lists and objects are serialized as JSON."""
    if isinstance(value, str):
        return value if value.isascii() else make_printable(value)
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if value is None or isinstance(value, int | date | time | Decimal | bytes):
        return value
    is_nested = isinstance(value, list | tuple | dict)
    return make_printable(json.dumps(value, ensure_ascii=False, default=str) if is_nested else value)


def _format_cell(cell: Any) -> str:
    if isinstance(cell, bytes):
        return cell.decode()
    # An integer column with a null value is stored as floats, so 7.0 is formatted as 7.
    return "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
