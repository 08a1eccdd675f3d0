"""Finds the header of a table, and its columns by their conventional names."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from rolecall.errors import RolecallError, format_truncated_list

# By document field, the normalized column names in order of preference.
_NAMES = {
    "text": "text fulltext articletext articlebody bodytext maintext body content contents posttext "
    "tweettext selftext message article story post tweet sentence comment description summary notes",
    "id": "id docid documentid articleid postid tweetid messageid",
    "title": "title headline",
    "date": "date published publishedat publisheddate publishdate publicationdate datepublished pubdate "
    "postdate eventdate posted postedat createdat createdutc created timestamp datetime",
}
# The number of leading rows that are searched for the header.
HEADER_ROWS = 50


class MissingColumnError(RolecallError):
    """A table lacks the column that identifies its header."""


def find_column(names: Collection[str], field: str, explicit_name: str | None = None) -> str | None:
    """Return the column that matches `explicit_name`, or else the most conventional name for `field`."""
    if (explicit_name or field) in names:
        return explicit_name or field
    original_names = {_normalize_name(name): name for name in reversed(list(names)) if len(name) < 100}
    candidates = [_normalize_name(explicit_name)] if explicit_name else _NAMES[field].split()
    return next((original_names[name] for name in candidates if name in original_names), None)


def build_text_column_error(names: Iterable[str], explicit_name: str | None) -> MissingColumnError:
    expected = (
        f"column {explicit_name!r}"
        if explicit_name
        else "column with a usual name for text, such as `text` or `body`"
    )
    column_list = format_truncated_list((f"{name:.40}" for name in names if name), 20) or "none"
    return MissingColumnError(
        f"It has no {expected}. Name the right one with --text-column (in Python, text_column). "
        f"Its columns: {column_list}."
    )


def find_header(rows: Sequence[Sequence[Any]], text_column: str | None) -> int | None:
    """Return the index of the first row that names a text column, or of a much wider one below a title."""
    names = [get_nonempty_cells(row) for row in rows]
    candidate_indices = [index for index, row in enumerate(names) if find_column(row, "text", text_column)]
    if not candidate_indices:
        return None
    first_index, width = candidate_indices[0], len(names[candidate_indices[0]])
    for index in candidate_indices[1:]:
        if len(names[index]) > width + 1 and _is_header_row(names[index]):
            return index
    is_below_header = any(len(row) >= width and _is_header_row(row) for row in names[:first_index])
    return None if is_below_header and not _is_header_row(names[first_index]) else first_index


def _is_header_row(cells: Sequence[str]) -> bool:
    """Return whether all `cells` look like column names, and none like a number or a sentence."""
    return all(re.fullmatch(r"\D.{0,39}(?<![.!?])", cell) for cell in cells)


def get_nonempty_cells(row: Sequence[Any]) -> list[str]:
    return [text for cell in row if cell is not None and (text := str(cell).strip())]


def _normalize_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name
