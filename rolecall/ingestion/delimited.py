"""Reads CSV and TSV files."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import Literal

from rolecall.ingestion.cells import Cells, build_records
from rolecall.ingestion.columns import HEADER_ROWS, find_header, get_nonempty_cells
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.rows import InputTable
from rolecall.ingestion.text_files import open_text
from rolecall.utils.files import MAX_FILE_BYTES

# The separator for a file with a single column, whose commas need no quotes.
NO_SEPARATOR = "\x1f"
# A cell such as an id, a number or a date.
_KEY_CELL = re.compile(r'(?=\D*\d)[^\s"]+')
_STRAY_QUOTE = 'The row has a stray quote. Inside a "quoted" cell, write each quote twice.'


def _load_csv_parser() -> ModuleType:
    """Return a separate instance of `csv`'s C module, whose field size limit is independent of the host's."""
    spec = find_spec("_csv")
    assert spec and spec.loader
    parser = module_from_spec(spec)
    spec.loader.exec_module(parser)
    parser.field_size_limit(MAX_FILE_BYTES)
    return parser


csv = _load_csv_parser()


def read_delimited(file: Path, context: IngestionContext) -> Iterator[InputTable]:
    def report_problem(line_number: int, reason: str) -> None:
        context.record_problem(f"{file}:{line_number}", reason)

    with open_text(file) as lines:
        separator = _detect_separator(list(islice(lines, 20 * HEADER_ROWS)), context.text_column)
        lines.seek(0)
        rows = _parse_rows(lines, separator, report_problem)
        yield InputTable(str(file), build_records(rows, str(file), context, allow_extra_cells=False))


def _detect_separator(lines: Sequence[str], text_column: str | None) -> str:
    """Return the separator that gives a header with the most columns."""

    def score_separator(separator: str) -> tuple[bool, int]:
        rows = (
            cells for _, cells in _parse_rows(lines, separator, lambda *_: None) if get_nonempty_cells(cells)
        )
        first_rows = list(islice(rows, HEADER_ROWS))
        header_index = find_header(first_rows, text_column)
        return header_index is not None, len(next(iter(first_rows[header_index:]), []))

    return max([NO_SEPARATOR, ",", ";", "\t", "|"], key=score_separator)


def _parse_rows(
    lines: Iterable[str], separator: str, report_problem: Callable[[int, str], None]
) -> Iterator[Cells]:
    """Yield each row with its line number. After a stray quote, parsing resumes at the next line."""
    unread_lines, pending_lines = iter(lines), deque[str]()
    row_lines: list[str] = []
    line_number = 1

    def read_line() -> str:
        row_lines.append(line := pending_lines.popleft() if pending_lines else next(unread_lines, ""))
        return line

    while True:
        try:
            for cells in csv.reader(
                iter(read_line, ""), delimiter=separator, skipinitialspace=True, strict=True
            ):
                structure = _classify_lines(row_lines, len(cells)) if separator == "\t" else "one row"
                if structure == "separate rows":
                    raise csv.Error
                if structure == "ambiguous":
                    report_problem(
                        line_number,
                        f"Lines {line_number}-{line_number + len(row_lines) - 1} are read as one row with a "
                        "quoted cell, but they could be separate rows with stray quotes. If they are, put "
                        '"quotes" around those cells and write each quote inside them twice.',
                    )
                yield line_number, cells
                line_number += len(row_lines)
                row_lines.clear()
        except csv.Error:
            # Most programs that write tabs quote nothing, so their quotes belong to the text.
            if separator in ("\t", NO_SEPARATOR):
                yield line_number, row_lines[0].rstrip("\r\n").split(separator)
            else:
                report_problem(line_number, _STRAY_QUOTE)
            line_number += 1
            pending_lines.extendleft(filter(None, reversed(row_lines[1:])))
            row_lines.clear()
        else:
            return


def _classify_lines(
    lines: Sequence[str], cell_count: int
) -> Literal["one row", "separate rows", "ambiguous"]:
    """Classify tab-separated `lines` that parse as one row of `cell_count` cells.

    Two stray quotes in a file without quoting also parse as one cell. Such lines all have `cell_count` cells
    and the same terminator, and a column of ids, numbers or dates continues through all of them.
    """
    if len(lines) == 1 or not all(0 < line.count("\t") == cell_count - 1 for line in lines):
        return "one row"
    terminators = {line[len(line.rstrip("\r\n")) :] for line in lines} - {""}
    if len(terminators) > 1:
        return "one row"
    columns = zip(*(line.rstrip("\r\n").split("\t") for line in lines), strict=True)
    key_flags = [[bool(_KEY_CELL.fullmatch(cell.strip())) for cell in column] for column in columns]
    if any(map(all, key_flags)):
        return "separate rows"
    # In a single row, only the first and the last line hold cells of other columns.
    is_key_interrupted = key_flags[0][0] or key_flags[-1][-1]
    return "one row" if is_key_interrupted else "ambiguous"
