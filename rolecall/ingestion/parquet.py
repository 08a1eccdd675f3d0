"""Reads Parquet files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rolecall.errors import RolecallError
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.jsonl import Record
from rolecall.ingestion.rows import InputTable, check_size
from rolecall.utils.files import MAX_FILE_BYTES

# Without a buffer size, Arrow reads the whole column chunks of a row group at once.
READ_BUFFER_BYTES = 1 << 16


def read_parquet(file: Path, context: IngestionContext) -> Iterator[InputTable]:
    with pq.ParquetFile(file, pre_buffer=False, buffer_size=READ_BUFFER_BYTES) as table:
        check_size(table.metadata.num_rows, len(table.schema_arrow))
        row_groups = map(table.metadata.row_group, range(table.num_row_groups))
        _check_uncompressed_size(sum(group.total_byte_size for group in row_groups))
        # Dictionary encoding stores a repeated value once, so the metadata understates the decoded size.
        byte_count = 0
        for batch in _read_batches(table):
            _check_uncompressed_size(byte_count := byte_count + batch.nbytes)
        rows = (row for batch in _read_batches(table) for row in batch.to_pylist())
        yield InputTable(
            str(file), (Record(f"{file}:{number}", row) for number, row in enumerate(rows, 1)), nested=True
        )


def _read_batches(table: Any) -> Iterator[pa.RecordBatch]:
    names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]
    yield from table.iter_batches(64, columns=names, use_threads=False)


def _check_uncompressed_size(byte_count: int) -> None:
    if byte_count > MAX_FILE_BYTES:
        raise RolecallError(f"It unpacks to more than the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
