"""The columns of the output tables of `extract`, and their rows for a batch of predictions."""

from collections import defaultdict
from collections.abc import Container, Sequence

import pyarrow as pa
import pyarrow.parquet as pq

from rolecall.config.settings import Settings
from rolecall.core.collection import Article
from rolecall.core.documents import Document
from rolecall.core.events import PhotoEvent, Predictions, TextEvent
from rolecall.outputs.writer import FORMAT
from rolecall.utils.rows import Row

_FLOAT_COLUMNS = "score precision recall f1 other_f1 difference accuracy low high seconds saved_seconds"
# Any other column has the type string.
_TYPES = {
    **dict.fromkeys(
        [
            "start",
            "end",
            "trigger_start",
            "trigger_end",
            "correct",
            "predicted",
            "gold",
            "seed",
            "problems",
            "width",
            "height",
        ],
        pa.int64(),
    ),
    **dict.fromkeys(_FLOAT_COLUMNS.split(), pa.float64()),
    **{f"{name}_{end}": pa.float64() for name in ("precision", "recall", "f1") for end in ("low", "high")},
    "box": pa.list_(pa.float64()),
    "cached": pa.bool_(),
}
COLUMNS = {
    "documents": "doc_id source text title date",
    "events": "doc_id event_id modality event_type score start end text image description",
    "arguments": "doc_id event_id role score start end text image box method description",
    "links": "doc_id text_event_id image_event_id score",
    "problems": "source reason",
    "candidates": "doc_id event_id role score start end text image box label description",
    "images": "doc_id image file width height caption",
}
# The table `thumbnails`, from which the report takes its photos.
THUMBNAIL_FIELDS = [
    *(pa.field(name, pa.string()) for name in ("doc_id", "image", "caption", "key")),
    pa.field("thumbnail", pa.binary()),
]
Tables = dict[str, list[Row]]


def build_fields(columns: str, added_columns: Sequence[pa.Field] = ()) -> list[pa.Field]:
    """Return the typed fields for the space-separated names in `columns`, then `added_columns`."""
    return [*(pa.field(name, _TYPES.get(name, pa.string())) for name in columns.split()), *added_columns]


def build_schema(fields: Sequence[pa.Field]) -> pa.Schema:
    return pa.schema(fields, {"rolecall.format": str(FORMAT)})


def to_parquet(rows: Sequence[Row], columns: str) -> bytes:
    """Return `rows` as a Parquet file with the space-separated `columns`."""
    table = pa.Table.from_pylist(rows, build_schema(build_fields(columns)))
    pq.write_table(table, buffer := pa.BufferOutputStream())
    return bytes(buffer.getvalue())


def _get_passthrough_columns(document: Document, reserved_names: Container[str]) -> Row:
    """Return the input's other columns. A name whose lower case is in `reserved_names` gets a prefix."""
    columns = {}
    for original_name, cell in document.columns.items():
        name = original_name
        while name.lower() in reserved_names or (name != original_name and name in document.columns):
            name = f"input_{name}"
        columns[name] = cell
    return columns


def compute_event_id(event: TextEvent | PhotoEvent) -> str:
    """Return an id from the event's document, position and type, so that other events don't affect it."""
    position = f"{event.start}-{event.end}" if isinstance(event, TextEvent) else event.image.path
    return f"{event.article.document.id}#{position}#{event.type}"


def build_tables(
    articles: Sequence[Article],
    predictions: Predictions,
    settings: Settings,
    added_document_columns: Sequence[str] = (),
) -> Tables:
    """Return the rows of each table. `added_document_columns` are the annotators' columns in `documents`."""
    tables: Tables = {name: [] for name in COLUMNS}
    reserved_names = {*COLUMNS["documents"].split(), *map(str.lower, added_document_columns)}
    all_events: list[TextEvent | PhotoEvent] = [*predictions.text_events, *predictions.photo_events]
    events_by_document = defaultdict(list)
    for event in all_events:
        events_by_document[event.article.document.id].append(event)
    for article in articles:
        document = article.document
        tables["documents"].append(
            {"doc_id": document.id, "source": document.source}
            | document.model_dump(include={"text", "title", "date"})
            | _get_passthrough_columns(document, reserved_names)
            | article.annotations
        )
        tables["images"] += _build_image_rows(article)
        for event in events_by_document[document.id]:
            ids = {"doc_id": document.id, "event_id": compute_event_id(event)}
            row, candidates = (
                _build_text_rows(event) if isinstance(event, TextEvent) else _build_photo_rows(event)
            )
            tables["events"].append(
                {**ids, "event_type": event.type, "score": event.score, **row, **event.annotations}
            )
            tables["candidates"] += [ids | candidate for candidate in candidates]
    tables["arguments"] = filter_arguments(
        tables["candidates"], settings.role_threshold, settings.box_threshold
    )
    tables["links"] = [
        {
            "doc_id": text_event.article.document.id,
            "text_event_id": compute_event_id(text_event),
            "image_event_id": compute_event_id(image_event),
            "score": score,
        }
        for text_event, image_event, score in predictions.links
        if score >= settings.link_threshold
    ]
    tables["problems"] = [problem._asdict() for problem in predictions.problems]
    return tables


def filter_arguments(candidates: Sequence[Row], text_threshold: float, box_threshold: float) -> list[Row]:
    return [
        row
        for row in candidates
        if row["role"] and row["score"] >= (box_threshold if row.get("box") else text_threshold)
    ]


def _build_image_rows(article: Article) -> list[Row]:
    return [
        {
            "doc_id": article.document.id,
            "image": image.path,
            "file": str(photo.file),
            "width": photo.width,
            "height": photo.height,
            "caption": image.caption,
        }
        for image in article.document.images
        if (photo := article.photos.get(image.path))
    ]


def _build_text_rows(event: TextEvent) -> tuple[Row, list[Row]]:
    def build_span(start: int, end: int) -> Row:
        return {"start": start, "end": end, "text": event.article.document.text[start:end]}

    candidates = [
        {
            "role": mention.role,
            "score": mention.score,
            "method": "mmutf",
            **build_span(mention.start, mention.end),
            **mention.annotations,
        }
        for mention in event.candidates
    ]
    return {"modality": "text", **build_span(event.start, event.end)}, candidates


def _build_photo_rows(event: PhotoEvent) -> tuple[Row, list[Row]]:
    candidates = [
        {
            "role": candidate.role,
            "score": candidate.score,
            "method": event.method,
            "image": event.image.path,
            "box": list(candidate.detection.box),
            "label": candidate.detection.label,
            "description": candidate.description,
            **candidate.annotations,
        }
        for candidate in event.candidates
    ]
    return {"modality": "image", "image": event.image.path, "description": event.description}, candidates
