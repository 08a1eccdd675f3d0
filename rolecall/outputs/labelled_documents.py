"""An extraction as labelled documents, to correct and then train on."""

import os
from collections.abc import Iterator
from pathlib import Path

from rolecall.outputs.reader import OutputReader
from rolecall.utils.rows import Row


def get_relative_path(directory: Path, file: Path) -> str:
    """Return `file` relative to `directory`. Symlinks are resolved, since `..` applies to their targets."""
    return Path(os.path.relpath(file.resolve(), directory.resolve())).as_posix()


def build_labelled_documents(
    reader: OutputReader, photos: dict[str, list[Row]], base_directory: Path
) -> Iterator[Row]:
    """Yield each document, with photo paths relative to `base_directory`.

    Each span includes its `text` for human reviewers. The document parser ignores that key.
    """
    events, arguments = reader.read_grouped("events", "doc_id"), reader.read_grouped("arguments", "event_id")
    links = reader.read_grouped("links", "text_event_id")
    # Only given boxes are exported. `train` recomputes detected ones, since it needs the detector's scores.
    given_boxes = (
        reader.read_grouped("candidates", "event_id") if "boxes" in reader.record.get("given", ()) else {}
    )
    for document in reader.read("documents", ["doc_id", "title", "date", "text"]).to_pylist():
        document_id = document.pop("doc_id")
        images = {
            photo["image"]: _drop_empty_fields(
                path=get_relative_path(base_directory, photo["file"]), caption=photo.get("caption")
            )
            for photo in photos.get(document_id, [])
        }
        paths_by_event, text_events = {}, []
        for event in events[document_id]:
            if image := images.get(event["image"]):
                paths_by_event[event["event_id"]] = image["path"]
                boxes = [
                    _drop_empty_fields(box=candidate["box"], label=candidate["label"])
                    for candidate in given_boxes.get(event["event_id"], [])
                ]
                roles = [
                    _select_columns(argument, "role", "box") for argument in arguments[event["event_id"]]
                ]
                image |= _drop_empty_fields(
                    boxes=boxes, event={"type": event["event_type"], "arguments": roles}
                )
        for event in (event for event in events[document_id] if event["modality"] == "text"):
            roles = [
                _select_columns(argument, "role", "text", "start", "end")
                for argument in arguments[event["event_id"]]
            ]
            linked_paths = [
                paths_by_event[link["image_event_id"]]
                for link in links[event["event_id"]]
                if link["image_event_id"] in paths_by_event
            ]
            span = _select_columns(event, "text", "start", "end")
            text_events.append(
                {
                    "type": event["event_type"],
                    **span,
                    "arguments": roles,
                    **_drop_empty_fields(images=linked_paths),
                }
            )
        yield {
            "id": document_id,
            "checked": False,
            **_drop_empty_fields(**document),
            "events": text_events,
            **_drop_empty_fields(images=list(images.values())),
        }


def _select_columns(row: Row, *columns: str) -> Row:
    return {column: row[column] for column in columns}


def _drop_empty_fields(**fields: object) -> Row:
    return {name: value for name, value in fields.items() if value}
