"""Runs the pipeline on one trial of a benchmark, and scores the result."""

from collections.abc import Sequence
from typing import NamedTuple

from rolecall.config.ontology import Ontology
from rolecall.core.collection import Article, Collection
from rolecall.core.documents import Document
from rolecall.evaluation.labels import get_document_labels, get_table_labels
from rolecall.evaluation.trials import ALL_PUBLISHED, GOLD_BOXES, RAW, Trial
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.extraction import Pipeline
from rolecall.flows.pipelines.ingestion import ingest_documents
from rolecall.outputs.tables import Tables, build_tables
from rolecall.runtime.context import RunContext
from rolecall.tasks.score import score_predictions


class TrialOutcome(NamedTuple):
    extracted_tables: Tables
    scored_tables: Tables


def ingest_gold(context: RunContext, documents: Sequence[Document]) -> Collection:
    """Ingest `documents`, and keep those without readable content, whose labels a trial may still use."""
    collection = ingest_documents(context, documents)
    articles_by_id = {article.document.id: article for article in collection.articles}
    collection.articles = [
        articles_by_id.get(document.id) or Article(document, [], {}) for document in documents
    ]
    return collection


def evaluate_trial(context: RunContext, trial: Trial, ontology: Ontology, heads: Heads) -> TrialOutcome:
    pipeline = Pipeline(context, ontology, heads, trial.given)
    extracted_tables = build_tables(
        trial.articles, pipeline.predict_events(trial.articles, link=trial.name == RAW), context.settings
    )
    predicted_labels = get_table_labels(extracted_tables)
    if trial.name == ALL_PUBLISHED:
        for doc_id, given_labels in get_document_labels(
            article.document for article in trial.articles
        ).items():
            predicted_labels[doc_id].links = given_labels.links
    scored_tables = score_predictions(context, trial.gold, predicted_labels, ontology)
    # Given events are not scored, and each accuracy measure is defined for one trial only.
    measure = (
        "role accuracy"
        if trial.name == GOLD_BOXES
        else "event-type accuracy"
        if trial.scores_events
        else None
    )
    score_tables = {
        table_name: [
            {"setting": trial.name, **row}
            for row in rows
            if (
                row["measure"] == measure
                if table_name == "accuracy"
                else trial.scores_events or row["task"] != "event"
            )
        ]
        for table_name, rows in scored_tables.items()
    }
    return TrialOutcome(extracted_tables, score_tables)
