"""Resolves the path parameters of a flow, and writes and publishes its results."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from prefect.artifacts import create_markdown_artifact
from prefect.context import FlowRunContext

from rolecall.cache.run_history import save_run_history
from rolecall.config.ontology import Ontology, list_builtin_ontologies, load_ontology
from rolecall.core.documents import Document
from rolecall.corpora.datasets import check_labels, get_unlabelled_types, read_corpus
from rolecall.errors import RolecallError
from rolecall.ingestion.fetch import fetch_path
from rolecall.outputs.writer import Destination, parse_output_directory, write_output
from rolecall.runtime.context import RunContext
from rolecall.runtime.redaction import PrivateLine
from rolecall.utils.urls import is_url


def resolve_input_path(name: str) -> Path:
    """Return the absolute local path of the file, directory or URL `name`."""
    _reject_relative_path(name)
    return fetch_path(name).expanduser().absolute()


def resolve_output_directory(name: str) -> Destination:
    _reject_relative_path(name)
    return parse_output_directory(name)


def is_deployed() -> bool:
    # `prefect.runtime.deployment` would query the server on each call.
    context = FlowRunContext.get()
    return bool(context and context.flow_run and context.flow_run.deployment_id)


def _reject_relative_path(name: str) -> None:
    if is_deployed() and not is_url(name) and not Path(name).expanduser().is_absolute():
        raise RolecallError(
            f"{name!r} is a relative path, but a deployment runs in another directory. Use an absolute path."
        )


def format_recorded_sources(names: Iterable[str]) -> list[str]:
    """Return `names` as the absolute paths and URLs that `run.json` records."""
    return [name if is_url(name) else str(resolve_input_path(name)) for name in names]


def resolve_optional_path(path: str | None) -> Path | None:
    return resolve_input_path(path) if path else None


def resolve_ontology(name: str | None) -> Path | None:
    return list_builtin_ontologies().get(name or "") or resolve_optional_path(name)


def resolve_store(store: str | None) -> str | None:
    return store if not store or "://" in store else str(resolve_input_path(store))


def read_gold(
    path: Path, ontology: Path | None, default_ontology: Ontology | None = None
) -> tuple[list[Document], Ontology]:
    """Return the labelled documents at `path`, and the ontology of their labels."""
    corpus = read_corpus(
        path, default_ontology if default_ontology and not ontology else load_ontology(ontology)
    )
    if not corpus.ontology or not any(
        document.events or any(image.event for image in document.images) for document in corpus.documents
    ):
        raise RolecallError(f"{path} has no gold events. docs/formats.md shows how documents are labelled.")
    gold_ontology = (
        load_ontology(ontology).exclude_types(get_unlabelled_types(path)) if ontology else corpus.ontology
    )
    if ontology:
        check_labels(corpus.documents, gold_ontology)
    return corpus.documents, gold_ontology


def finalize_run(
    flow_name: str,
    context: RunContext,
    output_directory: Destination,
    files: Mapping[str, bytes | Path],
    summary: list[str],
    **details: Any,
) -> dict[str, Any]:
    """Write `output_directory`, publish `summary` in Prefect, and return the content of `run.json`."""
    record = context.build_record()
    active_stages = {
        name: stage for name, stage in record["stages"].items() if stage["computed"] or stage["reused"]
    }
    summary_lines = [*summary]
    for count_key in ("computed", "reused") if active_stages else ():
        stage_counts = ", ".join(
            f"{name} {stage[count_key]:,}" for name, stage in active_stages.items() if stage[count_key]
        )
        summary_lines.append(f"{count_key.capitalize()}: {stage_counts or 'nothing'}")
    summary_lines.append(
        f"Report: {output_directory / 'report.html'}"
        if "report.html" in files
        else f"Written to {output_directory}"
    )
    record = {
        "flow": flow_name,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        **details,
        **record,
        "summary": list(map(str, summary_lines)),
    }
    write_output(output_directory, record, files)
    save_run_history(context.store, record, str(output_directory))
    # The fence is longer than any run of backticks in `text`, so file names cannot inject Markdown.
    text = "\n".join(line for line in summary_lines if not isinstance(line, PrivateLine))
    fence = "`" * max([3, *(len(backticks) + 1 for backticks in re.findall("`+", text))])
    create_markdown_artifact(f"{fence}\n{text}\n{fence}", key=f"rolecall-{flow_name}")
    return record
