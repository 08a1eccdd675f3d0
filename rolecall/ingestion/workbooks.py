"""Reads Excel workbooks."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from rolecall.errors import RolecallError
from rolecall.ingestion.archives import check_office_file
from rolecall.ingestion.cells import Cells, build_records
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.rows import MAX_COLUMNS, InputTable
from rolecall.utils.files import MAX_FILE_BYTES

EXCEL_ROWS = 1 << 20


def read_workbook(file: Path, context: IngestionContext) -> Iterator[InputTable]:
    check_office_file(file, MAX_FILE_BYTES)
    with (
        file.open("rb") as content,
        closing(openpyxl.load_workbook(content, read_only=True, data_only=True)) as workbook,
    ):
        nonempty_sheets = [
            (sheet, chain([first_row], rows))
            for sheet in workbook.worksheets
            if (first_row := next(rows := _read_rows(sheet), None))
        ]
        if not nonempty_sheets:
            raise RolecallError("It is empty.")
        for sheet, cells in nonempty_sheets:
            source = f"{file}:{sheet.title}"
            if sheet.sheet_state == "visible":
                yield InputTable(source, build_records(cells, source, context, allow_extra_cells=True))
            else:
                context.record_problem(source, "The sheet is hidden, and is not read.")


def _read_rows(sheet: Any) -> Iterator[Cells]:
    # Some programs declare a wrong size, which would truncate the sheet.
    sheet.reset_dimensions()
    for row_number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if row_number > EXCEL_ROWS:
            raise RolecallError(f"It has more than Excel's limit of {EXCEL_ROWS:,} rows.")
        if value_count := len(cells) - cells.count(None):
            # Formatting alone can make each row 16,384 cells wide.
            if (allowed_cells := cells[:MAX_COLUMNS]).count(None) != len(allowed_cells) - value_count:
                raise RolecallError(
                    f"Its row {row_number} has a cell past the limit of {MAX_COLUMNS:,} columns."
                )
            # Excel stores a carriage return as _x000D_.
            yield row_number, [unescape(cell) if isinstance(cell, str) else cell for cell in allowed_cells]
