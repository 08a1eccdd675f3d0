"""Writes CSV and XLSX files whose text cells are never evaluated as formulas."""

import csv
import json
import re
from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from rolecall.errors import RolecallError
from rolecall.outputs.status_counts import is_counted
from rolecall.utils.formatting import format_count

if TYPE_CHECKING:
    from openpyxl.cell import Cell

# Excel's limits. It counts characters in UTF-16, and one unit is reserved for the CSV apostrophe.
MAX_CELL_CODE_UNITS = 32_766
MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MAX_EXACT_INTEGER = 10**15
COLUMN_WIDTHS = {"sentence": 80, "sentences": 80, "event_summary": 60, "summary": 60}
DEFAULT_COLUMN_WIDTH = 18
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff1d\uff0b\uff0d\uff20]")
# Excel would show `_x0041_` as "A".
_EXCEL_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")
Value = str | int | float | None


class ExportSheet:
    """A table's header and rows, as valid spreadsheet cell values."""

    def __init__(self, table: pa.Table) -> None:
        self.table, self.truncated_cell_count = table, 0

    def __iter__(self) -> Iterator[list[Value]]:
        yield [self._convert_value(name) for name in self.table.column_names]
        for batch in self.table.to_batches(4096):
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                yield [self._convert_value(value) for value in row]

    @property
    def notes(self) -> list[str]:
        return (
            [
                f"Cut {format_count(self.truncated_cell_count, 'cell')} to Excel's limit. "
                "The Parquet tables have the full values."
            ]
            if self.truncated_cell_count
            else []
        )

    def _convert_value(self, value: object) -> Value:
        if value is None or (isinstance(value, float) and isfinite(value)):
            return value
        # A spreadsheet would round a longer number, such as a post's id.
        if isinstance(value, int) and abs(value) < MAX_EXACT_INTEGER:
            return value
        serialized = (
            json.dumps(value, ensure_ascii=False, default=str)
            if isinstance(value, list | dict)
            else str(value)
        )
        text = _UNWRITABLE.sub(" ", serialized)
        if (
            len(text) > MAX_CELL_CODE_UNITS // 2
            and len(encoded := text.encode("utf-16-le")) > 2 * MAX_CELL_CODE_UNITS
        ):
            self.truncated_cell_count += 1
            return encoded[: 2 * (MAX_CELL_CODE_UNITS - 1)].decode("utf-16-le", "ignore") + "…"
        return text


def write_csv(table: pa.Table, file: Path) -> list[str]:
    sheet = ExportSheet(table)
    # Without the byte order mark, Excel reads UTF-8 as the system's code page.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(
            [f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value for value in row]
            for row in sheet
        )
    return sheet.notes


def write_xlsx(table: pa.Table, file: Path, sheet_name: str = "events") -> list[str]:
    """Write `table` as one worksheet. The text of a row whose `status` is not counted is grey and italic."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if table.num_rows >= MAX_ROWS or table.num_columns > MAX_COLUMNS:
        raise RolecallError(
            f"A worksheet can't hold {table.num_rows:,} × {table.num_columns:,} cells. Export a .csv file."
        )
    workbook = Workbook(write_only=True)
    worksheet = workbook.create_sheet(sheet_name)
    worksheet.freeze_panes = "A2"
    worksheet.auto_filter.ref = f"A1:{get_column_letter(table.num_columns)}{table.num_rows + 1}"
    for column_number, name in enumerate(table.column_names, 1):
        worksheet.column_dimensions[get_column_letter(column_number)].width = COLUMN_WIDTHS.get(
            name, DEFAULT_COLUMN_WIDTH
        )

    def create_text_cell(text: str, font: Font | None) -> Cell:
        cell = WriteOnlyCell(worksheet, _EXCEL_ESCAPE.sub("_x005F_", text))
        cell.data_type = "s"
        if font:
            cell.font = font
        # The quote prefix keeps the value a string when a user edits the cell.
        if _FORMULA.match(text):
            cell.quotePrefix = True
        return cell

    rows = iter(sheet := ExportSheet(table))
    header_font, uncounted_font = Font(bold=True), Font(italic=True, color="666666")
    worksheet.append([create_text_cell(str(name), header_font) for name in next(rows)])
    for row, status in zip(rows, table["status"].to_pylist(), strict=True):
        font = None if is_counted(status) else uncounted_font
        worksheet.append(
            [create_text_cell(value, font) if isinstance(value, str) else value for value in row]
        )
    workbook.save(file)
    return sheet.notes
