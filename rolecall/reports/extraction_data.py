"""Builds the JSON data that the report's script reads.

Texts are split at their marks here, because JavaScript counts offsets in UTF-16 code units.
"""

from collections.abc import Container, Mapping, Sequence
from pathlib import PurePath

from rolecall.config.ontology import split_identifier
from rolecall.core.sentences import Window, find_sentence_index, split_sentences
from rolecall.outputs.event_summaries import summarize_event
from rolecall.outputs.participants import get_argument_label, group_participants
from rolecall.outputs.status_counts import UNCOUNTED_STATUS_LABELS, is_counted
from rolecall.outputs.tables import Tables
from rolecall.reports.incident_data import build_incident, load_country_outlines
from rolecall.reports.rendering import Mark, format_relative_box, split_segments
from rolecall.utils.rows import Row, group_rows

PLACE_WORDS = frozenset({"place", "location", "origin", "destination"})


def build_page_data(tables: Tables, templates: Mapping[str, str], thumbnail_keys: Container[str]) -> Row:
    """Return the page's data, in which incidents, documents, events and photos are referred to by index.

    `tables` holds the rows of `incidents`, `documents`, `events`, `arguments`, `links` and `photos`.
    """
    events_by_document = group_rows(tables["events"], "doc_id")
    photos_by_document = group_rows(tables["photos"], "doc_id")
    arguments_by_event = group_rows(tables["arguments"], "event_id")
    incidents = [build_incident(row) for row in tables["incidents"]]
    incident_indices = {incident["id"]: index for index, incident in enumerate(incidents)}
    documents: list[Row] = []
    events: list[Row] = []
    event_indices: dict[str, int] = {}
    for document in tables["documents"]:
        doc_id, text = document["doc_id"], document["text"]
        photos = {photo["image"]: photo for photo in photos_by_document[doc_id]}
        photo_indices = {path: index for index, path in enumerate(photos)}
        sentences: list[Window] = []
        document_marks: list[Mark] = []
        for row in events_by_document[doc_id]:
            event_indices[row["event_id"]] = len(events)
            arguments = arguments_by_event[row["event_id"]]
            event = {"document": len(documents), "type": row["event_type"], "modality": row["modality"]}
            summary = summarize_event(row, group_participants(arguments), templates[row["event_type"]])
            event |= {
                "score": row["score"],
                "status": row["status"],
                "summary": summary.parts,
                "partners": [],
                "incident": incident_indices.get(row["incident_id"]),
            }
            event["arguments"] = [_build_argument(argument, photos) for argument in arguments]
            if row["modality"] == "text":
                sentences = sentences or split_sentences(text)
                marks = _build_marks(row, arguments, len(events))
                event["sentence"] = _build_segments(text, *_find_sentence_range(sentences, marks), marks)
                document_marks += marks
            else:
                event["photo"] = photo_indices[row["image"]]
            events.append(event)
        documents.append(
            {
                "id": doc_id,
                "title": document["title"],
                "date": document["date"],
                "source": PurePath(document["source"]).name,
                "text": _build_segments(text, 0, len(text), document_marks),
                "photos": [_build_photo(photo, thumbnail_keys) for photo in photos.values()],
            }
        )
    for link in tables["links"]:
        text_index, image_index = event_indices[link["text_event_id"]], event_indices[link["image_event_id"]]
        events[text_index]["partners"].append(image_index)
        events[image_index]["partners"].append(text_index)
    roles = {argument["role"] for argument in tables["arguments"]}
    return {
        "incidents": incidents,
        "countryOutlines": load_country_outlines(incidents),
        "documents": documents,
        "events": events,
        "names": sorted({argument["name"] for argument in tables["arguments"] if argument["name"]}),
        "uncountedStatuses": list(UNCOUNTED_STATUS_LABELS),
        "placeRoles": sorted(
            role for role in roles if PLACE_WORDS.intersection(split_identifier(role).split())
        ),
    }


def _build_argument(row: Row, photos: Mapping[str, Row]) -> Row:
    argument = {"role": row["role"], "score": row["score"], "label": get_argument_label(row)}
    if (mention := row["phrase"] or row["text"]) not in (None, argument["label"]):
        argument["mention"] = mention
    if row["description"]:
        argument["description"] = row["description"]
    if row["box"] and (photo := photos[row["image"]]).get("width"):
        argument["box"] = format_relative_box(row["box"], photo["width"], photo["height"])
    return argument


def _build_marks(event: Row, arguments: Sequence[Row], event_index: int) -> list[Mark]:
    """Return the mark of the trigger of `event`, then those of its `arguments`."""
    style, label = "trigger", event["event_type"].rpartition(":")[2]
    if not is_counted(event["status"]):
        style, label = "trigger uncounted", f"{label} ({event['status']})"
    return [
        Mark(event["start"], event["end"], style, label, event_index),
        *(Mark(row["start"], row["end"], "argument", row["role"], event_index) for row in arguments),
    ]


def _find_sentence_range(sentences: Sequence[Window], marks: Sequence[Mark]) -> tuple[int, int]:
    """Return the offsets of the sentence of the first of `marks`, extended to include the other marks."""
    sentence = sentences[find_sentence_index(sentences, marks[0].start)]
    spans = [(sentence.start, sentence.end), *(mark[:2] for mark in marks)]
    return min(start for start, _ in spans), max(end for _, end in spans)


def _build_segments(text: str, start: int, end: int, marks: Sequence[Mark]) -> list[object]:
    """Return each segment as a string, or as its text, its style and the marks that end with it."""
    return [
        (segment.text, segment.style, [(mark.event, mark.label) for mark in segment.ending])
        if segment.style
        else segment.text
        for segment in split_segments(text, start, end, marks)
    ]


def _build_photo(row: Row, thumbnail_keys: Container[str]) -> Row:
    photo: Row = {"name": PurePath(row["image"]).name, "caption": row["caption"]}
    if row["key"] and row.get("width"):
        photo |= {"width": row["width"], "height": row["height"]}
        photo["key"] = row["key"] if row["key"] in thumbnail_keys else None
    return photo
