"""The exported form of the table `incidents`: flat rows with a column for each role, and their sources."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from rolecall.errors import RolecallError
from rolecall.outputs.event_rows import add_sentences, join_values, make_unique_name
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.status_counts import sort_by_status
from rolecall.utils.rows import Row, group_rows

LEADING_COLUMNS = (
    *("incident_id", "event_date", "event_type", "status", "summary"),
    *("country_code", "admin1", "place_name", "death_count", "injury_count"),
)
TRAILING_COLUMNS = (
    *("cause_incident_id", "death_count_min", "death_count_max", "injury_count_min", "injury_count_max"),
    *("latitude", "longitude", "geo_precision", "geonames_id", "date_text", "place_text"),
    *("score", "event_count", "document_count"),
)
SOURCE_COLUMNS = ("doc_ids", "titles", "sources", "sentences", "images")


def build_incident_rows(reader: OutputReader) -> pa.Table:
    """Return one row for each incident, ordered by status and then by date, with the undated ones last."""
    if not reader.has_clustered_incidents:
        raise RolecallError(
            f"{reader.path} is from a release without incidents. Run `rolecall extract` on its inputs again."
        )
    incidents = reader.read("incidents")
    rows = sort_by_status(incidents.sort_by([("event_date", "ascending")]).to_pylist())
    used_names = {*LEADING_COLUMNS, *TRAILING_COLUMNS, *SOURCE_COLUMNS}

    def build_columns(names: Iterable[str]) -> dict[str, pa.Array]:
        return {name: pa.array([row[name] for row in rows], incidents[name].type) for name in names}

    return pa.table(
        build_columns(LEADING_COLUMNS)
        | _build_role_columns(rows, reader.record["roles"].values(), used_names)
        | build_columns(TRAILING_COLUMNS)
        | _build_source_columns(reader, rows)
    )


def describe_repeated_counts(table: pa.Table) -> list[str]:
    """Return a line that warns against summing the counts of `table`, if any row has a cause."""
    if table["cause_incident_id"].null_count == table.num_rows:
        return []
    return ["A cause's row includes its deaths and injuries: sum only the rows without a cause_incident_id."]


def _build_role_columns(
    rows: Sequence[Row], declared_roles: Iterable[Sequence[str]], used_names: set[str]
) -> dict[str, pa.Array]:
    """Return the names of each filled role and, if any count is known, the sum of its counts."""
    participants = [group_rows(row["participants"], "role") for row in rows]
    filled_roles = dict.fromkeys(role for by_role in participants for role in by_role)
    ordered_roles = dict.fromkeys(role for roles in (*declared_roles, filled_roles) for role in roles)
    column_names = {
        role: make_unique_name(role, "role", used_names) for role in ordered_roles if role in filled_roles
    }
    columns = {}
    for role, column_name in column_names.items():
        cells = [by_role.get(role, ()) for by_role in participants]
        names = [join_values([participant["name"] for participant in cell]) for cell in cells]
        columns[column_name] = pa.array(names, pa.string())
        counts = [[item["count"] for item in cell if item["count"] is not None] for cell in cells]
        if any(counts):
            count_name = make_unique_name(f"{role}_count", "role", used_names)
            columns[count_name] = pa.array([sum(cell) if cell else None for cell in counts], pa.int64())
    return columns


def _build_source_columns(reader: OutputReader, rows: Sequence[Row]) -> dict[str, pa.Array]:
    """Return SOURCE_COLUMNS. The evidence of an incident includes that of the incidents that it caused."""
    events = reader.read("events", ["doc_id", "incident_id", "modality", "start", "image"]).to_pylist()
    documents = {
        document["doc_id"]: document
        for document in reader.read("documents", ["doc_id", "source", "title", "text"]).to_pylist()
    }
    events_by_incident = group_rows(
        (
            event
            for doc_id, document_events in group_rows(events, "doc_id").items()
            for event in add_sentences(document_events, documents[doc_id]["text"])
        ),
        "incident_id",
    )
    consequences = group_rows(rows, "cause_incident_id")
    source_rows = []
    for row in rows:
        incidents = [row, *consequences[row["incident_id"]]]
        evidence = [event for incident in incidents for event in events_by_incident[incident["incident_id"]]]
        sentences = (
            f"[{event['doc_id']}] {' '.join(event['sentence'].split())}"
            for event in evidence
            if event["modality"] == "text"
        )
        source_rows.append(
            {
                "doc_ids": join_values(row["doc_ids"]),
                "titles": join_values([documents[doc_id]["title"] for doc_id in row["doc_ids"]]),
                "sources": join_values([documents[doc_id]["source"] for doc_id in row["doc_ids"]]),
                "sentences": "\n".join(dict.fromkeys(sentences)) or None,
                "images": join_values([event["image"] for event in evidence if event["image"]]),
            }
        )
    return {name: pa.array([row[name] for row in source_rows], pa.string()) for name in SOURCE_COLUMNS}
