"""Scores text extraction on the completely model-labelled passages of data/news-labels. Prints Markdown.

Usage: python benchmarks/news_labels.py [--split tune|test] [--model DIRECTORY] [--recipe NAME] [--fit]
"""

import argparse
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from harness import DATA, print_heading, print_row

from rolecall.cache.store import Store
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import load_settings
from rolecall.core.documents import Document
from rolecall.corpora.corpus import read_json_lines
from rolecall.evaluation import trials
from rolecall.evaluation.reliability import collect_outcomes, compute_bins, compute_calibration_error
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.evaluation import evaluate_trial, ingest_gold
from rolecall.flows.pipelines.holdout import fit_calibration
from rolecall.runtime.context import RunContext

LABELS_FILE = Path(__file__).parents[1] / "data" / "news-labels" / "labels.jsonl"


@cache
def read_article_texts(file_name):
    return [
        article.findtext("text")
        for article in ElementTree.parse(DATA / "toponyms" / file_name).iter("article")
    ]


def read_documents(split):
    return [
        Document(
            id=f"{row['file']}:{row['article']}:{row['start']}",
            text=read_article_texts(row["file"])[row["article"]][row["start"] : row["end"]],
            events=row["events"],
        )
        for row in read_json_lines(LABELS_FILE)
        if row["split"] == split
    ]


def print_scores(context, articles, ontology, heads):
    print_heading("setting", "task", "gold", "precision", "recall", "F1", "calibration error")
    for trial in trials.build_trials(articles, {}, False, [trials.RAW, trials.FOUND_MENTIONS]):
        extracted_tables, scored_tables = evaluate_trial(context, trial, ontology, heads)
        outcomes = collect_outcomes(trial.gold, extracted_tables)
        for row in scored_tables["scores"]:
            if (row["protocol"], row["modality"]) == ("strict", "text"):
                bins = [score_bin._asdict() for score_bin in compute_bins(outcomes[row["task"]])]
                values = (row["precision"], row["recall"], row["f1"], compute_calibration_error(bins))
                print_row(trial.name, f"{row['task']}s", row["gold"], *(f"{value:.1f}" for value in values))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("tune", "test"), default="test")
    parser.add_argument("--model")
    parser.add_argument("--recipe")
    parser.add_argument("--fit", action="store_true", help="print calibration weights fitted to `tune`")
    arguments = parser.parse_args()
    heads, ontology = Heads(arguments.model), load_ontology()
    context = RunContext(
        heads.bind_settings(load_settings(arguments.recipe, {"bootstrap_samples": 0})), Store()
    )
    articles = ingest_gold(context, read_documents("tune" if arguments.fit else arguments.split)).articles
    if arguments.fit:
        for name, weight in fit_calibration(context, articles, ontology, heads).items():
            print(f"{name}: {weight}")
    else:
        print_scores(context, articles, ontology, heads)


if __name__ == "__main__":
    main()
