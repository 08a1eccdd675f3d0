"""Parses documents from JSON Lines."""

import difflib
import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from rolecall.core.documents import Document, Problem, format_problems
from rolecall.errors import RolecallError, format_validation_error
from rolecall.ingestion.text_files import iterate_raw_lines
from rolecall.utils.files import decode_text

GIVEN_LABEL_TYPES = ("events", "mentions", "boxes")


class Record(NamedTuple):
    """The fields of a line or row. `source` is its file and its line or row number."""

    source: str
    fields: dict[str, Any]


def parse_lines(path: Path, *, may_be_empty: bool = False) -> Iterator[Record | Problem]:
    if not may_be_empty and not any(line.strip(b"\xef\xbb\xbf \t") for line in iterate_raw_lines(path)):
        raise RolecallError(f"{path.name} is empty.")
    for number, raw_line in enumerate(iterate_raw_lines(path), 1):
        source = f"{path}:{number}"
        try:
            if line := decode_text(raw_line, "The line").strip():
                if not isinstance(fields := json.loads(line), dict):
                    raise ValueError("it is no object")
                yield Record(source, fields)
        except RolecallError as error:
            yield Problem(source, str(error))
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            )
            yield Problem(source, f"The line is not a JSON document: {cause}. Write one {{...}} a line.")


def to_document(fields: dict[str, Any], source: str, directory: Path) -> Document:
    try:
        return Document.model_validate(
            fields | {"source": source, "base_directory": directory, "columns": {}, "extracted_files": {}}
        )
    except ValidationError as error:
        raise RolecallError(f"The document is not valid: {format_validation_error(error)}.") from error


def _parse_labelled_record(
    record: Record, directory: Path, texts: Mapping[str, str] | None
) -> Document | Problem:
    source, fields = record
    if texts is not None and not fields.get("text"):
        if (document_id := str(fields.get("id"))) not in texts:
            return Problem(source, f"The document {document_id!r} is not in the gold data.")
        fields["text"] = texts[document_id]
    try:
        _check_spelling(fields)
        return to_document(fields, source, directory)
    except RolecallError as error:
        return Problem(source, str(error))


def read_labelled_documents(path: Path, texts: Mapping[str, str] | None = None) -> list[Document]:
    """Return the documents of `path`. Any invalid line is an error, since partial labels bias the results.

    `texts` holds the gold texts by id, for a file of predictions, which may omit its texts or be empty.
    """
    lines = parse_lines(path, may_be_empty=texts is not None)
    items = [
        _parse_labelled_record(line, path.parent, texts) if isinstance(line, Record) else line
        for line in lines
    ]
    documents = [item for item in items if isinstance(item, Document)]
    problems = [item for item in items if isinstance(item, Problem)]
    documents_by_id: dict[str, Document] = {}
    for document in documents:
        if documents_by_id.setdefault(document.id, document) is not document and texts is None:
            problems.append(Problem(document.source, f"The id {document.id!r} is used twice."))
    if problems:
        raise RolecallError(format_problems(problems))
    return documents


def _check_spelling(fields: dict[str, Any]) -> None:
    """Reject a misspelt label key. Unknown keys are ignored, so its labels would be dropped silently."""

    def get_child_objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
        value = parent.get(key)
        return [child for child in (value if isinstance(value, list) else [value]) if isinstance(child, dict)]

    images = get_child_objects(fields, "images")
    events = get_child_objects(fields, "events")
    events += [event for image in images for event in get_child_objects(image, "event")]
    for parents, corrections in (
        ([fields], {"event": "events", "mention": "mentions", "image": "images"}),
        (images, {"events": "event", "box": "boxes", "bboxes": "boxes"}),
        (events, {"args": "arguments", "argument": "arguments", "roles": "arguments", "image": "images"}),
    ):
        for parent in parents:
            for key in (key for key, value in parent.items() if isinstance(value, list | dict)):
                close_matches = difflib.get_close_matches(key.lower(), {*corrections.values()}, 1, 0.8)
                expected_key = corrections.get(key, "".join(close_matches))
                if expected_key and expected_key not in parent:
                    raise RolecallError(f"The key {key!r} is not read. Did you mean {expected_key!r}?")


def select_given_fields(fields: dict[str, Any], given: Collection[str]) -> dict[str, Any]:
    """Return the photos and the `given` labels of `fields`. Other labels are dropped without validation."""

    def select_keys(value: Any, *names: str) -> Any:
        if isinstance(value, list):
            return [select_keys(item, *names) if isinstance(item, dict) else item for item in value]
        return {name: value.get(name) for name in names} if isinstance(value, dict) else value

    image_labels = [name for name, label in (("boxes", "boxes"), ("event", "events")) if label in given]
    selected: dict[str, Any] = select_keys(fields, *({"mentions"} & set(given)))
    selected["images"] = select_keys(fields.get("images"), "path", "caption", *image_labels)
    if "events" in given:
        selected["events"] = select_keys(fields.get("events"), "type", "start", "end")
        for image in selected["images"] if isinstance(selected["images"], list) else []:
            if isinstance(image, dict):
                image["event"] = select_keys(image["event"], "type")
    return selected
