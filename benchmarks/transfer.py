"""Measures how the heads transfer to other event types. Prints JSON Lines.

Usage: python benchmarks/transfer.py phee|unseen
"""

import json
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from harness import DATA

from rolecall.cache.store import Store
from rolecall.config.ontology import Ontology, load_ontology
from rolecall.config.settings import load_settings
from rolecall.core.words import stem_word
from rolecall.corpora.datasets import read_corpus
from rolecall.corpora.m2e2 import load_m2e2_ontology
from rolecall.evaluation import trials
from rolecall.server.session import open_prefect_session
from rolecall.templates import TEMPLATES
from rolecall.training.labels import build_corpus_views
from rolecall.utils.yaml_file import read_yaml

MODEL_WRITTEN_CORPORA = sorted((Path(__file__).parents[1] / "data").glob("model-written*"))
SIZES = (0, 10, 50, 200, None)
# Types that share words are held out together.
FOLDS = (
    ("Conflict:Attack", "Life:Die"),
    ("Contact:Meet", "Contact:Phone-Write"),
    ("Conflict:Demonstrate", "Justice:Arrest-Jail"),
    ("Movement:Transport", "Transaction:Transfer-Money"),
)


def score_heads(documents, ontology, heads, trial_names):
    from rolecall.flows.pipelines.evaluation import evaluate_trial, ingest_gold
    from rolecall.runtime.context import RunContext

    context = RunContext(heads.bind_settings(load_settings(None, {"bootstrap_samples": 0})), Store())
    selected_trials = trials.build_trials(ingest_gold(context, documents).articles, {}, False, trial_names)
    return [evaluate_trial(context, trial, ontology, heads).scored_tables for trial in selected_trials]


def benchmark_phee(work_directory):
    """Yield F1 per training set size. `seconds` covers `train` and its holdout, from an empty store."""
    from rolecall.extraction.heads import Heads
    from rolecall.flows.train import train

    corpus, dev = (read_corpus(DATA / "phee" / name, load_ontology()) for name in ("train.json", "dev.json"))
    random.Random(0).shuffle(documents := corpus.documents)
    for size in SIZES:
        heads, start_time = None, time.perf_counter()
        if training_documents := documents[:size]:
            (file := work_directory / f"{size}.jsonl").write_text(
                "\n".join(document.model_dump_json() for document in training_documents)
            )
            train(
                [str(file)],
                str(heads := work_directory / str(size)),
                ontology="phee",
                store=str(work_directory / f"store-{size}"),
            )
        row = {"documents": len(training_documents), "seconds": time.perf_counter() - start_time}
        for tables in score_heads(
            dev.documents, dev.ontology, Heads(heads), [trials.RAW, trials.FOUND_MENTIONS]
        ):
            strict_scores = (
                score
                for score in tables["scores"]
                if (score["protocol"], score["modality"]) == ("strict", "text")
            )
            row |= {f"{score['task']}s, {score['setting']}": score["f1"] for score in strict_scores}
        yield row


def exclude_event_types(view, types, news_ontology):
    """Return `view` without `types` and equivalent types, and without sentences that have their triggers."""
    mapping = read_yaml(TEMPLATES / "corpus_to_news.yaml").get(
        view.corpus.name, {"equivalent_types": {}, "supertypes": {}}
    )
    news_types_by_prefix = {
        **{prefix: [name] for prefix, name in mapping["equivalent_types"].items()},
        **mapping["supertypes"],
    }
    prefixes = (
        *types,
        *(prefix for prefix, names in news_types_by_prefix.items() if set(names) & set(types)),
    )
    trigger_stems = {stem_word(word) for name in types for word in news_ontology.events[name].triggers}
    excluded_types = {
        name
        for name, event_type in view.ontology.events.items()
        if name.startswith(prefixes)
        or (not view.is_mapped and trigger_stems & set(map(stem_word, event_type.triggers[:2])))
    }
    sentences = [
        replace(
            sentence,
            ambiguous_triggers=[
                pair for pair in sentence.ambiguous_triggers if pair[1] not in excluded_types
            ],
        )
        for sentence in view.sentences
        if not any(
            event.type in excluded_types
            or stem_word(sentence.passage.pieces[event.trigger[0]]) in trigger_stems
            for event in sentence.events
        )
    ]
    remaining_events = {
        name: event_type for name, event_type in view.ontology.events.items() if name not in excluded_types
    }
    return replace(view, ontology=Ontology(events=remaining_events), sentences=sentences)


def benchmark_unseen_types(work_directory):
    """Yield scores for each pair of M2E2 types in `FOLDS`, from heads trained without those types."""
    from rolecall.flows.pipelines.training import train_all_heads
    from rolecall.runtime.context import RunContext

    news_ontology = load_ontology()
    corpus_directories = [
        *(DATA / name for name in ("wikievents", "rams", "geneva", "gum")),
        *MODEL_WRITTEN_CORPORA,
    ]
    views = [
        view
        for directory in corpus_directories
        for view in build_corpus_views(read_corpus(directory, news_ontology))
    ]
    documents = [
        document.model_copy(update={"images": []})
        for document in read_corpus(DATA / "m2e2", news_ontology).documents
    ]
    totals = {"event": Counter(), "argument": Counter()}
    for fold_index, types in enumerate(FOLDS):
        (directory := work_directory / str(fold_index)).mkdir()
        training_views = [
            exclude_event_types(view, types, news_ontology) if view.ontology else view for view in views
        ]
        heads = train_all_heads(
            RunContext(load_settings("shipped", {"members": 1}), Store()), training_views, directory
        )
        row = {"types": types}
        for task, tables in zip(
            ("event", "argument"),
            score_heads(documents, load_m2e2_ontology(), heads, [trials.RAW, trials.GOLD_TRIGGERS]),
            strict=True,
        ):
            row[task] = counts = Counter()
            for score in tables["breakdown"]:
                cell = (score["protocol"], score["modality"], score["task"], score["role"])
                if cell == ("strict", "text", task, None) and score["event_type"] in types:
                    counts.update({name: score[name] for name in ("correct", "predicted", "gold")})
            totals[task].update(counts)
        yield row
    yield {
        f"{task} F1": 200 * score["correct"] / (score["predicted"] + score["gold"])
        for task, score in totals.items()
    }


def main(name):
    with tempfile.TemporaryDirectory() as work_directory:
        for row in {"phee": benchmark_phee, "unseen": benchmark_unseen_types}[name](Path(work_directory)):
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    with open_prefect_session():
        from prefect import flow

        flow(main)(*sys.argv[1:])
