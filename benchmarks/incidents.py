"""Prints the incident measures: CoNLL F1 on ECB+ and `facts`, MUC-4, and the time to cluster.

    python benchmarks/incidents.py [ecb] [facts] [muc4] [time] [--store STORE] [--out DIRECTORY]

`--out` keeps each extraction in a subdirectory.
"""

import argparse
import json
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq
from harness import DATA, print_heading, print_row
from synthetic_incidents import generate_batches

import rolecall
from rolecall.config.ontology import load_ontology, save_ontology
from rolecall.corpora import ecbplus, muc4, rams, wikievents
from rolecall.corpora.corpus import read_json_lines
from rolecall.evaluation.coreference import compute_conll_f1
from rolecall.incidents.clustering import IncidentClusterer

MUC4_SIDES = {
    "Attacker": "perpetrator",
    "Agent": "perpetrator",
    "Target": "target",
    "Victim": "target",
    "Instrument": "instrument",
}
EVENT_COUNTS = (20_000, 200_000)


def extract_records(records, output_directory, **options):
    """Extract from the JSON Lines `records`, and return the rows of `events`."""
    (file := output_directory.with_suffix(".jsonl")).write_text("\n".join(map(json.dumps, records)))
    rolecall.extract(file, out=output_directory, **options)
    return pq.read_table(output_directory / "events.parquet").to_pylist()


def score_clusters(records, events, *, within_articles=False):
    """Return the CoNLL F1 of `events` on the labelled events of `records`. A missing event is a singleton."""
    incident_ids = {
        (event["doc_id"], event["start"], event["end"], event["event_type"]): event["incident_id"]
        for event in events
    }
    labels = {
        (record["id"], event["start"], event["end"], event["type"]): event["incident"]
        for record in records
        for event in record["events"]
        if "incident" in event
    }
    return 100 * compute_conll_f1(
        [(within_articles and key[0], label) for key, label in labels.items()],
        [(within_articles and key[0], incident_ids.get(key, key)) for key in labels],
    )


def split_ecb_records(records):
    return {
        "training topics": [record for record in records if record["topic"] not in ecbplus.TEST_TOPICS],
        "held-out topics": [record for record in records if record["topic"] in ecbplus.TEST_TOPICS],
    }


def extract_ecb_records(records, directory, store):
    (ontology_file := directory / "ecb.yaml").unlink(missing_ok=True)
    save_ontology(ecbplus.ONTOLOGY, ontology_file)
    return extract_records(records, directory / "ecb", store=store, given="events", ontology=ontology_file)


def measure_ecb(directory, store):
    records = list(ecbplus.read_records(DATA / "ecbplus"))
    events = extract_ecb_records(records, directory, store)
    print_heading("ECB+", "documents", "CoNLL F1")
    for name, part in split_ecb_records(records).items():
        print_row(name, len(part), f"{score_clusters(part, events):.1f}")


def measure_facts(directory, store):
    records = list(read_json_lines(DATA / "facts" / "labelled.jsonl"))
    events = extract_records(records, directory / "facts", store=store, given="events")
    print_heading("facts, within articles", "CoNLL F1")
    for name, part in {"even (tuned)": records[::2], "odd (held out)": records[1::2], "all": records}.items():
        print_row(name, f"{score_clusters(part, events, within_articles=True):.1f}")


def normalize_words(text):
    return " ".join(re.findall(r"\w+", text.casefold()))


def score_muc4_participants(record, predictions):
    """Return the numbers of correct `predictions`, and of the fills of `record` that they find."""
    matches = [
        (prediction, index)
        for prediction in predictions
        for index, (side, strings) in enumerate(record["fills"])
        if prediction[0] == side
        and any(f" {prediction[1]} " in f" {normalize_words(string)} " for string in strings)
    ]
    return len({prediction for prediction, _ in matches}), len({index for _, index in matches})


def read_cased_texts():
    for reader, name in ((rams, "rams"), (wikievents, "wikievents")):
        yield from (document.text for document in reader.read_corpus(DATA / name).documents)


def measure_muc4(directory, store):
    records = list(muc4.read_records(DATA / "muc4", read_cased_texts()))
    documents = [{key: record[key] for key in ("id", "date", "text")} for record in records]
    events = {
        event["event_id"]: event
        for event in extract_records(documents, directory / "muc4", store=store)
        if event["event_type"] in ("Conflict:Attack", "Life:Die") and event["status"] == "happened"
    }
    predictions = defaultdict(set)
    for argument in pq.read_table(directory / "muc4" / "arguments.parquet").to_pylist():
        if argument["event_id"] in events and (side := MUC4_SIDES.get(argument["role"])):
            predictions[argument["doc_id"]].add((side, normalize_words(argument["name"] or argument["text"])))
    counts = [score_muc4_participants(record, predictions[record["id"]]) for record in records]
    precision = sum(correct_count for correct_count, _ in counts) / sum(map(len, predictions.values()))
    recall = sum(found_count for _, found_count in counts) / sum(len(record["fills"]) for record in records)
    days = {(record["id"], day) for record in records for day in record["days"]}
    found_days = days & {(event["doc_id"], event["event_date"]) for event in events.values()}
    print_heading("MUC-4 articles", "participant precision", "recall", "F1", "days")
    scores = (precision, recall, 2 * precision * recall / (precision + recall))
    print_row(
        len(records),
        *(f"{100 * score:.1f}" for score in scores),
        f"{len(found_days)}/{len(days)} = {len(found_days) / len(days):.0%}",
    )


def measure_clustering(event_count, *, is_one_incident):
    """Return the CPU seconds from the batches' rows to those of `incidents`, and the number of incidents."""
    clusterer, seconds = IncidentClusterer(load_ontology()), 0.0
    for tables in generate_batches(event_count, is_one_incident=is_one_incident):
        start_time = time.process_time()
        clusterer.add_batch(tables)
        seconds += time.process_time() - start_time
    start_time = time.process_time()
    clusterer.merge_reports()
    incident_count = sum(1 for _ in clusterer.iterate_rows())
    return seconds + time.process_time() - start_time, incident_count


def measure_time(_directory, _store):
    print_heading("reports", "events", "incidents", "CPU seconds", "ratio")
    for name, is_one_incident in {"varied": False, "identical": True}.items():
        results = [measure_clustering(count, is_one_incident=is_one_incident) for count in EVENT_COUNTS]
        for event_count, (seconds, incident_count) in zip(EVENT_COUNTS, results, strict=True):
            print_row(name, event_count, incident_count, f"{seconds:.1f}", f"{seconds / results[0][0]:.1f}")


MEASURES = {"ecb": measure_ecb, "facts": measure_facts, "muc4": measure_muc4, "time": measure_time}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("measures", nargs="*", choices=MEASURES)
    parser.add_argument("--store")
    parser.add_argument("--out", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        (output_directory := arguments.out or Path(temporary_directory)).mkdir(parents=True, exist_ok=True)
        for measure_name in arguments.measures or MEASURES:
            MEASURES[measure_name](output_directory, arguments.store)
