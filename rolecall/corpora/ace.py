"""ACE2005 (Walker et al. 2006), as the JSON lines that OneIE's or TextEE's preprocessing writes.

If the directory has splits, only the train split is read, so that the others remain held out.
"""

from pathlib import Path
from typing import Any

from rolecall.config.ontology import Ontology, split_identifier
from rolecall.core.documents import Argument, Document, Event, Span
from rolecall.corpora.corpus import Corpus, Tokens, parse_lines
from rolecall.corpora.m2e2 import load_m2e2_ontology
from rolecall.errors import RolecallError, suggest_choice

MARKER = "*.oneie.json"
TEXTEE_MARKER = "train.json"
REQUIRED_FIELDS = ("tokens", "entity_mentions", "event_mentions")
# All 33 types are listed, so that a misspelt type or another corpus in this format raises an error instead of
# being read as negative examples.
SUBTYPES = {
    "Business": "Declare-Bankruptcy End-Org Merge-Org Start-Org",
    "Conflict": "Attack Demonstrate",
    "Contact": "Meet Phone-Write",
    "Justice": "Acquit Appeal Arrest-Jail Charge-Indict Convict Execute Extradite Fine Pardon "
    "Release-Parole Sentence Sue Trial-Hearing",
    "Life": "Be-Born Die Divorce Injure Marry",
    "Movement": "Transport",
    "Personnel": "Elect End-Position Nominate Start-Position",
    "Transaction": "Transfer-Money Transfer-Ownership",
}
EVENT_TYPES = {
    split_identifier(f"{category}:{name}"): f"{category}:{name}"
    for category, names in SUBTYPES.items()
    for name in names.split()
}
# Maps (event type, role that belongs to a related type) to the role of the news ontology.
ROLE_ALIASES = {
    ("Conflict:Attack", "Agent"): "Attacker",
    ("Conflict:Attack", "Victim"): "Target",
    ("Life:Die", "Person"): "Victim",
    ("Movement:Transport", "Person"): "Artifact",
    ("Movement:Transport", "Victim"): "Artifact",
}


def read_corpus(directory: Path) -> Corpus:
    ontology = load_m2e2_ontology()
    documents = [
        document
        for file in _list_train_files(directory)
        for document in parse_lines(file, lambda row: _build_document(row, ontology))
    ]
    return Corpus("ace", documents, ontology)


def _list_train_files(directory: Path) -> list[Path]:
    files = sorted(directory.glob(MARKER))
    train_files = [file for file in files if file.name.startswith("train")] or list(
        directory.glob(TEXTEE_MARKER)
    )
    if not train_files and any(file.name.startswith(("dev", "test")) for file in files):
        raise RolecallError(
            f"{directory} contains ACE2005 splits, but the required train.oneie.json is missing."
        )
    return train_files or files


def _build_document(record: dict[str, Any], ontology: Ontology) -> Document:
    if missing_fields := [field for field in REQUIRED_FIELDS if field not in record]:
        raise ValueError(
            f"required fields of ACE2005 (OneIE or TextEE format) are missing: {', '.join(missing_fields)}. "
            "Convert other data to a .jsonl file of documents, and pass its path"
        )
    tokens = Tokens(record["tokens"])
    entity_spans = {
        entity["id"]: tokens.get_span(entity["start"], entity["end"]) for entity in record["entity_mentions"]
    }
    events = []
    for event in record["event_mentions"]:
        type_label = event["event_type"]
        if not (event_type := EVENT_TYPES.get(split_identifier(type_label))):
            raise ValueError(
                f"{type_label!r} is not an ACE2005 event type. "
                f"{suggest_choice(type_label, EVENT_TYPES.values())}"
            )
        if event_type not in ontology.events:
            continue
        arguments = []
        for argument in event["arguments"]:
            role = argument["role"].strip().capitalize()
            if (role := ROLE_ALIASES.get((event_type, role), role)) in ontology.events[event_type].role_names:
                arguments.append(Argument(role=role, **entity_spans[argument["entity_id"]]))
        trigger = tokens.get_span(event["trigger"]["start"], event["trigger"]["end"])
        events.append(Event(type=event_type, arguments=arguments, **trigger))
    mention_offsets = sorted({(span["start"], span["end"]) for span in entity_spans.values()})
    return Document(
        id=record["wnd_id" if "wnd_id" in record else "sent_id"],
        text=tokens.text,
        mentions=[Span(start=start, end=end) for start, end in mention_offsets],
        events=events,
    )
