"""WikiEvents (Li, Ji and Han 2021), with the KAIROS ontology."""

from itertools import accumulate
from pathlib import Path
from typing import Any

from rolecall.config.ontology import EventType, Ontology
from rolecall.core.documents import Argument, Document, Event, Span
from rolecall.corpora.corpus import Corpus, Tokens, convert_numbered_template, parse_lines, read_json_object

MARKER = "event_role_KAIROS.json"


def read_corpus(directory: Path) -> Corpus:
    ontology = Ontology(
        events={
            type_name: EventType(
                template=convert_numbered_template(entry["template"], entry["roles"]),
                triggers=entry["keywords"],
            )
            for type_name, entry in read_json_object(directory / MARKER).items()
        }
    )
    files = sorted(directory.glob("*.jsonl"))
    documents = [
        document
        for file in files
        for document in parse_lines(file, lambda row: _build_document(row, ontology))
    ]
    return Corpus("wikievents", documents, ontology, is_exhaustive=False)


def _build_document(record: dict[str, Any], ontology: Ontology) -> Document:
    sentence_lengths = [len(words) for words, _ in record.get("sentences", [])]
    tokens = Tokens(record["tokens"], list(accumulate(sentence_lengths)))
    entities = {entity["id"]: entity for entity in record.get("entity_mentions", [])}
    events = []
    for event in record["event_mentions"]:
        argument_records = [
            {**entities.get(argument.get("entity_id"), {}), **argument} for argument in event["arguments"]
        ]
        arguments = [
            Argument(role=fields["role"], **tokens.get_span(fields["start"], fields["end"]))
            for fields in argument_records
        ]
        type_name = _resolve_event_type(
            event["event_type"], {argument.role for argument in arguments}, ontology
        )
        trigger = tokens.get_span(event["trigger"]["start"], event["trigger"]["end"])
        if type_name:
            events.append(Event(type=type_name, arguments=arguments, **trigger))
    mentions = [Span(**tokens.get_span(entity["start"], entity["end"])) for entity in entities.values()]
    return Document(id=record["doc_id"], text=tokens.text, mentions=mentions, events=events)


def _resolve_event_type(type_name: str, roles: set[str], ontology: Ontology) -> str | None:
    """Return the subtype of `type_name` that best covers `roles`. Some files omit a type's third level."""
    return min(
        (full_name for full_name in ontology.events if f"{full_name}.".startswith(f"{type_name}.")),
        key=lambda full_name: (
            len(roles - set(ontology.events[full_name].role_names)),
            "Unspecified" not in full_name,
        ),
        default=None,
    )
