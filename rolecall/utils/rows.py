"""The type of a table row, and grouping of rows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Protocol

Row = dict[str, Any]


class RowSource(Protocol):
    """Rows that can be read by key, such as a table of the store."""

    def read(self, keys: Iterable[str], columns: list[str] | None = None) -> dict[str, Row]: ...


def group_rows(rows: Iterable[Row], column: str) -> dict[str, list[Row]]:
    """Group `rows` by their value in `column`. An absent value maps to an empty list."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups
