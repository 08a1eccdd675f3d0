"""An external sort, so that memory does not grow with the number of items."""

import pickle
import sqlite3
import weakref
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from rolecall.utils.spool import translate_temporary_file_errors

INSERT_CHUNK_SIZE = 1000


class SortedSpool[Item: tuple[Any, ...]]:
    """Tuples in an unnamed temporary SQLite database, which are read in the order of their keys.

    They are stored as plain tuples, which pickle faster than named ones. `restore_item` converts them back.
    """

    def __init__(self, restore_item: Callable[[tuple[Any, ...]], Item]) -> None:
        self._restore_item = restore_item
        # The finalizer may run in any thread.
        self._connection = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._connection.execute("CREATE TABLE items (group_key TEXT, sort_key TEXT, content BLOB)")
        self._pending_rows: list[tuple[str, str, bytes]] = []

    def add_item(self, group_key: str, sort_key: str, item: Item) -> None:
        """Add a copy of `item`. The order of items with equal keys is undefined."""
        content = pickle.dumps(tuple(item), pickle.HIGHEST_PROTOCOL)
        self._pending_rows.append((group_key, sort_key, content))
        if len(self._pending_rows) == INSERT_CHUNK_SIZE:
            self._insert_pending_rows()

    def iterate_groups(self) -> Iterator[Iterator[Item]]:
        """Yield the items of each `group_key` by `sort_key`. Consume a group before requesting the next."""
        for _, rows in groupby(self._iterate_rows(), itemgetter(0)):
            yield (self._restore_item(pickle.loads(content)) for _, content in rows)

    def _iterate_rows(self) -> Iterator[tuple[str, bytes]]:
        self._insert_pending_rows()
        with translate_temporary_file_errors(sqlite3.OperationalError):
            yield from self._connection.execute(
                "SELECT group_key, content FROM items ORDER BY group_key, sort_key"
            )

    def _insert_pending_rows(self) -> None:
        with translate_temporary_file_errors(sqlite3.OperationalError):
            self._connection.executemany("INSERT INTO items VALUES (?, ?, ?)", self._pending_rows)
        self._pending_rows.clear()
