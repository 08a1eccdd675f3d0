"""Commands that explore results and the store."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from rolecall.cli.options import StoreOption, print_message

app = typer.Typer()


@contextmanager
def _open_local_copy(location: str) -> Iterator[Path]:
    """Yield `location` as a local path, downloading it if it is a URL. Errors then name the URL."""
    from rolecall.errors import RolecallError
    from rolecall.ingestion.fetch import fetch_path
    from rolecall.utils.urls import is_url

    local_path = fetch_path(location)
    try:
        yield local_path
    except RolecallError as error:
        if not is_url(location):
            raise
        raise RolecallError(str(error).replace(str(local_path), location.rstrip("/"))) from error


@app.command("inspect")
def render_inspection(
    output_directory: Annotated[
        str | None, typer.Argument(metavar="[DIRECTORY]", help="An output directory. Without one, the store.")
    ] = None,
    table: Annotated[str | None, typer.Option(metavar="NAME", help="Show a table, such as events.")] = None,
    document: Annotated[
        str | None, typer.Option(metavar="ID", help="Show a document and its events.")
    ] = None,
    sql: Annotated[
        str | None, typer.Option(metavar="QUERY", help="Run DuckDB's SQL over the tables.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="ROWS", min=0, max=10**9, help="Show this many rows; 0 for all.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print whole rows as JSON Lines.")] = False,
    store: StoreOption = None,
) -> None:
    """List runs and stages, show a table or a document, or run SQL."""
    from rolecall.reports.inspection.inspect import render_inspection

    with _open_local_copy(output_directory) if output_directory else nullcontext() as path:
        view = render_inspection(
            path, store=store, table=table, document=document, sql=sql, limit=limit, as_json=as_json
        )
    if view:
        print_message(view)


@app.command("export")
def export_results(
    output_directory: Annotated[
        str, typer.Argument(metavar="DIRECTORY", help="An output directory of `rolecall extract`.")
    ],
    out: Annotated[
        str,
        typer.Option(
            metavar="FILE",
            help="A table as .xlsx or .csv, incidents as .geojson, documents as .jsonl, or COCO as .json.",
        ),
    ],
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="csv|xlsx|geojson|jsonl|coco", help="Overrides the suffix of --out."
        ),
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(metavar="events|incidents", help="The rows of a spreadsheet; events by default."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write results as a spreadsheet, as GeoJSON, as documents to correct and train on, or as COCO."""
    from rolecall.outputs.export import export_results
    from rolecall.outputs.reader import OutputReader
    from rolecall.outputs.writer import parse_output_directory
    from rolecall.utils.urls import is_url

    with _open_local_copy(output_directory) as path:
        print_message(
            export_results(
                OutputReader(path),
                parse_output_directory(out),
                file_format=file_format,
                table=table,
                force=force,
                is_temporary_copy=is_url(output_directory),
            )
        )


@app.command("prune")
def prune_store(
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Delete files unused for this duration: 12h, 30d, 8w.")
    ] = None,
    max_size: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Evict least recently used files to this size: 500MB, 0."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files to delete.")] = False,
    delete_replies: Annotated[
        bool, typer.Option("--delete-replies", help="Also prune endpoint replies, which may have cost money.")
    ] = False,
    store: StoreOption = None,
) -> None:
    """Delete cached results from the store. Outputs, models, history and endpoint replies are kept."""
    from rolecall.cache import store as store_module
    from rolecall.cache.prune import parse_age, parse_size, prune_store

    age = None if older_than is None else parse_age(older_than)
    size = None if max_size is None else parse_size(max_size)
    print_message(
        prune_store(
            store_module.Store(store),
            older_than=age,
            max_size=size,
            dry_run=dry_run,
            delete_replies=delete_replies,
        )
    )
