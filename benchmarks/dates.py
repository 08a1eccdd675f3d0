"""Prints the dates measure on the model-labelled `facts` set.

    python benchmarks/dates.py [--errors]

`facts` goes through `extract --given events`, in the default store. The articles with an even index are the
development half, and the others the test half. `--errors` lists the errors in the first.
"""

import sys
from collections import Counter

import pyarrow.parquet as pq
from harness import print_heading, print_row
from participants import FACTS_FILE, SPLITS, format_share

import rolecall
from rolecall.corpora.corpus import read_json_lines

# By name, the outcomes that a measure counts, and the others in its denominator.
MEASURES = {
    "precision": (["correct"], ["coarser", "wrong"]),
    "recall": (["correct"], ["coarser", "wrong", "missing"]),
    "dates that contradict the label": (["wrong"], ["correct", "coarser"]),
    "unlabelled events with a date": (["unlabelled, dated"], ["unlabelled"]),
}


def classify_prediction(event_date, label):
    if label is None:
        return "unlabelled, dated" if event_date else "unlabelled"
    if event_date is None:
        return "missing"
    return (
        "correct" if event_date.startswith(label) else "coarser" if label.startswith(event_date) else "wrong"
    )


def count_outcomes(print_errors):
    """Return the counts by split and outcome, over the events whose labelled status is `happened`."""
    result = rolecall.extract(FACTS_FILE, given="events")
    rows = {
        (row["doc_id"], row["start"], row["end"], row["event_type"]): row
        for row in pq.read_table(result.folder / "events.parquet").to_pylist()
    }
    counts = Counter()
    for index, record in enumerate(read_json_lines(FACTS_FILE)):
        for event in record["events"]:
            if event.get("status") != "happened":
                continue
            row = rows[record["id"], event["start"], event["end"], event["type"]]
            outcome = classify_prediction(row["event_date"], event.get("date"))
            counts.update([(SPLITS[index % 2], outcome), ("all", outcome)])
            if print_errors and index % 2 == 0 and outcome not in ("correct", "unlabelled"):
                context = record["text"][max(0, event["start"] - 90) : event["end"] + 90]
                print(outcome, event.get("date"), row["event_date"], row["date_text"], repr(context))
    return counts


def print_measures(counts):
    print_heading("facts", *SPLITS)
    for name, (counted_outcomes, other_outcomes) in MEASURES.items():
        shares = [
            format_share(
                sum(counts[split, outcome] for outcome in counted_outcomes),
                sum(counts[split, outcome] for outcome in counted_outcomes + other_outcomes),
            )
            for split in SPLITS
        ]
        print_row(name, *shares)


if __name__ == "__main__":
    print_measures(count_outcomes("--errors" in sys.argv))
