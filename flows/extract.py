"""The `extract` flow."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from prefect.artifacts import create_table_artifact

from rolecall.cache.store import Store
from rolecall.config.ontology import Ontology, load_ontology
from rolecall.config.settings import load_settings
from rolecall.core.documents import Document, format_problems
from rolecall.errors import RolecallError, format_truncated_list, suggest_choice
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.batches import BatchExtractor, split_into_batches
from rolecall.flows.pipelines.common import (
    finalize_run,
    is_deployed,
    resolve_input_path,
    resolve_ontology,
    resolve_optional_path,
    resolve_output_directory,
    resolve_store,
)
from rolecall.flows.pipelines.definition import define_flow
from rolecall.flows.pipelines.dry_run import describe_dry_run
from rolecall.flows.pipelines.extraction import Pipeline
from rolecall.flows.pipelines.private_inputs import get_public_name, resolve_private_inputs
from rolecall.incidents.clustering import IncidentClusterer
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.jsonl import GIVEN_LABEL_TYPES
from rolecall.ingestion.loader import Input, stream_inputs
from rolecall.ingestion.remote import STANDARD_INPUT
from rolecall.outputs.incident_table import IncidentCounts
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.table_writer import TABLE_NAMES, TableWriter
from rolecall.outputs.writer import PHOTOS_DIRECTORY, build_run_record, check_output
from rolecall.reports.extraction import REPORT_FILENAME, render_extraction_page
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_uncached_task
from rolecall.runtime.redaction import PrivateLine, PublicError
from rolecall.utils.files import RUN_RECORD_FILENAME
from rolecall.utils.formatting import format_count
from rolecall.utils.spool import Spool, translate_temporary_file_errors
from rolecall.utils.temporary_directories import create_temporary_directory
from rolecall.utils.urls import is_url, strip_file_scheme


@cache
def _load_default_ontology() -> Ontology:
    """Return the default ontology. Parsing it again would take a tenth of a cached call from Python."""
    return load_ontology()


@define_flow
def extract(
    inputs: list[str],
    out: str,
    ontology: str | None = None,
    model: str | None = None,
    given: list[str] | None = None,
    store: str | None = None,
    recipe: str | None = None,
    settings: dict[str, Any] | None = None,
    text_column: str | None = None,
    fetch_photos: bool = False,
    any_language: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Find the events in articles and photos, and who played which role."""
    labels = sorted(set(given or []))
    for name in set(labels) - set(GIVEN_LABEL_TYPES):
        raise PublicError(f"--given {name!r} is no kind of label. {suggest_choice(name, GIVEN_LABEL_TYPES)}")
    heads = Heads(resolve_optional_path(model))
    loaded_ontology = (
        load_ontology(resolve_ontology(ontology))
        if ontology
        else heads.card.ontology or _load_default_ontology()
    )
    context = RunContext(
        heads.bind_settings(load_settings(recipe, settings)), Store(resolve_store(store)), is_dry_run=dry_run
    )
    output_directory = resolve_output_directory(out)
    # The check locks the directory, which writes a lease file to an object store.
    if not dry_run:
        check_output(
            output_directory, "extract", [REPORT_FILENAME, *(f"{name}.parquet" for name in TABLE_NAMES)]
        )
    sources = [_resolve_input(source) for source in resolve_private_inputs(inputs)]
    pipeline = Pipeline(context, loaded_ontology, heads, labels)

    with create_temporary_directory() as temporary_directory:
        ingestion = IngestionContext(
            Path(temporary_directory), labels, context.store.url, text_column, fetch_photos, Spool()
        )
        documents = stream_inputs(sources, ingestion)
        batches = split_into_batches(context, documents, len(documents))
        photo_directories = [ingestion.temporary_directory, Path(str(output_directory), PHOTOS_DIRECTORY)]
        extractor = BatchExtractor(pipeline, ingestion, photo_directories, any_language=any_language)
        if dry_run:
            return {"summary": describe_dry_run(pipeline, extractor, batches)}
        table_directory = Path(temporary_directory, "tables")
        table_files, incident_counts = _write_tables(table_directory, pipeline, extractor, batches)
        event_types = loaded_ontology.events
        details = {
            "inputs": list(map(get_public_name, sources)),
            "ontology": ontology,
            "roles": {name: event_type.role_names for name, event_type in event_types.items()},
            "templates": {name: event_type.template for name, event_type in event_types.items()},
            "given": labels,
            "text_columns": ingestion.text_columns,
        }
        output = _open_unpublished_output(table_directory, details | context.build_record(), table_files)
        page = run_uncached_task(context, "report", render_extraction_page, output)
        files: dict[str, bytes | Path] = {
            **table_files,
            REPORT_FILENAME: page.encode(),
            **extractor.photo_files,
        }
        summary = _format_summary(extractor, incident_counts, ingestion.text_columns)
        record = finalize_run("extract", context, output_directory, files, summary, **details)
        if count_rows := incident_counts.build_rows():
            create_table_artifact(
                count_rows, key="rolecall-incidents", description="Incidents by type and country"
            )
        return record


def _write_tables(
    directory: Path, pipeline: Pipeline, extractor: BatchExtractor, batches: Iterable[Sequence[Document]]
) -> tuple[dict[str, Path], IncidentCounts]:
    """Write the tables of `batches` to `directory`, and return the files by name and the incident counts."""
    directory.mkdir()
    clusterer = IncidentClusterer(pipeline.ontology)
    with TableWriter(directory, pipeline.get_annotation_columns()) as writer:
        for batch in batches:
            clusterer.add_batch(tables := extractor.extract_batch(batch))
            writer.write_batch(tables)
            # Otherwise the rows would stay in memory while the next batch is computed.
            del tables
        if not extractor.counts.document_count:
            causes = format_problems(extractor.iterate_problems())
            raise RolecallError(f"Nothing could be read. {causes or 'No input was given.'}")
        incident_counts = _write_incidents(clusterer, writer)
        writer.finish_tables(extractor.iterate_problems())
    return writer.files, incident_counts


def _write_incidents(clusterer: IncidentClusterer, writer: TableWriter) -> IncidentCounts:
    counts = IncidentCounts()
    clusterer.merge_reports()
    writer.write_incidents(map(counts.record_incident, clusterer.iterate_rows()), clusterer.get_incident_id)
    return counts


def _open_unpublished_output(
    directory: Path, details: Mapping[str, Any], file_names: Iterable[str]
) -> OutputReader:
    """Add a run record to the tables in `directory`, so that the report reads them like any output."""
    record = build_run_record(
        {"flow": "extract", **details}, {name: [] for name in file_names}, is_complete=True
    )
    with translate_temporary_file_errors():
        (directory / RUN_RECORD_FILENAME).write_text(json.dumps(record), encoding="utf-8")
    return OutputReader(directory)


def _resolve_input(source: Input) -> Input:
    if not isinstance(source, str):
        return source
    if source == STANDARD_INPUT and is_deployed():
        raise PublicError("A deployment has no standard input. Give a path or a URL.")
    name = strip_file_scheme(source)
    return source if source == STANDARD_INPUT or is_url(name) else resolve_input_path(name)


def _format_summary(
    extractor: BatchExtractor, incident_counts: IncidentCounts, text_columns: Mapping[str, str]
) -> list[str]:
    lines = [*extractor.counts.format_lines(), *incident_counts.format_lines()]
    inferred_columns = [
        f"{Path(table).name}: {name}" for table, name in text_columns.items() if name != "text"
    ]
    if inferred_columns:
        lines.append(PrivateLine(f"Text columns: {format_truncated_list(inferred_columns)}"))
    if problem_count := sum(1 for _ in extractor.iterate_problems()):
        lines.append(f"{format_count(problem_count, 'problem')}: see the report or problems.parquet")
        lines += [
            PrivateLine(f"  {Path(source).name}: {reason:.200}")
            for source, reason in islice(extractor.iterate_problems(), 3)
        ]
    return lines
