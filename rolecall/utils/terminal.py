"""Formats rows for a terminal. Control characters and markup in the user's text are escaped."""

import io
import re
import shutil
import sys
from collections.abc import Sequence
from datetime import datetime

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from rolecall.utils.rows import Row

MAX_CELL_CHARACTERS = 200
# A column up to this wide is never wrapped, so that a name in it can be copied.
MAX_UNWRAPPED_WIDTH = 26
# Control characters, line separators, bidirectional overrides and lone surrogates.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def format_table(rows: Sequence[Row], columns: Sequence[str] = (), *, truncate: bool = True) -> str:
    """Return `rows` as a table or, if the terminal is too narrow, as one block for each row."""
    columns = columns or list(rows[0])
    cells = [[_format_cell(row[column], truncate) for column in columns] for row in rows]
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize >> 32
    headings = [Text(escape_control_characters(column)) for column in columns]
    column_widths = [max(cell.cell_len for cell in column) for column in zip(headings, *cells, strict=True)]
    if rows and sum(min(column_width, MAX_UNWRAPPED_WIDTH) + 2 for column_width in column_widths) > width:
        table = Table(box=None, show_header=False, pad_edge=False)
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for row in cells:
            for heading, cell in zip(headings, row, strict=True):
                table.add_row(heading, cell)
            table.add_row()
    else:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for column, heading, column_width in zip(columns, headings, column_widths, strict=True):
            is_number = any(isinstance(row[column], int | float) for row in rows)
            table.add_column(
                heading,
                justify="right" if is_number else "left",
                overflow="fold",
                no_wrap=column_width <= MAX_UNWRAPPED_WIDTH,
            )
        for row in cells:
            table.add_row(*row)
    Console(file=(output := io.StringIO()), width=width, color_system=None, force_jupyter=False).print(table)
    return "\n".join(line.rstrip() for line in output.getvalue().rstrip().split("\n"))


def _format_cell(value: object, truncate: bool) -> Text:
    text = _format_value(value)
    return Text(
        escape_control_characters(
            text[:MAX_CELL_CHARACTERS] + "…" if truncate and len(text) > MAX_CELL_CHARACTERS else text
        )
    )


def _format_value(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return str(round(value, 3) or value)
        case bytes():
            return f"({len(value):,} bytes)"
        case list():
            return f"[{', '.join(map(_format_value, value[:MAX_CELL_CHARACTERS]))}]"
        case datetime(tzinfo=zone) if zone:
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return str(value)
