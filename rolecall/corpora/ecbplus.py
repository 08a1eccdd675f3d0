"""Reads the checked sentences of ECB+ (Cybulska and Vossen 2014), with their event coreference."""

import csv
import zipfile
from collections import defaultdict
from collections.abc import Container, Iterator
from pathlib import Path
from xml.etree import ElementTree

from rolecall.config.ontology import EventType, Ontology
from rolecall.utils.rows import Row

EVENT_TYPE = "Event"
ONTOLOGY = Ontology(
    events={
        EVENT_TYPE: EventType(
            description="Something happens.", template="[Agent] did something to [Patient] at [Place]."
        )
    }
)
# Neither weights nor settings are chosen on these topics.
TEST_TOPICS = range(3, 36, 3)
_CLOSING_TOKENS = frozenset((".", ",", ":", ";", "?", "!", ")", "'s", "n't", "%"))


def read_records(directory: Path) -> Iterator[Row]:
    """Yield a document in Rolecall's format for each file, with its `topic` and each event's `incident`."""
    sentence_numbers = defaultdict(set)
    with (directory / "ECBplus_coreference_sentences.csv").open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            sentence_numbers[row["Topic"], row["File"]].add(row["Sentence Number"])
    with zipfile.ZipFile(directory / "ECB+.zip") as archive:
        for (topic, name), numbers in sentence_numbers.items():
            root = ElementTree.fromstring(archive.read(f"ECB+/{topic}/{topic}_{name}.xml"))
            yield {"topic": int(topic), **_parse_document(root, f"{topic}_{name}", numbers)}


def _parse_document(root: ElementTree.Element, document_id: str, sentence_numbers: Container[str]) -> Row:
    text, spans, previous_number = "", {}, None
    for token in root.iter("token"):
        if (number := token.attrib["sentence"]) in sentence_numbers and (word := (token.text or "").strip()):
            if text:
                text += "\n\n" if number != previous_number else " " * (word not in _CLOSING_TOKENS)
            spans[token.attrib["t_id"]] = len(text), len(text) + len(word)
            text, previous_number = text + word, number
    incidents = {
        source.attrib["m_id"]: relation.get("note") or f"{document_id} relation {relation.get('r_id')}"
        for relation in root.iterfind("Relations/*")
        for source in relation.iter("source")
    }
    events = []
    for markable in root.iterfind("Markables/*"):
        token_ids, markable_id = [anchor.attrib["t_id"] for anchor in markable], markable.attrib["m_id"]
        offsets = [offset for token_id in token_ids for offset in spans.get(token_id, ())]
        if markable.tag.startswith(("ACTION", "NEG")) and offsets:
            incident = incidents.get(markable_id, f"{document_id} markable {markable_id}")
            events.append(
                {"type": EVENT_TYPE, "start": min(offsets), "end": max(offsets), "incident": incident}
            )
    return {"id": document_id, "text": text, "events": events}
