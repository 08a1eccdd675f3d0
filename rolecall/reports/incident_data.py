"""Builds the incidents and the country outlines that the report's script reads."""

import json
from collections.abc import Sequence

from rolecall.templates import TEMPLATES
from rolecall.utils.rows import Row

# By column of the table `incidents`, the key in the page's data.
_PAGE_KEYS = {
    "incident_id": "id",
    "event_type": "type",
    "status": "status",
    "summary": "summary",
    "score": "score",
    "event_date": "date",
    "date_text": "dateText",
    "place_name": "place",
    "admin1": "admin1",
    "country_code": "country",
    "latitude": "latitude",
    "longitude": "longitude",
    "geo_precision": "precision",
    "place_text": "placeText",
    "document_count": "sourceCount",
    "event_count": "eventCount",
    "cause_incident_id": "causeId",
    "death_count": "deaths",
    "death_count_min": "deathsMin",
    "death_count_max": "deathsMax",
    "injury_count": "injuries",
    "injury_count_min": "injuriesMin",
    "injury_count_max": "injuriesMax",
}
INCIDENT_COLUMNS = (*_PAGE_KEYS, "participants")


def build_incident(row: Row) -> Row:
    """Return the page's form of `row`, without its null values."""
    incident = {key: row[column] for column, key in _PAGE_KEYS.items() if row[column] is not None}
    incident["participants"] = [(item["role"], item["name"], item["count"]) for item in row["participants"]]
    return incident


def load_country_outlines(incidents: Sequence[Row]) -> Row | None:
    """Return the TopoJSON of all countries with its licence, or None if no incident has coordinates."""
    if not any("latitude" in incident for incident in incidents):
        return None
    directory = TEMPLATES / "map"
    topology: Row = json.loads((directory / "countries-110m.json").read_bytes())
    return topology | {"license": (directory / "LICENSE").read_text("utf-8")}
