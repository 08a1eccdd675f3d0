"""The `score` flow."""

from typing import Any

from rolecall.cache.store import Store
from rolecall.config.settings import load_settings
from rolecall.corpora.datasets import get_unlabelled_types
from rolecall.evaluation.labels import get_document_labels
from rolecall.evaluation.predictions import read_predictions
from rolecall.evaluation.score_tables import format_score_summary, serialize_score_tables
from rolecall.flows.pipelines.common import (
    finalize_run,
    read_gold,
    resolve_input_path,
    resolve_ontology,
    resolve_output_directory,
    resolve_store,
)
from rolecall.flows.pipelines.definition import define_flow
from rolecall.outputs.writer import check_output
from rolecall.reports.rendering import render_template
from rolecall.runtime.context import RunContext
from rolecall.runtime.recovery import run_with_recovery
from rolecall.tasks.score import score_predictions
from rolecall.utils.formatting import format_count


@define_flow
def score(
    gold: str,
    predicted: str,
    out: str,
    against: str | None = None,
    ontology: str | None = None,
    store: str | None = None,
    recipe: str | None = None,
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Score predictions against gold labels, strictly and as the papers do."""
    context = RunContext(load_settings(recipe, settings), Store(resolve_store(store)))
    check_output(
        output_directory := resolve_output_directory(out), "score", ["report.html", "scores.parquet"]
    )
    gold_documents, gold_ontology = read_gold(
        gold_path := resolve_input_path(gold), resolve_ontology(ontology)
    )
    ignored_types = get_unlabelled_types(gold_path)
    documents = {document.id: document for document in gold_documents}
    predictions = read_predictions(resolve_input_path(predicted), documents, gold_ontology, ignored_types)
    other_predictions = (
        read_predictions(resolve_input_path(against), documents, gold_ontology, ignored_types)
        if against
        else None
    )
    tables = run_with_recovery(
        context,
        lambda: score_predictions(
            context, get_document_labels(gold_documents), predictions, gold_ontology, other_predictions
        ),
    )

    summary = [
        f"{format_count(len(documents), 'gold document')}, with 95% intervals:",
        *format_score_summary(tables["scores"]),
    ]
    if unpredicted_count := len(documents.keys() - predictions.keys()):
        summary.append(
            f"Without predictions, and counted as misses: {format_count(unpredicted_count, 'document')}"
        )
    for row in tables.get("comparison", []):
        interval = f" ({row['low']:+.1f} to {row['high']:+.1f})" if row["low"] is not None else ""
        summary.append(
            f"Difference, {row['protocol']} {row['modality']} {row['task']}s: "
            f"{row['difference']:+.1f}{interval}"
        )
    details = {"gold": gold, "predicted": predicted, "against": against}
    report_html = render_template(
        "scores.html", tables=tables, documents=len(documents), unpredicted=unpredicted_count, **details
    )
    return finalize_run(
        "score",
        context,
        output_directory,
        {**serialize_score_tables(tables), "report.html": report_html.encode()},
        summary,
        **details,
    )
