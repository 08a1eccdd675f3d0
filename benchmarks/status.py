"""Rebuild or measure the status head: `python benchmarks/status.py [train] [measure] [arrests] [cost]`."""

import argparse
import shutil
import tempfile
import time
import zlib
from itertools import chain
from pathlib import Path

import pandas
from harness import DATA, load_news_sentences, print_heading, print_row

import rolecall
from rolecall.cache.features import read_vectors
from rolecall.cache.store import Store
from rolecall.config.settings import Settings
from rolecall.core.words import Passage
from rolecall.corpora import rams, wikievents
from rolecall.corpora.corpus import read_json_lines
from rolecall.corpora.it_happened import POSITIVE_STATUSES, read_it_happened
from rolecall.corpora.status_labels import (
    StatusLabel,
    read_status_markup,
    read_status_offsets,
    split_labelled_text,
)
from rolecall.models.hub import resolve_local_model
from rolecall.models.status_head import StatusHead, predict_status
from rolecall.models.weights import dump_head, load_head
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_stage
from rolecall.tasks.classify_status import STATUS_WEIGHTS_PATH, ClassifyStatus
from rolecall.tasks.encode_builtin_text import create_annotator_encoding_stage
from rolecall.training.status import StatusExample, train_status_head

REPOSITORY_DIRECTORY = Path(__file__).resolve().parents[1]
LABEL_DIRECTORY = REPOSITORY_DIRECTORY / "data/model-written-status"
MINIMAL_PAIRS_PATH = REPOSITORY_DIRECTORY / "tests/data/status_minimal_pairs.txt"
TRIGGER_THRESHOLDS = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
COST_SENTENCE_COUNT = 1000
MEMBER_COUNT = 3
EPOCH_COUNT = 6
# One group of sentences in this many is held out for validation.
VALIDATION_INTERVAL = 8
# It Happened has no document ids. Consecutive sentences are grouped, so that few documents span the split.
IT_HAPPENED_GROUP_SIZE = 50


def split_groups(groups):
    """Split a mapping from group name to sentences into training and validation sentences."""
    training, validation = [], []
    for name, sentences in groups.items():
        (training if zlib.crc32(name.encode()) % VALIDATION_INTERVAL else validation).extend(sentences)
    return training, validation


def read_splits():
    """Return the training and validation sentences of each source."""
    it_happened = read_it_happened(DATA / "it-happened/train.jsonl")
    groups_by_source = {
        "It Happened": {
            str(start): it_happened[start : start + IT_HAPPENED_GROUP_SIZE]
            for start in range(0, len(it_happened), IT_HAPPENED_GROUP_SIZE)
        },
        "model-written": {
            sentence.text: [sentence]
            for path in sorted(LABEL_DIRECTORY.glob("*.txt"))
            for sentence in read_status_markup(path)
        },
    }
    for name, reader in (("wikievents", wikievents), ("rams", rams)):
        documents = reader.read_corpus(DATA / name).documents
        groups_by_source[name] = read_status_offsets(LABEL_DIRECTORY / f"{name}.csv", documents)
    return {source: split_groups(groups) for source, groups in groups_by_source.items()}


def read_facts():
    """Return the labelled sentences of each article."""
    return [
        split_labelled_text(
            article["text"],
            [
                StatusLabel(event["start"], event["end"], (event["status"],))
                for event in article["events"]
                if "status" in event
            ],
        )
        for article in read_json_lines(DATA / "facts/labelled.jsonl")
    ]


def convert_case(sentences, convert):
    return [sentence._replace(text=convert(sentence.text)) for sentence in sentences]


def encode_sentences(sentences, store_directory):
    """Return an example for each sentence. Vectors that the store lacks are computed and added."""
    context = RunContext(Settings(), Store(str(store_directory)))
    passages = [Passage(sentence.text) for sentence in sentences]
    features = run_stage(context, create_annotator_encoding_stage(context.settings), passages)
    vectors = read_vectors(features, (passage.key for passage in passages))
    return [
        StatusExample(
            vectors[passage.key],
            passage.pieces,
            [passage.get_word_range(label.start, label.end) for label in sentence.labels],
            [label.statuses for label in sentence.labels],
        )
        for sentence, passage in zip(sentences, passages, strict=True)
    ]


def select_training_sentences(splits):
    """Add lower-case copies, which also cover upper case: `Passage` lowers a sentence in capitals."""
    sentences = [sentence for training, _ in splits.values() for sentence in training]
    return sentences + convert_case(splits["model-written"][0] + splits["wikievents"][0], str.lower)


def train_weights(store_directory):
    examples = encode_sentences(select_training_sentences(read_splits()), store_directory)
    head = train_status_head(examples, member_count=MEMBER_COUNT, epoch_count=EPOCH_COUNT)
    arguments = {"feature_count": examples[0].vectors.shape[1], "member_count": MEMBER_COUNT}
    STATUS_WEIGHTS_PATH.write_bytes(dump_head(head.state_dict(), arguments))


def format_binary_scores(pairs):
    """Return precision, recall and F1 in percent, from pairs of predicted and expected booleans."""
    true_count = sum(is_predicted and is_expected for is_predicted, is_expected in pairs)
    predicted_count, expected_count = map(sum, zip(*pairs, strict=True))
    ratios = (
        true_count / max(predicted_count, 1),
        true_count / expected_count,
        2 * true_count / (predicted_count + expected_count),
    )
    return [f"{100 * ratio:.1f}" for ratio in ratios]


def format_scores(head, examples):
    """Return the table cells of one data set. A partial label accepts `general` as having happened."""
    pairs, correct_count = [], 0
    for example in examples:
        for trigger, allowed in zip(example.triggers, example.statuses, strict=True):
            status = predict_status(head, example.vectors, example.words, trigger)
            happened_statuses = POSITIVE_STATUSES if len(allowed) > 1 else ("happened",)
            pairs.append((status not in happened_statuses, "happened" not in allowed))
            correct_count += status in allowed
    expected_count = sum(is_expected for _, is_expected in pairs)
    accuracy = f"{100 * correct_count / len(pairs):.1f}"
    return [len(pairs), expected_count, *format_binary_scores(pairs), accuracy]


def print_measures(store_directory):
    head = load_head(StatusHead, resolve_local_model(STATUS_WEIGHTS_PATH))
    articles = read_facts()
    data_sets = {f"{source}, validation": validation for source, (_, validation) in read_splits().items()}
    data_sets["It Happened `dev`"] = read_it_happened(DATA / "it-happened/dev.jsonl")
    data_sets["`facts`, tuning half"] = list(chain(*articles[::2]))
    data_sets["`facts`, held-out half"] = list(chain(*articles[1::2]))
    for name, sentences in (
        ("`facts`", list(chain(*articles))),
        ("minimal pairs", read_status_markup(MINIMAL_PAIRS_PATH)),
    ):
        data_sets[name] = sentences
        data_sets[f"{name}, lower case"] = convert_case(sentences, str.lower)
        data_sets[f"{name}, upper case"] = convert_case(sentences, str.upper)
    print_heading("data", "triggers", "not happened", "precision", "recall", "F1", "accuracy")
    for name, sentences in data_sets.items():
        print_row(name, *format_scores(head, encode_sentences(sentences, store_directory)))


def print_arrests(store_directory):
    """Score `rolecall.extract` on IndiaPoliceEvents, with each sentence as a document."""
    records = list(read_json_lines(DATA / "india-police/sents.jsonl"))
    result = rolecall.extract(
        pandas.DataFrame(
            {"id": str(index), "text": record["sent_text"]} for index, record in enumerate(records)
        ),
        store=store_directory,
        settings={"trigger_threshold": min(TRIGGER_THRESHOLDS)},
        any_language=True,
    )
    arrests = result.events[result.events.event_type == "Justice:Arrest-Jail"]
    article_ids = sorted({record["doc_id"] for record in records})
    parts = {"tuning half": article_ids[::2], "held-out half": article_ids[1::2], "all": article_ids}
    default_threshold = Settings().trigger_threshold
    print_heading("arrests", "`trigger_threshold`", "precision", "recall", "F1", "F1 without status")
    for part_name, part_article_ids in parts.items():
        selected_ids = set(part_article_ids)
        labels = {
            str(index): "ARREST" in record["sent_labels"]
            for index, record in enumerate(records)
            if record["doc_id"] in selected_ids
        }
        for threshold in sorted({*TRIGGER_THRESHOLDS, default_threshold}):
            events = arrests[arrests.score >= threshold]
            scores, unfiltered_scores = (
                format_binary_scores([(doc_id in doc_ids, label) for doc_id, label in labels.items()])
                for doc_ids in (set(events.doc_id[events.status == "happened"]), set(events.doc_id))
            )
            threshold_cell = f"{threshold}, the default" if threshold == default_threshold else threshold
            print_row(part_name, threshold_cell, *scores, unfiltered_scores[-1])


def print_cost(_store_directory):
    """Print the stage's share of this process's CPU time in a run from an empty store."""
    texts = load_news_sentences()[:COST_SENTENCE_COUNT]
    with tempfile.TemporaryDirectory() as empty_store_directory:

        def measure_cpu_seconds():
            start_time = time.process_time()
            rolecall.extract(texts=texts, store=empty_store_directory)
            return time.process_time() - start_time

        cold_seconds, cached_seconds = measure_cpu_seconds(), measure_cpu_seconds()
        shutil.rmtree(Path(empty_store_directory, ClassifyStatus.name))
        status_seconds = measure_cpu_seconds() - cached_seconds
    print_heading("sentences", "cold run, CPU seconds", "`classify_status`", "share")
    share = f"{status_seconds / cold_seconds:.1%}"
    print_row(len(texts), f"{cold_seconds:.1f}", f"{status_seconds:.2f}", share)


def main():
    commands = {
        "train": train_weights,
        "measure": print_measures,
        "arrests": print_arrests,
        "cost": print_cost,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="+", choices=commands)
    parser.add_argument("--store", type=Path, help="keeps the word vectors between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in arguments.commands:
            commands[name](arguments.store or Path(temporary_directory))


if __name__ == "__main__":
    main()
