"""Converts the arguments of `rolecall.extract` to inputs: paths, texts and data frames."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas
import pyarrow as pa

from rolecall.errors import RolecallError
from rolecall.ingestion.columns import find_column
from rolecall.ingestion.jsonl import Record
from rolecall.ingestion.loader import Input
from rolecall.ingestion.rows import InputTable

_SENTENCE_END = re.compile(r"""[^/\\.][.!?…]+["'”’)]*\Z""")


def convert_inputs(values: Iterable[Any], texts: object, text_column: str | None) -> list[Input]:
    inputs: list[Input] = []
    plain_texts: list[str] = []
    for value in values:
        if _is_table(value):
            inputs.append(_convert_table(value, text_column))
            continue
        items = (
            list(value)
            if isinstance(value, Iterable) and not isinstance(value, str | bytes | dict)
            else [value]
        )
        for item in items:
            if not isinstance(item, str | os.PathLike):
                raise RolecallError(
                    f"An input is a {type(item).__name__}. Give texts, paths or a data frame."
                )
        strings = [item for item in items if isinstance(item, str)]
        # A list of untrusted texts may hold "/" or a URL, which must not be opened as a path.
        if any(map(is_text, strings)):
            for possible_path in (item for item in strings if not is_text(item)):
                raise RolecallError(
                    f"A list holds texts and {possible_path.partition('?')[0]!r:.60}, which may be a path. "
                    "Give texts as texts=[...], and paths apart from them."
                )
            plain_texts += strings
            items = [item for item in items if not isinstance(item, str)]
        if "" in items:
            raise RolecallError("An input is an empty string. For the working directory, give '.'.")
        inputs += [item if isinstance(item, str) else Path(item) for item in items]
    if _is_table(texts):
        inputs.append(_convert_table(texts, text_column))
    elif isinstance(texts, Mapping):
        records = [
            Record(f"<text>:{key}", {"id": str(key), text_column or "text": _require_text(text, key)})
            for key, text in texts.items()
        ]
        inputs += [InputTable("<text>", records, nested=True)] if records else []
    else:
        plain_texts += _list_texts(texts)
    if plain_texts:
        rows = [
            Record(f"<text>:{number}", {text_column or "text": text})
            for number, text in enumerate(plain_texts, 1)
        ]
        inputs.append(InputTable("<text>", rows))
    return inputs


def _is_table(value: object) -> bool:
    is_arrow_table = hasattr(value, "__arrow_c_stream__") and not _is_column(value)
    return isinstance(value, pandas.Series | pandas.DataFrame) or is_arrow_table


def _is_column(value: object) -> bool:
    """Return whether `value` is an Arrow or Polars column. Like a table, it exports an Arrow stream."""
    return isinstance(value, pa.ChunkedArray) or hasattr(value, "dtype")


def _convert_table(table: Any, text_column: str | None) -> InputTable:
    frame = table.to_frame(text_column or "text") if isinstance(table, pandas.Series) else table
    return InputTable("<frame>", list(_read_frame_records(frame)), nested=True)


def _list_texts(texts: object) -> list[str]:
    if isinstance(texts, str):
        return [texts]
    if isinstance(texts, bytes | bytearray | memoryview) or not isinstance(texts, Iterable):
        raise RolecallError(
            f"texts has type {type(texts).__name__}. Give a str, a list of str, a dict of str by id, or a "
            "data frame. Decode bytes first."
        )
    items = texts.to_pylist() if isinstance(texts, pa.Array | pa.ChunkedArray) else texts
    return [_require_text(text, index) for index, text in enumerate(items)]


def _require_text(value: object, key: object) -> str:
    if not isinstance(value, str):
        raise RolecallError(
            f"texts[{key!r:.60}] has type {type(value).__name__}, not str. Decode bytes, drop missing "
            "values, and give paths and records as inputs or in a data frame."
        )
    return value


def is_text(value: str) -> bool:
    """Return whether `value` is no path, and has several lines or at least three words and a full stop."""
    words = value.split(maxsplit=2)
    is_prose = "\n" in value.strip() or (len(words) == 3 and bool(_SENTENCE_END.search(value.rstrip()[-12:])))
    return is_prose and not os.path.lexists(value)


def _read_frame_records(frame: Any) -> Iterator[Record]:
    """Yield the rows of `frame`. A pandas index gives the default ids, so results can be joined to it."""
    if not isinstance(frame, pandas.DataFrame):
        yield from (
            Record(f"<frame>:{number}", row) for number, row in enumerate(pa.table(frame).to_pylist(), 1)
        )
        return
    if not frame.columns.is_unique:
        raise RolecallError("The data frame has two columns of the same name. Rename one.")
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    for label, row in zip(frame.index, rows, strict=True):
        fields = {str(name): cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in row.items()}
        yield Record(
            f"<frame>:{label}", fields if find_column(fields, "id") else {"id": str(label), **fields}
        )
