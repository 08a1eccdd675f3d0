"""The `rolecall inspect` views of an output directory."""

import difflib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from rich.filesize import decimal

from rolecall.cache.run_history import get_sources
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.outputs.event_rows import build_event_rows, read_arguments
from rolecall.outputs.event_summaries import summarize_event
from rolecall.outputs.incident_table import IncidentCounts
from rolecall.outputs.participants import group_participants
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.status_counts import describe_uncounted_events, is_counted, sort_by_status
from rolecall.utils.rows import Row, group_rows
from rolecall.utils.terminal import escape_control_characters, format_table


def get_output_tables(reader: OutputReader) -> dict[str, Callable[[], pa.Table]]:
    tables: dict[str, Callable[[], pa.Table]] = {name: partial(reader.read, name) for name in reader.tables}
    if reader.record.get("flow") == "extract":
        tables["event_rows"] = partial(build_event_rows, reader)
    return tables


def describe_output_directory(reader: OutputReader) -> str:
    record = reader.record
    header_lines = [
        f"Written by `{record['flow']}` at {record['time']}, with Rolecall {record['versions']['rolecall']}",
        f"Made from: {format_truncated_list(get_sources(record), 10) or 'see run.json'}",
        f"Store: {record['store']}",
    ]
    if record["flow"] == "extract" and reader.tables["events"].is_file():
        header_lines += _describe_event_counts(reader.read("events", ["status"])["status"].to_pylist())
    if record["flow"] == "extract" and reader.tables["incidents"].is_file():
        header_lines += _describe_incident_counts(reader)
    # The files of a subdirectory are summed in one row.
    file_groups = group_rows(
        ({"top": name.partition("/")[0], "file": reader.path / name} for name in record["files"]), "top"
    )
    files = [
        _build_file_row(reader, name, [row["file"] for row in rows]) for name, rows in file_groups.items()
    ]
    stages = [{"stage": name, **counts} for name, counts in record["stages"].items()]
    models = [{"model": role, **model} for role, model in record["models"].items()]
    return "\n\n".join(
        [
            "\n".join(map(escape_control_characters, header_lines)),
            *(format_table(rows) for rows in (files, stages, models) if rows),
        ]
    )


def describe_document(reader: OutputReader, document_id: str) -> str:
    reader.require_extraction()

    def read_document_rows(table: str) -> list[Row]:
        rows = reader.read(table)
        return list(
            rows.filter(pc.equal(rows["doc_id"], document_id.encode(errors="replace").decode())).to_pylist()
        )

    if not (documents := read_document_rows("documents")):
        document_ids = reader.read("documents", ["doc_id"])["doc_id"].to_pylist()
        similar_ids = difflib.get_close_matches(document_id, document_ids, 3) or document_ids
        raise RolecallError(
            f"{reader.path} has no document {document_id!r}. Its ids "
            f"include: {format_truncated_list(map(repr, similar_ids), 3)}."
        )
    document = documents[0]
    text = document.pop("text") or ""
    header_lines = [f"{column}: {value}" for column, value in document.items() if value is not None]
    header_lines += [f"photo: {photo['file']}" for photo in reader.locate_photos()[document_id]]
    sections = [
        "\n".join(map(escape_control_characters, header_lines)),
        "\n".join(map(escape_control_characters, text.expandtabs().splitlines())),
    ]
    arguments = read_arguments(reader, document["doc_id"])
    links = group_rows(read_document_rows("links"), "text_event_id")
    event_columns, argument_columns = map(reader.list_added_columns, ("events", "arguments"))
    event_columns.remove("incident_id")
    events = sort_by_status(read_document_rows("events"))
    uncounted_heading = describe_uncounted_events(event["status"] for event in events)
    for event in events:
        if not is_counted(event["status"]) and uncounted_heading:
            sections.append(uncounted_heading.pop())
        participants = group_participants(arguments[event["event_id"]])
        lines = [
            str(summarize_event(event, participants, reader.record["templates"][event["event_type"]])),
            f"{event['event_type']}: {_format_prediction(event, event_columns)}",
        ]
        lines += [
            f"  {row['role']}: {_format_prediction(row, argument_columns)}"
            for row in arguments[event["event_id"]]
        ]
        lines.append(f"  (incident {event['incident_id']})")
        lines += [f"  (same event as {link['image_event_id']})" for link in links[event["event_id"]]]
        sections.append("\n".join(map(escape_control_characters, lines)))
    return "\n\n".join(filter(None, [*sections, "" if events else "No events found."]))


def _describe_event_counts(statuses: list[str | None]) -> list[str]:
    happened_count, unknown_count = statuses.count("happened"), statuses.count(None)
    items = [f"{happened_count:,} happened"] if happened_count or not unknown_count else []
    items += [f"{unknown_count:,} of unknown status"] if unknown_count else []
    return [f"Events: {', '.join(items)}", *describe_uncounted_events(statuses)]


def _describe_incident_counts(reader: OutputReader) -> list[str]:
    counts = IncidentCounts()
    for incident in reader.read("incidents", ["event_type", "status", "country_code"]).to_pylist():
        counts.record_incident(incident)
    return counts.format_lines()


def _build_file_row(reader: OutputReader, name: str, files: list[Path]) -> Row:
    if not all(file.is_file() for file in files):
        return {"file": name, "rows": None, "size": "missing"}
    row_count = reader.open(files[0].stem).metadata.num_rows if name.endswith(".parquet") else None
    return {"file": name, "rows": row_count, "size": decimal(sum(file.stat().st_size for file in files))}


def _format_prediction(row: Row, added_columns: list[str]) -> str:
    """Return the span, box or image of `row`, its score, and its non-null values in `added_columns`."""
    if row["text"] is not None:
        location = f"{row['text']} [{row['start']}:{row['end']}]"
    else:
        location = f"box {list(map(round, row['box']))}" if row.get("box") else row["image"]
    annotations = [f"{column}: {row[column]}" for column in added_columns if row[column] is not None]
    return ", ".join(filter(None, [location, f"score {row['score']:.2f}", row["description"], *annotations]))
