"""Writes incidents as GeoJSON (RFC 7946)."""

import json
from pathlib import Path

import pyarrow as pa

from rolecall.utils.formatting import format_count


def write_geojson(incident_rows: pa.Table, file: Path) -> list[str]:
    """Write a point feature for each of `incident_rows`, and return notes for the user."""
    features = [
        {
            "type": "Feature",
            "id": row["incident_id"],
            "geometry": None
            if row["latitude"] is None
            else {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": row,
        }
        for row in incident_rows.to_pylist()
    ]
    collection = {"type": "FeatureCollection", "features": features}
    file.write_text(json.dumps(collection, ensure_ascii=False, allow_nan=False), encoding="utf-8")
    unlocated_count = incident_rows["latitude"].null_count
    return [f"Without a place, so with a null geometry: {format_count(unlocated_count, 'incident')}"] * bool(
        unlocated_count
    )
