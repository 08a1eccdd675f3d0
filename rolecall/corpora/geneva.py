"""GENEVA (Parekh et al. 2023): FrameNet sentences with whole-phrase arguments."""

from pathlib import Path
from typing import Any

from rolecall.config.ontology import EventType, Ontology
from rolecall.core.documents import Argument, Document, Event
from rolecall.corpora.corpus import (
    Corpus,
    Tokens,
    find_common_triggers,
    get_first_sentence,
    group_events_by_type,
    infer_template,
    parse_lines,
    read_json_object,
)
from rolecall.errors import suggest_choice

MARKER = "event_ontology.json"
# This document's text is also in ACE2005, which is licensed.
LICENSED_DOCUMENT = "205_23726"


def read_corpus(directory: Path) -> Corpus:
    frames = read_json_object(directory / MARKER)
    documents_by_id: dict[str, Document] = {}
    # A sentence may occur in several files. The `time_place` file has more roles, so it is read last.
    for file in sorted(directory.glob("*.json"), key=lambda file: ("time_place" in file.name, file.name)):
        if file.name != MARKER:
            documents_by_id.update(
                (document.id, document)
                for document in parse_lines(file, lambda row: _build_document(row, frames))
                if document
            )
    documents = list(documents_by_id.values())
    return Corpus("geneva", documents, _build_ontology(frames, documents), is_exhaustive=False)


def _build_document(record: dict[str, Any], frames: dict[str, Any]) -> Document | None:
    if record["doc_id"] == LICENSED_DOCUMENT:
        return None
    tokens = Tokens(record["tokens"])
    entity_spans = {
        entity["id"]: tokens.get_span(entity["start"], entity["end"]) for entity in record["entity_mentions"]
    }
    events = [
        Event(
            type=event["event_type"],
            arguments=[
                Argument(role=argument["role"], **entity_spans[argument["entity_id"]])
                for argument in event["arguments"]
            ],
            **tokens.get_span(event["trigger"]["start"], event["trigger"]["end"]),
        )
        for event in record["event_mentions"]
    ]
    for event_type in (event.type for event in events if event.type not in frames):
        raise ValueError(
            f"the event type {event_type!r} is not in {MARKER}. {suggest_choice(event_type, frames)}"
        )
    return Document(id=record["wnd_id"], text=tokens.text, events=events)


def _build_ontology(frames: dict[str, Any], documents: list[Document]) -> Ontology:
    triggers, event_types = find_common_triggers(documents), {}
    for frame_name, events in group_events_by_type(documents).items():
        template, roles = infer_template(events, triggers[frame_name][0])
        role_definitions = frames[frame_name]["arguments"]
        event_types[frame_name] = EventType(
            description=get_first_sentence(frames[frame_name]["description"]),
            roles={
                role: get_first_sentence(role_definitions[role]["arg_desc"])
                for role in roles
                if role in role_definitions
            },
            template=template,
            triggers=triggers[frame_name],
        )
    return Ontology(events=event_types)
