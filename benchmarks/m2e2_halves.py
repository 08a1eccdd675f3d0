"""Scores the `m2e2` recipe on the articles that it was fitted to, and on the others. Prints Markdown.

Usage: python benchmarks/m2e2_halves.py
"""

from hashlib import sha256

from harness import DATA, print_heading, print_row

from rolecall.cache.store import Store
from rolecall.config.settings import load_settings
from rolecall.corpora import m2e2
from rolecall.evaluation import trials
from rolecall.extraction.heads import Heads
from rolecall.flows.pipelines.evaluation import evaluate_trial, ingest_gold
from rolecall.runtime.context import RunContext

PROTOCOLS = {trials.RAW: "strict", trials.PUBLISHED_TRIGGERS: "paper", trials.GOLD_TRIGGERS: "paper"}


def get_split(document):
    return "test" if sha256(document.id.encode()).digest()[-1] % 2 else "tune"


def main():
    heads, corpus = Heads(), m2e2.read_corpus(DATA / "m2e2")
    published = trials.read_published_predictions(DATA / "m2e2")
    context = RunContext(heads.bind_settings(load_settings("m2e2", {"bootstrap_samples": 0})), Store())
    print_heading("split", "setting", "task", "gold", "F1")
    for split in ("tune", "test"):
        documents = [
            document.model_copy(update={"images": []})
            for document in corpus.documents
            if get_split(document) == split
        ]
        articles = ingest_gold(context, documents).articles
        for trial in trials.build_trials(articles, published, False, list(PROTOCOLS)):
            for row in evaluate_trial(context, trial, corpus.ontology, heads).scored_tables["scores"]:
                if (row["protocol"], row["modality"]) == (PROTOCOLS[trial.name], "text"):
                    print_row(split, trial.name, f"{row['task']}s", row["gold"], f"{row['f1']:.1f}")


if __name__ == "__main__":
    main()
