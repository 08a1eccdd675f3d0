"""Reads predictions, and validates them against the gold documents that they are scored on."""

import os
from collections.abc import Container, Iterator, Mapping
from pathlib import Path, PurePosixPath

from rolecall.config.ontology import Ontology
from rolecall.core.documents import Document
from rolecall.corpora import m2e2
from rolecall.corpora.datasets import translate_format_errors
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.evaluation.labels import Labels, LabelsById, Link, Scene, get_document_labels, get_table_labels
from rolecall.ingestion.jsonl import read_labelled_documents
from rolecall.outputs.reader import OutputReader


def read_predictions(
    path: Path, gold_documents: Mapping[str, Document], ontology: Ontology, ignored_types: Container[str] = ()
) -> LabelsById:
    """Read `path`: an output directory of `extract`, a documents file, or an M2E2 directory.

    Events whose type is in `ignored_types` are dropped.
    """
    if not path.is_dir():
        documents = read_labelled_documents(
            path, texts={document_id: document.text for document_id, document in gold_documents.items()}
        )
        labels, texts = (
            get_document_labels(documents),
            [(document.id, document.text) for document in documents],
        )
    elif (path / m2e2.PUBLISHED_MARKER).is_file():
        with translate_format_errors(path, "M2E2"):
            labels, texts = get_document_labels(m2e2.M2E2(path.parent).read_published_predictions()), []
    elif (path / m2e2.MARKER).is_file():
        with translate_format_errors(path, "M2E2"):
            labels, texts = get_document_labels(m2e2.M2E2(path).read_gold_documents()), []
    else:
        labels, texts = _read_output_directory(path)
    errors = [
        f"document {document_id!r} is not in the gold data"
        for document_id in labels
        if document_id not in gold_documents
    ]
    errors += [
        f"document {document_id!r} differs in text from its gold document, so offsets can't be compared"
        for document_id, text in texts
        if text
        and document_id in gold_documents
        and text.rstrip() != gold_documents[document_id].text.rstrip()
    ]
    matched_labels = {
        document_id: _normalize_photo_paths(
            document_labels.exclude_types(ignored_types), gold_documents[document_id]
        )
        for document_id, document_labels in labels.items()
        if document_id in gold_documents
    }
    errors += [
        f"document {document_id!r}: {cause}"
        for document_id in matched_labels
        for cause in _find_label_errors(matched_labels[document_id], gold_documents[document_id], ontology)
    ]
    if errors:
        causes = format_truncated_list(cause.rstrip(".") for cause in dict.fromkeys(errors))
        raise RolecallError(f"The predictions in {path} don't match the gold data or the ontology: {causes}.")
    return matched_labels


def _read_output_directory(output_directory: Path) -> tuple[LabelsById, list[tuple[str, str]]]:
    """Return the labels in `output_directory`, and the id and text of each document."""
    reader = OutputReader(output_directory)
    reader.require_extraction()
    tables = {name: reader.read(name).to_pylist() for name in ("documents", "events", "arguments", "links")}
    try:
        return get_table_labels(tables), [(row["doc_id"], row["text"]) for row in tables["documents"]]
    except (KeyError, TypeError) as error:
        raise RolecallError(
            f"The tables in {output_directory} refer to a missing event or column: {error}."
        ) from error


def _normalize_photo_paths(labels: Labels, gold_document: Document) -> Labels:
    """Replace each photo path in `labels` with the `gold_document` path that matches it or its file name."""

    def get_file_name(path: str) -> str:
        return PurePosixPath(path.replace("\\", "/")).name

    gold_paths = {image.path for image in gold_document.images}
    normalized_scenes = {}
    for scene in labels.scenes:
        matching_paths = [
            path for path in gold_paths if os.path.normpath(path) == os.path.normpath(scene.image)
        ]
        matching_paths = matching_paths or [
            path for path in gold_paths if get_file_name(path) == get_file_name(scene.image)
        ]
        normalized_scenes[scene] = Scene(scene.type, matching_paths[0]) if len(matching_paths) == 1 else scene
    return Labels(
        labels.triggers,
        set(normalized_scenes.values()),
        labels.spans,
        {
            box._replace(event=normalized_scenes[box.event])
            for box in labels.boxes
            if isinstance(box.event, Scene)
        },
        {Link(trigger, normalized_scenes[scene]) for trigger, scene in labels.links},
    )


def _find_label_errors(labels: Labels, gold_document: Document, ontology: Ontology) -> Iterator[str]:
    spans = [
        *((trigger.start, trigger.end) for trigger in labels.triggers),
        *(argument.location for argument in labels.spans),
    ]
    for start, end in sorted(spans, key=str):
        if start is None or end is None or not 0 <= start < end <= len(gold_document.text):
            yield f"span {start}-{end} is outside its text of {len(gold_document.text)} characters"
    for image in sorted(
        {scene.image for scene in labels.scenes} - {image.path for image in gold_document.images}, key=str
    ):
        yield f"the photo {image!r} is not among its gold photos"
    type_role_pairs: set[tuple[str, str | None]] = {
        (argument.event.type, argument.role) for argument in labels.spans | labels.boxes
    }
    type_role_pairs |= {(event.type, None) for event in labels.triggers} | {
        (event.type, None) for event in labels.scenes
    }
    yield from filter(
        None,
        (
            ontology.describe_unknown_label(str(event_type), role)
            for event_type, role in sorted(type_role_pairs, key=str)
        ),
    )
