"""Converts the output directories of earlier releases to the current format, in memory."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from rolecall.config.ontology import list_builtin_ontologies, load_ontology
from rolecall.core.photos import THUMBNAIL_SIDE, create_thumbnail, open_photo
from rolecall.errors import RolecallError
from rolecall.outputs import thumbnails
from rolecall.outputs.event_summaries import summarize_event
from rolecall.outputs.incident_table import (
    DATE_COLUMNS,
    INCIDENT_FIELDS,
    PLACE_COLUMNS,
    list_participant_rows,
)
from rolecall.outputs.participants import group_participants
from rolecall.outputs.tables import THUMBNAIL_FIELDS
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row, group_rows

type ReadTable = Callable[[str], pa.Table]
type LoadTable = Callable[[], pa.Table]

# By table, the columns that each release added.
_COLUMNS_ADDED_IN_0_2 = {
    "documents": {"title": pa.string(), "date": pa.string()},
    "events": {"description": pa.string()},
    "candidates": {"description": pa.string()},
}
_COLUMNS_ADDED_AFTER_0_2 = {
    "events": {"status": pa.string()},
    "arguments": {"phrase": pa.string(), "name": pa.string(), "count": pa.int64()},
}
_IMAGES_SCHEMA_IN_0_2 = pa.schema(
    dict.fromkeys(("doc_id", "image", "file"), pa.string())
    | {"width": pa.int64(), "height": pa.int64(), "caption": pa.string()}
)


class MigratedOutput(NamedTuple):
    record: Row
    # By name, a function that returns each table whose stored file is outdated or absent.
    table_loaders: dict[str, LoadTable]


def migrate_output(record: Row, directory: Path, read_stored_table: ReadTable) -> MigratedOutput:
    """Return the run record and tables of `directory` in the current format. No file is modified."""
    output = MigratedOutput(record, {})
    # Every release wrote `format: 1`, so each is identified by its list of files.
    if record.get("flow") == "extract" and "images.parquet" not in record["files"]:
        output = _migrate_extraction_from_0_1(output, read_stored_table)
    if record.get("flow") == "extract" and "thumbnails.parquet" not in record["files"]:
        output = _migrate_extraction_from_0_2(output, directory, read_stored_table)
    if record.get("flow") == "extract" and "incidents.parquet" not in record["files"]:
        output = _add_incidents(output, read_stored_table)
    return output


def _read_migrated_table(output: MigratedOutput, read_stored_table: ReadTable, name: str) -> pa.Table:
    return output.table_loaders[name]() if name in output.table_loaders else read_stored_table(name)


def _migrate_extraction_from_0_1(output: MigratedOutput, read_stored_table: ReadTable) -> MigratedOutput:
    table_loaders: dict[str, LoadTable] = {
        name: partial(_add_null_columns, read_stored_table, name, column_types)
        for name, column_types in _COLUMNS_ADDED_IN_0_2.items()
    }
    table_loaders["images"] = cache(partial(_build_images_table, read_stored_table))
    return MigratedOutput({"roles": {}, **output.record}, table_loaders)


def _migrate_extraction_from_0_2(
    output: MigratedOutput, directory: Path, read_stored_table: ReadTable
) -> MigratedOutput:
    read_table = partial(_read_migrated_table, output, read_stored_table)
    table_loaders = output.table_loaders | {
        name: partial(_add_null_columns, read_table, name, column_types)
        for name, column_types in _COLUMNS_ADDED_AFTER_0_2.items()
    }
    table_loaders["thumbnails"] = cache(partial(_build_thumbnails_table, read_table, directory))
    return MigratedOutput({**output.record, "templates": _get_templates(output.record)}, table_loaders)


def _add_incidents(output: MigratedOutput, read_stored_table: ReadTable) -> MigratedOutput:
    """Make each event an incident without a date, a place, a cause or casualty counts."""
    read_table = partial(_read_migrated_table, output, read_stored_table)

    def load_events() -> pa.Table:
        events = _add_null_columns(read_table, "events", DATE_COLUMNS | PLACE_COLUMNS)
        incident_ids = [hash_json(event_id)[:16] for event_id in events["event_id"].to_pylist()]
        return events.append_column("incident_id", pa.array(incident_ids, pa.string()))

    def load_incidents() -> pa.Table:
        arguments = group_rows(read_table("arguments").to_pylist(), "event_id")
        for event in (rows := load_events().to_pylist()):
            participants = group_participants(
                [row for row in arguments[event["event_id"]] if row["box"] is None]
            )
            summary = summarize_event(event, participants, output.record["templates"][event["event_type"]])
            event.update(participants=list_participant_rows(participants), summary=str(summary))
            event.update(document_count=1, event_count=1, doc_ids=[event["doc_id"]])
        return pa.Table.from_pylist(rows, pa.schema(INCIDENT_FIELDS))

    return MigratedOutput(
        output.record, output.table_loaders | {"events": load_events, "incidents": cache(load_incidents)}
    )


def _add_null_columns(
    read_table: ReadTable, table_name: str, column_types: Mapping[str, pa.DataType]
) -> pa.Table:
    table = read_table(table_name)
    for column, data_type in column_types.items():
        table = table.append_column(column, pa.nulls(len(table), data_type))
    return table


def _get_templates(record: Row) -> Mapping[str, str]:
    """Return the templates of the built-in ontology that `record` names. Any other type's is empty."""
    ontology_name = record["ontology"] or "news"
    event_types = load_ontology(ontology_name).events if ontology_name in list_builtin_ontologies() else {}
    return defaultdict(str, {name: event_type.template for name, event_type in event_types.items()})


def _build_thumbnails_table(read_table: ReadTable, directory: Path) -> pa.Table:
    """Build `thumbnails` from the photo files. The `key` of a missing or corrupt file is null."""
    events = read_table("events").select(["doc_id", "image"]).drop_null().to_pylist()
    # `images` omits an unreadable photo, which may have a given event.
    rows = {(event["doc_id"], event["image"]): event | {"key": None} for event in events}
    for row in read_table("images").to_pylist():
        row["file"] = directory / row["file"]
        row["key"] = hash_json(str(row["file"])) if row["file"].is_file() else None
        rows.pop((row["doc_id"], row["image"]), None)
        rows[row["doc_id"], row["image"]] = row
    photos = list(rows.values())
    photos_by_key = group_rows(photos, "key")
    for key in thumbnails.rank_photo_keys(photos, events)[: thumbnails.MAX_PHOTOS]:
        first_photo = photos_by_key[key][0]
        try:
            first_photo["thumbnail"] = create_thumbnail(open_photo(first_photo["file"], THUMBNAIL_SIDE // 2))
        except RolecallError:
            for photo in photos_by_key[key]:
                photo["key"] = None
    return pa.Table.from_pylist(photos, pa.schema(THUMBNAIL_FIELDS))


def _build_images_table(read_stored_table: ReadTable) -> pa.Table:
    """Build `images` from `events`: 0.1.0 recorded only photos with an event, relative to their input."""
    documents = read_stored_table("documents").select(["doc_id", "source"]).to_pylist()
    sources = {document["doc_id"]: document["source"] for document in documents}
    rows = read_stored_table("events").select(["doc_id", "image"]).drop_null().to_pylist()
    for row in rows:
        source = sources[row["doc_id"]]
        # A source of the form `path:line` is a JSON Lines file. Other ids are paths in the input directory.
        depth = 0 if re.search(r":\d+$", source) else row["doc_id"].count("/")
        row["file"] = str(file := Path(source).parents[depth] / row["image"].replace("\\", "/"))
        # The size is null if the file is no longer readable.
        with suppress(RolecallError):
            photo = open_photo(file, 64)
            row |= {"width": photo.width, "height": photo.height}
    return pa.Table.from_pylist(rows, _IMAGES_SCHEMA_IN_0_2)
