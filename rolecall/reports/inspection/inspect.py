"""`rolecall inspect`: selects a view from the options."""

import json
from pathlib import Path

import pyarrow as pa

from rolecall.cache.store import Store
from rolecall.errors import RolecallError, suggest_choice
from rolecall.outputs.event_rows import make_unique_name
from rolecall.outputs.reader import OutputReader
from rolecall.reports.inspection.output_views import (
    describe_document,
    describe_output_directory,
    get_output_tables,
)
from rolecall.reports.inspection.store_views import describe_store, get_store_tables
from rolecall.utils.formatting import format_count
from rolecall.utils.terminal import format_table

DEFAULT_ROW_LIMIT = 40


def render_inspection(
    path: Path | None,
    *,
    store: str | None = None,
    table: str | None = None,
    document: str | None = None,
    sql: str | None = None,
    limit: int | None = None,
    as_json: bool = False,
) -> str:
    """Render the output directory at `path`, or the store if `path` is None. A `limit` of 0 is unlimited."""
    if sum(option is not None for option in (table, document, sql)) > 1:
        raise RolecallError("Give only one of --table, --document and --sql.")
    if path and store:
        raise RolecallError("Name an output directory or a --store, not both.")
    row_limit = (None if as_json else DEFAULT_ROW_LIMIT) if limit is None else limit or None
    if table is None and sql is None:
        if as_json:
            raise RolecallError("--json prints rows. Add --table NAME or --sql QUERY.")
        if path:
            return (
                describe_output_directory(OutputReader(path))
                if document is None
                else describe_document(OutputReader(path), document)
            )
        if document is not None:
            raise RolecallError("The store contains no documents. Pass an output directory of `extract`.")
        return describe_store(Store(store), row_limit)

    # One extra row is fetched to detect truncation.
    fetch_limit = row_limit and row_limit + 1
    tables = (
        get_output_tables(OutputReader(path))
        if path
        else get_store_tables(Store(store), None if sql else fetch_limit)
    )
    if sql is not None:
        from rolecall.reports.inspection.sql import run_query

        return _format_table(run_query(sql, tables, fetch_limit), row_limit, as_json)
    if (name := str(table).removesuffix(".parquet")) not in tables:
        raise RolecallError(f"{path or 'The store'} has no table {name!r}. {suggest_choice(name, tables)}")
    return _format_table(tables[name](), row_limit, as_json)


def _format_table(table: pa.Table, row_limit: int | None, as_json: bool) -> str:
    # A join can give two columns one name, and a row would keep only the last.
    used_names: set[str] = set()
    names = [make_unique_name(name, "2", used_names) for name in table.column_names]
    rows = table.rename_columns(names).slice(0, row_limit).to_pylist()
    if as_json:
        return "\n".join(json.dumps(row, default=str) for row in rows)
    truncation_note = (
        f"The first {row_limit:,} rows. --limit 0 shows all."
        if row_limit and len(table) > row_limit
        else None
    )
    return f"{format_table(rows, names)}\n{truncation_note or format_count(len(rows), 'row')}"
