"""Renders the report of an extraction from its output directory, as one self-contained HTML page."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from rolecall.outputs import thumbnails
from rolecall.outputs.participants import PARTICIPANT_COLUMNS
from rolecall.outputs.reader import OutputReader
from rolecall.reports.extraction_data import build_page_data
from rolecall.reports.incident_data import INCIDENT_COLUMNS
from rolecall.reports.rendering import encode_data_url, render_template
from rolecall.templates import TEMPLATES
from rolecall.utils.rows import Row

REPORT_FILENAME = "report.html"
# These limits keep a browser responsive, and bound the memory of this module. The tables are complete.
MAX_DOCUMENTS = 50_000
MAX_EVENTS = 50_000
MAX_CHARACTERS = 30_000_000
MAX_PROBLEMS = 1000
ROWS_PER_BATCH = 8192
SCRIPTS = (
    "elements",
    "state",
    "filters",
    "overview",
    "timeline",
    "labels",
    "cards",
    "reader",
    "map",
    "incidents",
    "incident_details",
    "main",
)
_EVENT_COLUMNS = (
    "event_id",
    "modality",
    "event_type",
    "score",
    "start",
    "end",
    "image",
    "status",
    "incident_id",
)
_ARGUMENT_COLUMNS = ("event_id", "role", "score", "start", "end", "text", "image", "box", "description")


def render_extraction_page(output: OutputReader) -> str:
    """Return the HTML of the report of `output`."""
    documents = _select_documents(output)
    doc_ids = pa.array([document["doc_id"] for document in documents], pa.string())
    events = list(_read_rows(output, "events", _EVENT_COLUMNS, doc_id=doc_ids))
    arguments = list(_read_rows(output, "arguments", _ARGUMENT_COLUMNS + PARTICIPANT_COLUMNS, doc_id=doc_ids))
    _set_box_labels(output, arguments)
    photos = _read_photos(output, doc_ids)
    ranked_keys = thumbnails.rank_photo_keys(photos, events)
    thumbnail_urls = _build_thumbnail_urls(output, ranked_keys[: thumbnails.MAX_PHOTOS])
    tables = {"documents": documents, "events": events, "arguments": arguments, "photos": photos}
    tables["links"] = list(_read_rows(output, "links", doc_id=doc_ids))
    tables["incidents"] = _read_incidents(output, events)
    script = "".join((TEMPLATES / "pages" / "report" / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return render_template(
        "extraction.html",
        data=build_page_data(tables, output.record["templates"], thumbnail_urls),
        has_unknown_status=any(event["status"] is None for event in events),
        total=_count_rows(output, "documents"),
        photo_count=len(ranked_keys),
        thumbnails=thumbnail_urls,
        problems=list(islice(_read_rows(output, "problems"), MAX_PROBLEMS)),
        problem_count=_count_rows(output, "problems"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _count_rows(output: OutputReader, table_name: str) -> int:
    with output.open(table_name) as file:
        return int(file.metadata.num_rows)


def _read_rows(
    output: OutputReader, table_name: str, columns: Sequence[str] | None = None, **allowed_values: pa.Array
) -> Iterator[Row]:
    """Yield `columns` of the rows whose value in each keyword's column is among that keyword's values."""
    with output.open(table_name) as file:
        # Arrow buffers all the row groups of one call.
        for row_group in range(file.num_row_groups):
            read_columns = columns and list(dict.fromkeys([*columns, *allowed_values]))
            for batch in file.iter_batches(ROWS_PER_BATCH, [row_group], read_columns, use_threads=False):
                for column, values in allowed_values.items():
                    batch = batch.filter(pc.is_in(batch[column], values))
                yield from batch.to_pylist()


def _select_documents(output: OutputReader) -> list[Row]:
    """Return the documents that fit the page's limits, in input order. Those with events have priority."""
    event_counts = Counter[str]()
    for event_index, event in enumerate(_read_rows(output, "events", ["doc_id"])):
        # Events are in document order, so no later document can be selected.
        if event_index >= MAX_EVENTS and event["doc_id"] not in event_counts:
            break
        event_counts[event["doc_id"]] += 1
    documents: dict[int, Row] = {}
    character_count = event_count = 0
    for has_events in (True, False):
        rows = _read_rows(output, "documents", ["doc_id", "source", "text", "title", "date"])
        for index, document in enumerate(rows):
            is_full = len(documents) >= MAX_DOCUMENTS or character_count >= MAX_CHARACTERS
            if is_full or event_count >= MAX_EVENTS or (has_events and len(documents) == len(event_counts)):
                break
            if (document["doc_id"] in event_counts) == has_events:
                documents[index] = document
                character_count += len(document["text"])
                event_count += event_counts[document["doc_id"]]
    return [documents[index] for index in sorted(documents)]


def _read_incidents(output: OutputReader, events: Sequence[Row]) -> list[Row]:
    """Return the incidents of `events`, so at most one for each."""
    if not output.has_clustered_incidents:
        return []
    incident_ids = pa.array({event["incident_id"] for event in events}, pa.string())
    return list(_read_rows(output, "incidents", INCIDENT_COLUMNS, incident_id=incident_ids))


def _set_box_labels(output: OutputReader, arguments: Sequence[Row]) -> None:
    """Set the `label` of each argument that has a box. Only the table `candidates` stores it."""
    if not (box_arguments := [row for row in arguments if row["box"]]):
        return
    event_ids = pa.array({row["event_id"] for row in box_arguments}, pa.string())
    columns = ["event_id", "role", "score", "box", "label"]
    labels = {
        (row["event_id"], row["role"], row["score"], *row["box"]): row["label"]
        for row in _read_rows(output, "candidates", columns, event_id=event_ids)
    }
    for row in box_arguments:
        row["label"] = labels.get((row["event_id"], row["role"], row["score"], *row["box"]))


def _read_photos(output: OutputReader, doc_ids: pa.Array) -> list[Row]:
    """Return a row for each image of the documents `doc_ids`. An unreadable image has no `key`."""
    sizes = {
        (row["doc_id"], row["image"]): row
        for row in _read_rows(output, "images", ["doc_id", "image", "width", "height"], doc_id=doc_ids)
    }
    return [
        row | sizes.get((row["doc_id"], row["image"]), {})
        for row in _read_rows(output, "thumbnails", ["doc_id", "image", "caption", "key"], doc_id=doc_ids)
    ]


def _build_thumbnail_urls(output: OutputReader, keys: Sequence[str]) -> dict[str, str]:
    """Return a data URL for each of `keys` that has a thumbnail."""
    rows = _read_rows(output, "thumbnails", ["key", "thumbnail"], key=pa.array(keys, pa.string()))
    contents = {row["key"]: row["thumbnail"] for row in rows if row["thumbnail"]}
    return {key: encode_data_url("image/jpeg", contents[key]) for key in keys if key in contents}
