"""The Python API: `rolecall.extract`."""

import weakref
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rolecall.cache.store import resolve_store_url
from rolecall.config.settings import load_settings
from rolecall.flows.pipelines.private_inputs import register_private_inputs
from rolecall.server.prefect_import import import_prefect
from rolecall.server.session import open_prefect_session, prestart_server
from rolecall.utils.host_state import preserve_host_state
from rolecall.utils.temporary_directories import create_temporary_directory
from rolecall.utils.urls import reject_url_secrets

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    from rolecall.outputs.writer import Destination

Location = str | PathLike[str]


class Extraction(dict[str, "DataFrame"]):
    """The tables of the output directory `folder`, as attributes or items. `run` holds `run.json`."""

    run: dict[str, Any]
    folder: Destination

    def __getattr__(self, name: str) -> DataFrame:
        if name not in self:
            raise AttributeError(f"There is no table {name!r}. The tables are: {', '.join(self)}.")
        return self[name]

    def __repr__(self) -> str:
        from rolecall.outputs.status_counts import describe_uncounted_events

        uncounted_lines = describe_uncounted_events(self.events.status)
        return "\n".join([self.run["summary"][0], *uncounted_lines, f"Tables: {', '.join(self)}"])

    def _repr_html_(self) -> str:
        from rolecall.reports.notebook import render_overview

        return render_overview(self, self.run["summary"][0])


def _format_location(location: Location | None) -> str | None:
    return reject_url_secrets(fspath(location)) if location else None


@preserve_host_state()
def extract(
    *inputs: Location | Iterable[Location] | DataFrame | Series,
    texts: str | Iterable[Any] = (),
    out: Location | None = None,
    ontology: Location | None = None,
    model: Location | None = None,
    given: str | Sequence[str] = (),
    store: Location | None = None,
    recipe: Location | None = None,
    settings: Mapping[str, Any] | None = None,
    text_column: str | None = None,
    fetch_photos: bool = False,
    any_language: bool = False,
) -> Extraction:
    """Find the events in paths, texts and data frames.

    Without `out`, the output directory is temporary, and is removed when the result is garbage-collected.
    """
    store_url = resolve_store_url(_format_location(store))
    overrides = {
        name: fspath(value) if isinstance(value, PathLike) else value
        for name, value in (settings or {}).items()
    }
    # Validate the settings before Prefect records them, since an invalid value may hold an API key.
    load_settings(_format_location(recipe), overrides)
    prestart_server(long_lived=True)
    prefect_log_isolation = import_prefect()
    from rolecall.flows.extract import extract as flow
    from rolecall.ingestion.values import convert_inputs
    from rolecall.outputs.writer import parse_output_directory

    sources, result = convert_inputs(inputs, texts, text_column), Extraction()
    if not (output_location := _format_location(out)):
        directory = create_temporary_directory()
        weakref.finalize(result, directory.__exit__)
        output_location = directory.name
    result.folder = parse_output_directory(output_location)
    with (
        prefect_log_isolation,
        register_private_inputs(sources) as names,
        open_prefect_session(long_lived=True),
    ):
        result.run = flow(
            inputs=names,
            out=str(result.folder),
            ontology=_format_location(ontology),
            model=_format_location(model),
            given=given.replace(",", " ").split() if isinstance(given, str) else list(given),
            store=store_url,
            recipe=_format_location(recipe),
            settings=overrides,
            text_column=text_column,
            fetch_photos=fetch_photos,
            any_language=any_language,
        )
    result.update(_read_tables(result.folder))
    return result


def _read_tables(output_directory: Destination) -> dict[str, DataFrame]:
    from rolecall.outputs.reader import OutputReader
    from rolecall.outputs.tables import COLUMNS
    from rolecall.utils.files import RUN_RECORD_FILENAME

    table_names = [*COLUMNS, "incidents"]
    if isinstance(output_directory, Path):
        output = OutputReader(output_directory)
        return {name: output.read(name).to_pandas() for name in table_names}
    # `OutputReader` reads local files. The photos and the report are not needed.
    with create_temporary_directory() as local_directory:
        for name in (RUN_RECORD_FILENAME, *(f"{table_name}.parquet" for table_name in table_names)):
            Path(local_directory, name).write_bytes((output_directory / name).read_bytes())
        return _read_tables(Path(local_directory))
