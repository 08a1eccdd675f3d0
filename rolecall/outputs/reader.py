"""Reads an output directory. `migrations` converts those of earlier releases."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from rolecall.errors import RolecallError, suggest_choice
from rolecall.outputs.migrations import migrate_output
from rolecall.outputs.tables import COLUMNS
from rolecall.outputs.writer import FORMAT, read_run_record
from rolecall.utils.rows import Row, group_rows


class OutputReader:
    """The run record and Parquet tables of the complete output directory at `path`."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        if not (record := read_run_record(self.path)):
            raise RolecallError(
                f"{path} contains no Rolecall run.json. Pass a directory that a command wrote with --out."
            )
        if record.get("format", FORMAT) > FORMAT:
            raise RolecallError(f"{path} is from a newer Rolecall. Upgrade to open it.")
        if not record.get("complete", True):
            raise RolecallError(
                f"{path} is being written, or its run was interrupted. Wait, or repeat the run."
            )
        self.record, self._table_loaders = migrate_output(record, self.path, self._read_stored_table)
        stored_names = [file.stem for file in map(Path, record["files"]) if file.suffix == ".parquet"]
        self.tables = {name: self.path / f"{name}.parquet" for name in [*stored_names, *self._table_loaders]}

    @property
    def has_clustered_incidents(self) -> bool:
        """False for an earlier release's output, whose migrated `incidents` only repeat its events."""
        return "incidents.parquet" in self.record["files"]

    def require_extraction(self) -> None:
        if (flow := self.record.get("flow")) != "extract":
            raise RolecallError(
                f"{self.path} contains the results of `{flow}`. Pass an output directory of `extract`."
            )

    def open(self, name: str) -> pq.ParquetFile:
        """Open the table `name`, to read its metadata or to iterate over its batches."""
        if name not in self.tables:
            raise RolecallError(f"{self.path} has no table {name!r}. {suggest_choice(name, self.tables)}")
        if load_table := self._table_loaders.get(name):
            pq.write_table(load_table(), buffer := pa.BufferOutputStream())
            return pq.ParquetFile(pa.BufferReader(buffer.getvalue()))
        with self._translate_read_errors(name):
            return pq.ParquetFile(self.tables[name])

    def read(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """Return `columns` of the table `name`, or all its columns."""
        with self._translate_read_errors(name), self.open(name) as file:
            return file.read(columns)

    def read_grouped(self, name: str, column: str) -> dict[str, list[Row]]:
        """Return the rows of the table `name`, grouped by their value in `column`."""
        return group_rows(self.read(name).to_pylist(), column)

    def list_added_columns(self, name: str) -> list[str]:
        """Return the columns of the table `name` that come from annotators or from the input."""
        with self.open(name) as file:
            return [column for column in file.schema_arrow.names if column not in COLUMNS[name].split()]

    def locate_photos(self) -> dict[str, list[Row]]:
        """Return the rows of `images` by document id, with `file` resolved against this directory."""
        rows = [{**row, "file": self.path / row["file"]} for row in self.read("images").to_pylist()]
        return group_rows(rows, "doc_id")

    def _read_stored_table(self, name: str) -> pa.Table:
        with self._translate_read_errors(name), pq.ParquetFile(self.tables[name]) as file:
            return file.read()

    @contextmanager
    def _translate_read_errors(self, name: str) -> Iterator[None]:
        try:
            yield
        except (OSError, pa.ArrowException) as error:
            raise RolecallError(
                f"{self.tables[name]} is missing or corrupt. Repeat the command that wrote it."
            ) from error
