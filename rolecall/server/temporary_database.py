"""The temporary server's own SQLite database: a copy of a migrated template, deleted at shutdown."""

import shutil
import sqlite3
import uuid
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from rolecall.utils.directory_locks import LockedDirectory, remove_orphaned_directories

RETAINED_RUN_COUNT = 50


class TemporaryDatabase:
    def __init__(self, prefect_home: Path) -> None:
        parent_directory = prefect_home / "rolecall" / "temporary"
        remove_orphaned_directories(parent_directory.glob("*"))
        self._locked_directory = LockedDirectory(parent_directory / uuid.uuid4().hex)
        self.directory = Path(self._locked_directory.name)
        self._path = self.directory / "prefect.db"
        self._template_path = parent_directory / f"template-{version('prefect')}.db"
        self._is_migrated = self._template_path.is_file()
        if self._is_migrated:
            shutil.copyfile(self._template_path, self._path)

    def build_environment(self) -> dict[str, str]:
        return {
            "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{self._path}",
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(not self._is_migrated),
            # The flows use no blocks, and the memo file of block registration belongs to the user's database.
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": "false",
            # Only the UI reads stored events, and this server has none.
            "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_ENABLED": "false",
        }

    def save_template(self) -> None:
        """Save the database as the template. Call it after the migration and before the first flow run."""
        if not self._is_migrated:
            with closing(sqlite3.connect(self._path, timeout=60)) as connection:
                connection.execute("VACUUM INTO ?", [str(copy_path := self.directory / "template.db")])
            copy_path.replace(self._template_path)

    def delete_old_runs(self, retained_count: int = RETAINED_RUN_COUNT) -> None:
        """Delete all finished flow runs except the latest `retained_count`, with their logs and artifacts."""
        with closing(sqlite3.connect(self._path, timeout=60)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            with connection:
                connection.execute(
                    "DELETE FROM flow_run WHERE id IN (SELECT id FROM flow_run WHERE end_time IS NOT NULL "
                    "ORDER BY end_time DESC LIMIT -1 OFFSET ?)",
                    [retained_count],
                )
                for table in ("log", "artifact"):
                    connection.execute(
                        f"DELETE FROM {table} WHERE flow_run_id NOT IN (SELECT id FROM flow_run)"
                    )

    def delete_directory(self) -> None:
        self._locked_directory.cleanup()
