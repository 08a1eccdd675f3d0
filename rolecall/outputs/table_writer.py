"""Writes the tables of an extraction batch by batch, to a directory that `write_output` then publishes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import batched
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from rolecall.core.documents import Problem
from rolecall.outputs.incident_table import INCIDENT_FIELDS, REPORT_INDEX_COLUMN
from rolecall.outputs.tables import COLUMNS, THUMBNAIL_FIELDS, Tables, build_fields, build_schema
from rolecall.utils.rows import Row
from rolecall.utils.spool import Spool, translate_temporary_file_errors

TABLE_NAMES = (*COLUMNS, "incidents", "thumbnails")
PROBLEMS_PER_ROW_GROUP = 10_000
# Counted in sources, because an incident lists all of its `doc_ids`.
INCIDENT_SOURCES_PER_ROW_GROUP = 5_000


class TableWriter:
    """Call `write_batch` for each batch, then `write_incidents` and `finish_tables`. A batch is a row group.

    `added_columns` holds the annotators' columns by table. The rows of `documents` are spooled until
    `finish_tables`, because the type of a passthrough column depends on all its values. Those of `events` are
    spooled until `write_incidents`.
    """

    def __init__(self, directory: Path, added_columns: Mapping[str, Sequence[pa.Field]]) -> None:
        self.files = {f"{name}.parquet": directory / f"{name}.parquet" for name in TABLE_NAMES}
        self._schemas = {
            name: build_schema(build_fields(columns, added_columns.get(name, ())))
            for name, columns in COLUMNS.items()
        } | {"incidents": build_schema(INCIDENT_FIELDS), "thumbnails": build_schema(THUMBNAIL_FIELDS)}
        self._spooled_event_schema = self._schemas["events"].append(pa.field(REPORT_INDEX_COLUMN, pa.int64()))
        self._schemas["events"] = self._schemas["events"].append(pa.field("incident_id", pa.string()))
        self._event_batches = Spool[pa.Table](chunk_size=1)
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._exit_stack = ExitStack()
        self._document_batches = Spool[Sequence[Row]](chunk_size=1)
        self._passthrough_columns: dict[str, _PassthroughColumn] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # After a failed write, closing fails too, and would hide the first error.
        with suppress(OSError):
            self._exit_stack.close()

    def write_batch(self, tables: Tables) -> None:
        for name, rows in tables.items():
            if name == "documents":
                self._spool_documents(rows)
            elif rows and name == "events":
                self._event_batches.append(pa.Table.from_pylist(rows, self._spooled_event_schema))
            elif rows:
                self._write_table(name, pa.Table.from_pylist(rows, self._schemas[name]))

    def write_incidents(self, incidents: Iterable[Row], get_incident_id: Callable[[int], str]) -> None:
        """Write `incidents`, and the spooled events with the incident id of their report index."""
        rows, source_count = [], 0
        for incident in incidents:
            rows.append(incident)
            if (source_count := source_count + incident["document_count"]) >= INCIDENT_SOURCES_PER_ROW_GROUP:
                self.write_batch({"incidents": rows})
                rows, source_count = [], 0
        self.write_batch({"incidents": rows})
        for events in self._event_batches:
            incident_ids = pa.array(
                map(get_incident_id, events[REPORT_INDEX_COLUMN].to_pylist()), pa.string()
            )
            self._write_table(
                "events", events.drop_columns(REPORT_INDEX_COLUMN).append_column("incident_id", incident_ids)
            )

    def finish_tables(self, problems: Iterable[Problem]) -> None:
        """Write `problems` and the spooled documents, and close all files."""
        for chunk in batched(problems, PROBLEMS_PER_ROW_GROUP, strict=False):
            self.write_batch({"problems": [problem._asdict() for problem in chunk]})
        self._write_documents()
        for name in self._schemas.keys() - self._writers.keys():
            self._write_table(name, self._schemas[name].empty_table())
        with translate_temporary_file_errors():
            self._exit_stack.close()

    def _spool_documents(self, rows: Sequence[Row]) -> None:
        self._document_batches.append(rows)
        for name in dict.fromkeys(name for row in rows for name in row):
            if name not in self._schemas["documents"].names:
                column = self._passthrough_columns.setdefault(name, _PassthroughColumn())
                column.record_cells([row.get(name) for row in rows])

    def _write_documents(self) -> None:
        types = {
            name: column.infer_type([row.get(name) for row in rows] for rows in self._document_batches)
            for name, column in self._passthrough_columns.items()
        }
        for rows in self._document_batches:
            table = pa.Table.from_pylist(rows, self._schemas["documents"])
            for name, data_type in types.items():
                cells = [row.get(name) for row in rows]
                if data_type == pa.string():
                    cells = [None if cell is None else str(cell) for cell in cells]
                table = table.append_column(name, pa.array(cells, data_type))
            self._write_table("documents", table)

    def _write_table(self, name: str, table: pa.Table) -> None:
        with translate_temporary_file_errors():
            if name not in self._writers:
                writer = pq.ParquetWriter(self.files[f"{name}.parquet"], table.schema)
                self._writers[name] = self._exit_stack.enter_context(writer)
            self._writers[name].write_table(table)


class _PassthroughColumn:
    """Infers the type of an input column: that of its cells, or string if no single type holds them all."""

    def __init__(self) -> None:
        # The Python type of each cell, and whether it lacks a time zone.
        self._cell_types: set[tuple[type, bool]] = set()
        # The distinct Arrow types of the batches, in order. None stands for a batch that Arrow rejects.
        self._batch_types: dict[pa.DataType | None, None] = {}

    def record_cells(self, cells: Sequence[Any]) -> None:
        if values := [cell for cell in cells if cell is not None]:
            self._cell_types |= {(type(value), getattr(value, "tzinfo", None) is None) for value in values}
            try:
                self._batch_types[pa.array(values).type] = None
            except pa.ArrowException, OverflowError, TypeError:
                self._batch_types[None] = None

    def infer_type(self, cell_batches: Iterable[Sequence[Any]]) -> pa.DataType:
        """Return the column's type. `cell_batches` is read only if the batches have different types."""
        is_numeric = {cell_type for cell_type, _ in self._cell_types} == {int, float}
        if None in self._batch_types or not (len(self._cell_types) == 1 or is_numeric):
            return pa.string()
        first_type, *other_types = self._batch_types
        # Arrow converts all timestamps to the time zone of the first.
        if not other_types or pa.types.is_timestamp(first_type):
            return first_type
        with suppress(pa.ArrowException, OverflowError):
            schemas = [pa.schema({"cell": data_type}) for data_type in self._batch_types]
            common_type = pa.unify_schemas(schemas, promote_options="permissive").field("cell").type
            for cells in cell_batches:
                pa.array(cells, common_type)
            return common_type
        return pa.string()
