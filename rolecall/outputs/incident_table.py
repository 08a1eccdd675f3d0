"""The columns of the table `incidents`, and its counts for summaries."""

from collections import Counter

import pyarrow as pa

from rolecall.errors import format_truncated_list
from rolecall.outputs.participants import ParticipantsByRole
from rolecall.outputs.status_counts import is_counted
from rolecall.utils.rows import Row

DATE_COLUMNS = {"event_date": pa.string(), "date_text": pa.string()}
PLACE_COLUMNS = {
    **dict.fromkeys(("place_name", "admin1", "country_code"), pa.string()),
    **dict.fromkeys(("latitude", "longitude"), pa.float64()),
    "geonames_id": pa.int64(),
    **dict.fromkeys(("geo_precision", "place_text"), pa.string()),
}
_INCIDENT_COLUMNS = {
    **dict.fromkeys(("incident_id", "event_type", "status"), pa.string()),
    **DATE_COLUMNS,
    **PLACE_COLUMNS,
    "participants": pa.list_(pa.struct({"role": pa.string(), "name": pa.string(), "count": pa.int64()})),
    **dict.fromkeys(("document_count", "event_count"), pa.int64()),
    "score": pa.float64(),
    **dict.fromkeys(("summary", "cause_incident_id"), pa.string()),
    **dict.fromkeys(("death_count", "injury_count"), pa.int64()),
    **{f"{name}_count_{end}": pa.int64() for name in ("death", "injury") for end in ("min", "max")},
    "doc_ids": pa.list_(pa.string()),
}
INCIDENT_FIELDS = list(pa.schema(_INCIDENT_COLUMNS))
# A temporary column of `events`, which `incident_id` replaces after the last batch.
REPORT_INDEX_COLUMN = "report_index"
_PLACE_RANKS = {None: 0, "country": 1, "admin1": 2, "town": 3}


def get_date_rank(row: Row) -> int:
    """Return a number that grows with the exactness of the date of `row`."""
    return len(row.get("event_date") or "")


def get_place_rank(row: Row) -> int:
    """Return a number that grows with the exactness of the place of `row`."""
    return _PLACE_RANKS[row.get("geo_precision")]


def list_participant_rows(participants: ParticipantsByRole) -> list[Row]:
    return [
        {"role": role, "name": participant.label, "count": participant.count}
        for role, role_participants in participants.items()
        for participant in role_participants
    ]


class IncidentCounts:
    """The number of counted incidents by type and country. It holds no text from documents."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[str, str]]()

    def record_incident(self, incident: Row) -> Row:
        """Count `incident` and return it."""
        if is_counted(incident["status"]):
            self._counts[incident["event_type"], incident["country_code"] or "unknown"] += 1
        return incident

    def build_rows(self) -> list[Row]:
        return [
            {"event_type": event_type, "country_code": country_code, "incident_count": count}
            for (event_type, country_code), count in sorted(
                self._counts.items(), key=lambda item: (-item[1], item[0])
            )
        ]

    def format_lines(self) -> list[str]:
        type_counts = Counter[str]()
        for (event_type, _), count in sorted(self._counts.items()):
            type_counts[event_type] += count
        items = [f"{name} {count:,}" for name, count in type_counts.most_common()]
        return [f"Incidents: {type_counts.total():,} ({format_truncated_list(items, 8)})"] if items else []
