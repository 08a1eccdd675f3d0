"""Makes document ids unique. The ids are in a temporary SQLite database, so memory stays bounded."""

import sqlite3
import weakref
from collections.abc import Iterable

from rolecall.utils.spool import translate_temporary_file_errors


class IdRegistry:
    """Call `register_ids` with all ids, then `allocate_id` once for each document, in order."""

    def __init__(self) -> None:
        # An empty name selects a private file, which SQLite creates only when its page cache is full.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, use_count INTEGER) WITHOUT ROWID")
        self._has_duplicates = False

    def register_ids(self, document_ids: Iterable[str]) -> None:
        rows = [(document_id,) for document_id in document_ids]
        with translate_temporary_file_errors(sqlite3.OperationalError):
            cursor = self._database.executemany("INSERT OR IGNORE INTO ids VALUES (?, 0)", rows)
        self._has_duplicates |= cursor.rowcount < len(rows)

    def allocate_id(self, document_id: str) -> str:
        """Return `document_id` on its first use, and then `document_id~2` and so on, if these are free."""
        if not self._has_duplicates:
            return document_id
        with translate_temporary_file_errors(sqlite3.OperationalError):
            use_count = (self._get_use_count(document_id) or 0) + 1
            while use_count > 1 and self._get_use_count(f"{document_id}~{use_count}") is not None:
                use_count += 1
            self._database.execute("UPDATE ids SET use_count = ? WHERE id = ?", (use_count, document_id))
        return document_id if use_count == 1 else f"{document_id}~{use_count}"

    def _get_use_count(self, document_id: str) -> int | None:
        row = self._database.execute("SELECT use_count FROM ids WHERE id = ?", (document_id,)).fetchone()
        return row[0] if row else None
