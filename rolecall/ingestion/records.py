"""Reads JSON and JSON Lines files as tables."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from rolecall.errors import RolecallError
from rolecall.ingestion.columns import find_column
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.jsonl import Record, parse_lines
from rolecall.ingestion.rows import InputTable
from rolecall.ingestion.text_files import open_text
from rolecall.utils.files import read_text


def read_json_lines(file: Path, context: IngestionContext) -> Iterator[InputTable]:
    with file.open("rb") as content:
        is_array = re.match(rb"\s*\[\s*\{", content.read(100))
    yield from read_json(file, context) if is_array else _parse_json_lines(file, context)


def _parse_json_lines(file: Path, context: IngestionContext) -> Iterator[InputTable]:
    def iterate_records() -> Iterator[Record]:
        for item in parse_lines(file):
            if isinstance(item, Record):
                yield item
            else:
                context.record_problem(*item)

    if first_record := next(records := iterate_records(), None):
        yield InputTable(str(file), chain([first_record], records), nested=True)


def read_json(file: Path, context: IngestionContext) -> Iterator[InputTable]:
    # Many programs write JSON Lines with the suffix .json.
    if _has_several_values(file):
        yield from _parse_json_lines(file, context)
        return
    try:
        value = json.loads(read_text(file), strict=False)
    except RecursionError:
        raise RolecallError("Its values are nested past Python's limit of about 1,000.") from None
    except json.JSONDecodeError as error:
        raise RolecallError(
            f"It is not JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    records = []
    for number, item in enumerate(_extract_items(value, context.text_column), 1):
        if isinstance(item, dict | str):
            fields = item if isinstance(item, dict) else {context.text_column or "text": item}
            records.append(Record(f"{file}:{number}", fields))
        else:
            context.record_problem(f"{file}:{number}", "The item is neither an object nor a text.")
    yield InputTable(str(file), records, nested=True)


def _has_several_values(file: Path) -> bool:
    """Return whether the first line of `file` holds a complete JSON value that more content follows."""
    with open_text(file) as lines, suppress(ValueError, RecursionError):
        nonblank_lines = filter(None, map(str.strip, lines))
        first_line = next(nonblank_lines, "")
        _, end_offset = json.JSONDecoder(strict=False).raw_decode(first_line)
        return end_offset < len(first_line) or any(nonblank_lines)
    return False


def _extract_items(value: Any, text_column: str | None) -> list[Any]:
    """Return the documents of an array, a wrapper object, pandas' column format or a single object."""

    def has_text(item: Any) -> bool:
        return isinstance(item, dict) and isinstance(item.get(find_column(item, "text", text_column)), str)

    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    document_lists = {
        name: items
        for name, items in value.items()
        if name not in ("events", "mentions", "images")
        and isinstance(items, list)
        and any(map(has_text, items))
    }
    column = find_column(value, "text", text_column)
    # A wrapper object may have a description field, but no other text field.
    if document_lists and not (
        has_text(value) and column not in ("description", "summary", "message", "notes", "comment")
    ):
        if len(document_lists) > 1:
            raise RolecallError(
                f"It has several lists of documents ({', '.join(document_lists)}). Save each by itself."
            )
        return next(iter(document_lists.values()))
    if column and all(isinstance(cells, dict) for cells in value.values()):
        return [{name: cells.get(row) for name, cells in value.items()} for row in value[column]]
    return [value]
