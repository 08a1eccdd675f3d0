"""RAMS (Ebner et al. 2020), with the AIDA ontology. Its span ends are inclusive."""

import csv
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

from rolecall.config.ontology import EventType, Ontology
from rolecall.core.documents import Argument, Document, Event
from rolecall.corpora.corpus import (
    Corpus,
    Tokens,
    convert_numbered_template,
    find_common_triggers,
    parse_lines,
)
from rolecall.utils.files import read_text

MARKER = "aida_ontology_cleaned.csv"


def read_corpus(directory: Path) -> Corpus:
    documents = [
        document
        for file in sorted(directory.glob("*.jsonlines"))
        for document in parse_lines(file, _build_document)
    ]
    triggers = find_common_triggers(documents)
    event_types = {
        type_name: EventType(
            template=convert_numbered_template(template, list(map(_parse_role, roles))),
            triggers=triggers[type_name],
        )
        for type_name, template, *roles in csv.reader(read_text(directory / MARKER).splitlines())
        if type_name in triggers
    }
    for document in documents:
        document.events = [event for event in document.events if event.type in event_types]
    return Corpus(
        "rams", documents, Ontology(events=event_types), labels_other_words=False, is_exhaustive=False
    )


def _parse_role(label: str) -> str:
    return re.sub(r"evt\d+arg\d+", "", label).strip()


def _build_document(record: dict[str, Any]) -> Document:
    sentences = record["sentences"]
    tokens = Tokens([word for words in sentences for word in words], list(accumulate(map(len, sentences))))
    trigger_first, trigger_last, ((type_name, _),) = record["evt_triggers"][0]
    arguments = [
        Argument(role=_parse_role(label), **tokens.get_span(start, end + 1))
        for _, (start, end), label in record["gold_evt_links"]
    ]
    event = Event(
        type=type_name.replace("n/a", "unspecified"),
        arguments=arguments,
        **tokens.get_span(trigger_first, trigger_last + 1),
    )
    return Document(id=record["doc_key"], text=tokens.text, events=[event])
