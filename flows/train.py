"""The `train` flow."""

from pathlib import Path
from typing import Any

from rolecall.cache.store import Store
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import load_settings
from rolecall.corpora.datasets import read_corpus
from rolecall.extraction.heads import FILES
from rolecall.flows.pipelines.common import (
    finalize_run,
    format_recorded_sources,
    resolve_input_path,
    resolve_ontology,
    resolve_output_directory,
    resolve_store,
)
from rolecall.flows.pipelines.definition import define_flow
from rolecall.flows.pipelines.holdout import HoldoutResult, evaluate_holdout
from rolecall.flows.pipelines.training import select_span_mode, train_all_heads
from rolecall.outputs.writer import check_output
from rolecall.runtime.context import RunContext
from rolecall.runtime.recovery import run_with_recovery
from rolecall.training.labels import build_corpus_views
from rolecall.utils.temporary_directories import create_temporary_directory


@define_flow
def train(
    data: list[str],
    out: str,
    ontology: str | None = None,
    store: str | None = None,
    recipe: str | None = None,
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Train the trigger, mention and matching heads on labelled documents."""
    context = RunContext(load_settings(recipe, settings), Store(resolve_store(store)))
    loaded_ontology = load_ontology(resolve_ontology(ontology))
    check_output(output_directory := resolve_output_directory(out), "train", FILES)
    paths = [resolve_input_path(name) for name in data]
    corpora = [read_corpus(path, loaded_ontology) for path in paths]
    # A user's documents have too few negative examples, so training starts from the built-in heads.
    is_user_data = all(corpus.is_user_data for corpus in corpora)
    warm_start = is_user_data and not context.settings.from_scratch
    shared_ontology = (
        corpora[0].ontology if all(corpus.ontology == corpora[0].ontology for corpus in corpora) else None
    )
    views = [view for corpus in corpora for view in build_corpus_views(corpus)]
    context = select_span_mode(context, views)
    holdout = HoldoutResult([], {}, [])
    if (
        is_user_data
        and shared_ontology
        and any(document.events for corpus in corpora for document in corpus.documents)
    ):
        holdout = run_with_recovery(
            context, lambda: evaluate_holdout(context, corpora, shared_ontology, warm_start=warm_start)
        )
    saved_ontology = (
        loaded_ontology
        if ontology
        else shared_ontology
        if is_user_data and shared_ontology != loaded_ontology
        else None
    )
    with create_temporary_directory() as temporary_directory:
        heads = train_all_heads(
            context,
            views,
            Path(temporary_directory),
            warm_start=warm_start,
            ontology=saved_ontology,
            weights=holdout.weights,
        )
        files = heads.files
    summary = [
        f"{head}: " + ", ".join(f"{count:,} from {corpus}" for corpus, count in counts.items())
        for head, counts in heads.card.examples.items()
    ]
    if heads.card.continued:
        summary.append(f"Initialized from the built-in heads: {', '.join(heads.card.continued)}")
    if heads.card.kept:
        summary.append(
            f"Copied from the built-in heads (no labels in the data): {', '.join(heads.card.kept)}"
        )
    tuned_thresholds = {
        name: value for name, value in heads.card.thresholds.items() if name.endswith("_threshold")
    }
    summary += [*(f"Tuned {name} to {value}" for name, value in tuned_thresholds.items()), *holdout.summary]
    details = {"data": format_recorded_sources(data), "ontology": ontology, "held_out": holdout.scores}
    return finalize_run("train", context, output_directory, files, summary, **details)
