"""The `rolecall inspect` views of the store."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq
from rich.filesize import decimal

from rolecall.cache.inventory import CHECKPOINTS, CachedTable, list_cached_tables
from rolecall.cache.run_history import read_run_history
from rolecall.cache.store import Store
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.utils.rows import Row
from rolecall.utils.terminal import escape_control_characters, format_table

_TIME, _NAMES = pa.timestamp("s", "UTC"), pa.list_(pa.string())
RUNS = pa.schema(
    {"time": _TIME, "flow": pa.string(), "out": pa.string(), "made_from": _NAMES}
    | {"computed": pa.int64(), "reused": pa.int64()}
)
STAGES = pa.schema(
    {"stage": pa.string(), "id": pa.string(), "files": pa.int64(), "bytes": pa.int64()}
    | {"used": _TIME, "made_from": pa.string()}
)


def describe_store(store: Store, limit: int | None) -> str:
    stages = _build_stage_rows(list_cached_tables(store))
    runs = list(islice(_build_run_rows(store), limit and limit + 1))
    if not (stages or runs):
        return escape_control_characters(
            f"The store {store.url} is empty. `rolecall extract` fills it; --store names another."
        )
    sections = [
        escape_control_characters(
            f"Store: {store.url}, {decimal(sum(row['bytes'] for row in stages))} cached"
        )
    ]
    if runs:
        rows = [{**run, "made_from": format_truncated_list(run["made_from"], 2)} for run in runs[:limit]]
        sections.append(f"Runs{f', the latest {limit}' if runs[len(rows) :] else ''}:\n{format_table(rows)}")
    if stages:
        rows = [
            {"table": f"{row['stage']}/{row['id']}", "size": decimal(row["bytes"])}
            | {column: row[column] for column in ("used", "made_from")}
            for row in stages
        ]
        sections.append(f"Stages:\n{format_table(rows, truncate=False)}")
    return "\n\n".join(sections)


def get_store_tables(store: Store, limit: int | None) -> dict[str, Callable[[], pa.Table]]:
    """Return a loader for each table. A stage table's loader stops reading shards at `limit` rows."""
    cached_tables = list_cached_tables(store)
    return {
        "runs": lambda: pa.Table.from_pylist(list(_build_run_rows(store)), RUNS),
        "stages": lambda: pa.Table.from_pylist(_build_stage_rows(cached_tables), STAGES),
        **{
            _abbreviate_digests(table.id): partial(_read_stage_table, store, table, limit)
            for table in cached_tables
            if not table.id.startswith(f"{CHECKPOINTS}/")
        },
    }


def _abbreviate_digests(text: str) -> str:
    return re.sub(r"\b([0-9a-f]{8})[0-9a-f]{24,}\b", r"\1", text)


def _build_run_rows(store: Store) -> Iterator[Row]:
    for run in read_run_history(store):
        yield run.model_dump(include=set(RUNS.names))


def _build_stage_rows(tables: list[CachedTable]) -> list[Row]:
    rows = []
    for table in tables:
        stage, _, name = _abbreviate_digests(table.id).partition("/")
        sources = (
            f"{key}={', '.join(map(str, filter(None, value))) if isinstance(value, list) else value}"
            for key, value in table.cache_parameters.items()
        )
        rows.append(
            {
                "stage": stage,
                "id": name,
                "files": len(table.files),
                "bytes": sum(file.size for file in table.files),
                "used": max(filter(None, (file.last_used for file in table.files)), default=None),
                "made_from": _abbreviate_digests(" ".join(sources)),
            }
        )
    return rows


def _read_stage_table(store: Store, table: CachedTable, limit: int | None) -> pa.Table:
    shards, row_count = [pa.table({"key": pa.array([], pa.string())})], 0
    for name in sorted(file.name for file in table.files if not file.is_partial):
        if limit is not None and row_count >= limit:
            break
        try:
            shards.append(pq.ParquetFile(pa.BufferReader(store.get(name))).read())
        except (OSError, pa.ArrowException) as error:
            raise RolecallError(
                f"{store.url}/{name} is corrupt or missing. A run that needs it restores it."
            ) from error
        row_count += len(shards[-1])
    return pa.concat_tables(shards, promote_options="permissive")
