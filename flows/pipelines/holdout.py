"""Estimates F1 before training on a user's documents: trains on most of them, and scores on the rest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rolecall.config.ontology import Ontology
from rolecall.config.settings import Architecture, CalibrationSettings, Settings
from rolecall.core.collection import Article
from rolecall.core.documents import Document
from rolecall.corpora.corpus import Corpus
from rolecall.evaluation import trials as trial_names
from rolecall.extraction.calibration import RAW_ROLES, RAW_TRIGGERS
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.evaluation import evaluate_trial, ingest_gold
from rolecall.flows.pipelines.extraction import Pipeline
from rolecall.flows.pipelines.training import train_all_heads
from rolecall.runtime.context import RunContext
from rolecall.training.calibration import fit_weights
from rolecall.training.labels import build_corpus_views
from rolecall.utils.formatting import format_count
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row
from rolecall.utils.temporary_directories import create_temporary_directory

MIN_DOCUMENTS, MAX_HOLDOUT_DOCUMENTS = 5, 300
MEASURES = {
    (trial_names.RAW, "event"): "events",
    (trial_names.RAW, "argument"): "arguments",
    (trial_names.FOUND_MENTIONS, "argument"): "arguments, triggers given",
    (trial_names.GOLD_TRIGGERS, "argument"): "arguments, triggers and mentions given",
}


class HoldoutResult(NamedTuple):
    # For each measure, its F1 `before` and `after`.
    scores: list[Row]
    weights: dict[str, float]
    summary: list[str]


def select_holdout_documents(corpora: Sequence[Corpus], holdout_fraction: float) -> list[Document]:
    """Select documents by text digest, so the split ignores order and seed and keeps duplicates together."""
    documents = {
        document.text: document for corpus in corpora for document in corpus.documents if document.text
    }
    if not holdout_fraction or sum(bool(document.events) for document in documents.values()) < MIN_DOCUMENTS:
        return []
    holdout_fraction = min(holdout_fraction, MAX_HOLDOUT_DOCUMENTS / len(documents))
    ordered_documents = [documents[text] for text in sorted(documents, key=hash_json)]
    event_documents, eventless_documents = (
        [document for document in ordered_documents if bool(document.events) == has_events]
        for has_events in (True, False)
    )
    return (
        event_documents[: max(1, round(holdout_fraction * len(event_documents)))]
        + eventless_documents[: round(holdout_fraction * len(eventless_documents))]
    )


def fit_calibration(
    context: RunContext, articles: Sequence[Article], ontology: Ontology, heads: Heads
) -> dict[str, float]:
    """Return the calibration weights of `heads`, fitted to the labels of `articles`."""
    raw_weights = CalibrationSettings(**RAW_TRIGGERS, **RAW_ROLES).model_dump(exclude={"new_type_lift"})
    raw_settings = context.settings.model_copy(update=raw_weights | {"trigger_threshold": 0.05})
    raw_context = context.replace_settings(raw_settings)
    predicted_events, given_events = (
        Pipeline(raw_context, ontology, heads, given_labels).predict_events(articles).text_events
        for given_labels in ((), ["events"])
    )
    return fit_weights(predicted_events, given_events, ontology)


def evaluate_holdout(
    context: RunContext, corpora: Sequence[Corpus], ontology: Ontology, *, warm_start: bool
) -> HoldoutResult:
    holdout_documents = select_holdout_documents(corpora, context.settings.holdout_share)
    if not holdout_documents:
        message = f"No held-out evaluation: it requires at least {MIN_DOCUMENTS} documents with events."
        return HoldoutResult([], {}, [message] if context.settings.holdout_share else [])
    holdout_texts, original_settings = {document.text for document in holdout_documents}, context.settings
    training_corpora = [
        replace(
            corpus,
            documents=[document for document in corpus.documents if document.text not in holdout_texts],
        )
        for corpus in corpora
    ]
    gold_documents = [
        document.model_copy(update={"id": str(index), "images": []})
        for index, document in enumerate(holdout_documents)
    ]
    articles = ingest_gold(context, gold_documents).articles
    trials = list(trial_names.build_trials(articles, {}, False, [name for name, _ in MEASURES]))

    def bind_heads(heads: Heads) -> RunContext:
        unbound_settings = original_settings.model_dump(
            exclude_unset=True, exclude={*Architecture.model_fields, "image_roles"}
        )
        return context.replace_settings(heads.bind_settings(Settings(**unbound_settings)))

    def compute_f1(heads: Heads) -> dict[str, float]:
        return {
            MEASURES[trial.name, row["task"]]: row["f1"]
            for trial in trials
            for row in evaluate_trial(bind_heads(heads), trial, ontology, heads).scored_tables["scores"]
            if (row["protocol"], row["modality"]) == ("strict", "text") and row["gold"]
        }

    with create_temporary_directory() as temporary_directory:
        heads = train_all_heads(
            context,
            [view for corpus in training_corpora for view in build_corpus_views(corpus)],
            Path(temporary_directory),
            warm_start=warm_start,
        )
        f1_after = compute_f1(heads)
        weights = fit_calibration(bind_heads(heads), articles, ontology, heads)
        f1_before = compute_f1(Heads()) if "triggers" in heads.card.continued else {}
    context.stats.heads.clear()
    scores = [{"measure": name, "before": f1_before.get(name), "after": f1} for name, f1 in f1_after.items()]
    label_width = max(map(len, f1_after))
    summary = [
        f"Strict F1 on {format_count(len(holdout_documents), 'held-out document')}, "
        f"{'before and ' * bool(f1_before)}after training on the rest:",
        *(
            f"  {name:<{label_width}}  {f'{f1_before[name]:5.1f} -> ' if f1_before else ''}{f1:5.1f}"
            for name, f1 in f1_after.items()
        ),
        "The saved heads were then trained on all documents.",
    ]
    return HoldoutResult(scores, weights, summary)
