"""Prints the counts and names measures on the model-labelled `facts` set, and names on held-out GUM.

    python benchmarks/participants.py [--errors]

`facts` goes through `extract --given events`, in the default store. A hash of its id puts each article in
the development or the test half. `--errors` lists the errors in the first.
"""

import hashlib
import re
import sys
from collections import Counter, defaultdict

import pyarrow.parquet as pq
from harness import DATA, print_heading, print_row

import rolecall
from rolecall.core.syntax_labels import NAME_TAGS
from rolecall.corpora.corpus import read_json_lines
from rolecall.corpora.treebank import read_gum
from rolecall.extraction.participants.coreference import resolve_names
from rolecall.extraction.participants.lexicon import PERSON_PRONOUNS
from rolecall.extraction.participants.parsed_document import ParsedDocument
from rolecall.extraction.participants.weights import resolve_participant_weights
from rolecall.models.coreference_head import CoreferenceHead
from rolecall.models.syntax_head import SyntaxHead
from rolecall.models.weights import load_head
from rolecall.training.coreference import get_cluster_ids
from rolecall.training.participants import HOLDOUT_INTERVAL, encode_documents
from rolecall.training.syntax import list_lowercase_copies

FACTS_FILE = DATA / "facts" / "labelled.jsonl"
COUNTED_ROLES = ("Victim", "Person")
SPLITS = ("development", "test", "all")


def get_split(document_id):
    return SPLITS[hashlib.sha256(document_id.encode()).digest()[0] % 2]


def extract_arguments():
    """Return the rows of `arguments` by their event's document id, start, end and type."""
    result = rolecall.extract(FACTS_FILE, given="events")
    event_keys = {
        event.event_id: (event.doc_id, event.start, event.end, event.event_type)
        for event in result.events.itertuples()
    }
    arguments = defaultdict(list)
    for argument in pq.read_table(result.folder / "arguments.parquet").to_pylist():
        arguments[event_keys[argument["event_id"]]].append(argument)
    return arguments


def is_same_name(name, label):
    return name is not None and (name.casefold() in label.casefold() or label.casefold() in name.casefold())


def format_share(correct_count, total_count):
    return f"{correct_count:d}/{total_count:d} = {correct_count / max(total_count, 1):.0%}"


def score_event(text, event, arguments):
    """Yield (measure, is_correct, label, relevant arguments) for `event` and its predicted `arguments`."""
    if "count" in event:
        counted = [argument for argument in arguments if argument["role"] in COUNTED_ROLES]
        counts = [argument["count"] for argument in counted if argument["count"] is not None]
        yield "counts", bool(counts) and event["count"] in (*counts, sum(counts)), event["count"], counted
    for label in event["arguments"]:
        overlapping = [
            argument
            for argument in arguments
            if argument["start"] < label["end"] and label["start"] < argument["end"]
        ]
        if not overlapping:
            continue
        name = next((argument["name"] for argument in overlapping if argument["name"]), None)
        is_correct = "name" in label and is_same_name(name, label["name"])
        if "name" in label:
            yield "names", is_correct, label["name"], overlapping
        # Only pronouns and common nouns are labelled. For them, a missing label means that there is no name.
        last_word = text[label["start"] : label["end"]].split()[-1]
        if name and ("name" in label or last_word.islower() or last_word.lower() in PERSON_PRONOUNS):
            yield "name precision", is_correct, label.get("name"), overlapping


def print_facts_measures(print_errors):
    arguments = extract_arguments()
    results = defaultdict(list)
    for record in read_json_lines(FACTS_FILE):
        split, text = get_split(record["id"]), record["text"]
        for event in record["events"]:
            event_arguments = arguments[record["id"], event["start"], event["end"], event["type"]]
            for measure, is_correct, label, rows in score_event(text, event, event_arguments):
                results[measure, split].append(is_correct)
                results[measure, "all"].append(is_correct)
                if print_errors and split == "development" and not is_correct:
                    predicted = [(row["phrase"], row["name"], row["count"]) for row in rows]
                    print(
                        measure, label, predicted, repr(text[max(0, event["start"] - 90) : event["end"] + 90])
                    )
    print_heading("facts", *SPLITS)
    for measure in ("counts", "names", "name precision"):
        print_row(
            measure,
            *(format_share(sum(results[measure, split]), len(results[measure, split])) for split in SPLITS),
        )


def count_resolved_names(document, parsed, names):
    """Count the names of the singular pronouns and common nouns, against the names in their GUM clusters."""
    mentions = list(zip(parsed.mentions, names, get_cluster_ids(document, parsed), strict=True))
    cluster_names, counts = defaultdict(set), defaultdict(Counter)
    for mention, _, cluster_id in mentions:
        if mention.name:
            cluster_names[cluster_id].add(mention.name.text)
    for mention, name, cluster_id in mentions:
        # GUM gives titles and other modifiers no cluster, and an interview's "I" is no news.
        is_labelled = mention.offset in document.clusters and mention.word not in ("i", "me", "my")
        if is_labelled and not mention.name and not mention.is_plural:
            labels = cluster_names[cluster_id]
            is_correct = name is not None and any(is_same_name(name.text, label) for label in labels)
            counts[f"{mention.entity_type} {'pronoun' if mention.is_pronoun else 'noun'}"].update(
                correct=is_correct, predicted=name is not None, expected=bool(labels)
            )
    return counts


def count_name_ranges(document, parsed):
    """Count the proper names whose first and last word are those of a name in GUM's labels."""
    expected_ranges = {
        (index, *match.span())
        for index, labels in enumerate(document.syntax_labels)
        for match in re.finditer("bi*", "".join(NAME_TAGS[tag][0] for tag in labels.name_tags))
    }
    predicted_ranges = {
        (mention.sentence_index, mention.indices.start, mention.indices.stop)
        for mention in parsed.mentions
        if mention.name
    }
    return Counter(
        correct=len(expected_ranges & predicted_ranges),
        predicted=len(predicted_ranges),
        expected=len(expected_ranges),
    )


def print_gum_measures():
    held_out = list(read_gum(DATA / "gum"))[::HOLDOUT_INTERVAL]
    weights = resolve_participant_weights()
    syntax_head, coreference_head = (
        load_head(SyntaxHead, weights.syntax),
        load_head(CoreferenceHead, weights.coreference),
    )
    for letter_case, documents in (("mixed", held_out), ("single", list_lowercase_copies(held_out))):
        features, counts = encode_documents(documents), defaultdict(Counter)
        for document in documents:
            parsed = ParsedDocument(syntax_head, document.sentences, features)
            counts["proper name, exact extent"] += count_name_ranges(document, parsed)
            for category, count in count_resolved_names(
                document, parsed, resolve_names(coreference_head, parsed)
            ).items():
                counts[category] += count
        print_heading(f"GUM, {letter_case} case", "precision", "recall")
        for category, count in sorted(counts.items()):
            print_row(
                category, *(format_share(count["correct"], count[key]) for key in ("predicted", "expected"))
            )


if __name__ == "__main__":
    print_facts_measures("--errors" in sys.argv)
    print_gum_measures()
