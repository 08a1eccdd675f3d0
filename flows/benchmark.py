"""The `benchmark` flow."""

import re
import time
from typing import Any

from prefect.artifacts import create_table_artifact

from rolecall.cache.store import Store
from rolecall.config.settings import load_settings
from rolecall.core.collection import Collection
from rolecall.core.documents import format_problems
from rolecall.corpora import m2e2
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.evaluation.history import History, HistoryEntry, get_current_commit
from rolecall.evaluation.score_tables import format_score_summary, serialize_score_tables
from rolecall.evaluation.trials import build_trials, read_published_predictions
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.common import (
    finalize_run,
    format_recorded_sources,
    read_gold,
    resolve_input_path,
    resolve_ontology,
    resolve_optional_path,
    resolve_output_directory,
    resolve_store,
)
from rolecall.flows.pipelines.definition import define_flow
from rolecall.flows.pipelines.evaluation import evaluate_trial, ingest_gold
from rolecall.outputs.tables import to_parquet
from rolecall.outputs.writer import check_output
from rolecall.reports.benchmark import TrialResult, render_benchmark_page
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows
from rolecall.runtime.recovery import run_with_recovery
from rolecall.runtime.redaction import PublicError
from rolecall.tasks.diagnose import Diagnose, DiagnosisInput
from rolecall.utils.hashing import hash_json

TABLES = ("scores", "breakdown", "accuracy", "errors", "reliability")


@define_flow
def benchmark(
    data: str,
    out: str,
    name: str | None = None,
    ontology: str | None = None,
    model: str | None = None,
    accept: bool = False,
    store: str | None = None,
    recipe: str | None = None,
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Run and score each setting of a benchmark. Fail if a score is below the accepted baseline."""
    start_time = time.perf_counter()
    if not data or not out:
        raise PublicError("The benchmark has no `data` or no `out` parameter. See docs/deployment.md.")
    heads = Heads(resolve_optional_path(model))
    context = RunContext(heads.bind_settings(load_settings(recipe, settings)), Store(resolve_store(store)))
    check_output(
        output_directory := resolve_output_directory(out),
        "benchmark",
        ["report.html", *(f"{table}.parquet" for table in TABLES)],
    )
    documents, gold_ontology = read_gold(
        path := resolve_input_path(data), resolve_ontology(ontology), heads.card.ontology
    )

    is_m2e2 = (path / m2e2.MARKER).is_file()
    name = name or ("m2e2" if is_m2e2 else path.stem)

    def run_trials() -> tuple[Collection, list[TrialResult]]:
        collection, results = ingest_gold(context, documents), []
        for trial in build_trials(
            collection.articles, read_published_predictions(path), context.settings.image_roles != "rules"
        ):
            extracted_tables, score_tables = evaluate_trial(context, trial, gold_ontology, heads)
            (diagnosis,) = read_stage_rows(
                context, Diagnose(context.settings), [DiagnosisInput(trial.gold, extracted_tables)]
            )
            score_tables["errors"] = [{"setting": trial.name, **row} for row in diagnosis["errors"]]
            score_tables["reliability"] = [
                {"setting": trial.name, **row}
                for row in diagnosis["reliability"]
                if row["task"] == "argument" or "events" not in trial.given
            ]
            results.append(TrialResult(trial, score_tables, dict(diagnosis["curves"])))
        if not results:
            causes = format_problems(collection.problems)
            raise RolecallError(f"Nothing in {path} can be scored. {causes}")
        return collection, results

    collection, results = run_with_recovery(context, run_trials)
    tables = {table: [row for result in results for row in result.tables[table]] for table in TABLES}
    # Scores on other labels or photos are not comparable, so they get a separate history.
    data_digest = hash_json(
        sorted(
            hash_json(article.document.model_dump(), sorted(article.photos))
            for article in collection.articles
        )
    )
    history = History(context.store, f"{re.sub(r'[^A-Za-z0-9]+', '-', name)[:60]}-{data_digest[:8]}")
    record = context.build_record()
    entry = HistoryEntry(
        commit=get_current_commit(),
        settings=record["settings"],
        models=record["models"],
        scores=tables["scores"],
        seconds=round(time.perf_counter() - start_time, 1),
    )
    history.find_regressions(entry, context.settings.regression_margin, accept)

    notes = [
        *_describe_skipped_inputs(collection),
        _describe_regressions(entry, history, context.settings.regression_margin),
    ]
    report_html = render_benchmark_page(name, results, collection, history, notes, is_m2e2)
    files = {
        **serialize_score_tables(tables, "setting"),
        "problems.parquet": to_parquet(
            [problem._asdict() for problem in collection.problems], "source reason"
        ),
        "report.html": report_html.encode(),
    }
    artifact_columns = ("setting", "protocol", "modality", "task", "precision", "recall", "f1", "gold")
    artifact_rows = [
        {key: round(value, 1) if isinstance(value := row[key], float) else value for key in artifact_columns}
        for row in tables["scores"]
    ]
    create_table_artifact(artifact_rows, key="rolecall-benchmark-scores")
    summary = [
        line
        for result in results
        for line in (result.trial.name, *format_score_summary(result.tables["scores"]))
    ]
    details = {
        "name": name,
        "data": format_recorded_sources([data])[0],
        "history": history.directory,
        "regressions": entry.regressions,
    }
    record = finalize_run("benchmark", context, output_directory, files, [*summary, *notes], **details)
    # Saved last, so that a run that fails earlier cannot become the baseline.
    history.save_entry(entry)
    if entry.regressions:
        raise PublicError(
            f"{notes[-1]} See {output_directory / 'report.html'}. If this is intended, "
            f"run the benchmark {name!r} again with --accept."
        )
    return record


def _describe_skipped_inputs(collection: Collection) -> list[str]:
    photo_count = sum(len(article.document.images) for article in collection.articles)
    absent_count = photo_count - sum(len(article.photos) for article in collection.articles)
    note = (
        f"{absent_count:,} of {photo_count:,} photos are absent or unreadable (problems.parquet). "
        "They are left out, with their links, except where boxes are given with classes: those get roles "
        "by class, confidence and size."
    )
    return [note] if absent_count else []


def _describe_regressions(entry: HistoryEntry, history: History, margin: float) -> str:
    if entry.accepted or not history.baseline:
        return "This run is now the baseline for this data."
    baseline = f"the baseline of {history.baseline.time:%Y-%m-%d %H:%M} UTC"
    if entry.regressions:
        causes = format_truncated_list(entry.regressions, 3)
        return f"The run fails against {baseline}, with a margin of {margin:g} F1: {causes}."
    return f"No score is more than {margin:g} F1 below {baseline}."
