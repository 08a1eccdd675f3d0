"""Reads the table of towns and villages that the setting `gazetteer` names."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rolecall.core.documents import format_problems
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.incidents.places.gazetteer import Gazetteer, GeoPrecision, Place, get_country
from rolecall.incidents.places.names import normalize_name
from rolecall.ingestion.columns import MissingColumnError, find_column
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.file_types import TABLE_READERS, get_reader
from rolecall.ingestion.jsonl import Record

# By field, the column names in order of preference. `find_column` ignores letter case and punctuation.
COLUMN_NAMES = {
    "name": "name place_name village town settlement place location city",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "country": "country_code country iso2",
    "admin1": "admin1 province state region governorate",
    "aliases": "aliases alias alternate_names other_names",
    "geonames_id": "geonames_id geonameid",
}
REQUIRED_FIELDS = ("name", "latitude", "longitude", "country")
_COORDINATE = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:E[+-]?\d+)?)\s*°?\s*([NSEW]?)")


class UserPlace(NamedTuple):
    """A row of the file. `country` and `admin1` are as written there."""

    source: str
    names: list[str]
    country: str
    admin1: str
    latitude: float
    longitude: float
    geonames_id: int | None


@lru_cache(maxsize=1)
def read_user_places(file: Path, revision: str) -> list[UserPlace]:
    """Return the rows of `file`, without loading the built-in gazetteer. `revision` is the cache key."""
    if file.suffix.lower() not in TABLE_READERS:
        raise RolecallError(f"The gazetteer {file} must be one of these types: {', '.join(TABLE_READERS)}.")
    # The readers identify the header row by one column, and every gazetteer has a latitude.
    for latitude_column in COLUMN_NAMES["latitude"].split():
        context = IngestionContext(file.parent, text_column=latitude_column)
        places: list[UserPlace] = []
        with context.record_failures(file):
            for table in get_reader(file)(file, context):
                with suppress(MissingColumnError):
                    places += _parse_records(list(table.records), context)
        if context.problems:
            raise RolecallError(f"The gazetteer is invalid. {format_problems(context.problems)}")
        if places:
            return places
    raise RolecallError(
        f"The gazetteer {file} has no rows below a header with the columns {', '.join(REQUIRED_FIELDS)}."
    )


def build_user_entries(user_places: Iterable[UserPlace]) -> Iterator[tuple[str, Place]]:
    """Yield each name with its place, whose country and province have their built-in spellings."""
    gazetteer = Gazetteer()
    for source, names, country, admin1, latitude, longitude, geonames_id in user_places:
        countries = list(filter(None, [get_country(country.upper())])) or _find_regions(
            gazetteer, country, "country"
        )
        if len(countries) != 1:
            codes = " or ".join(place.country_code for place in countries) or "its two-letter ISO code"
            raise RolecallError(
                f"The gazetteer is invalid. {source}: `country` is {country!r}, which is unknown or "
                f"ambiguous. Write {codes}."
            )
        code = countries[0].country_code
        provinces = (
            place.admin1 for place in _find_regions(gazetteer, admin1, "admin1") if place.country_code == code
        )
        place = Place(
            names[0], next(provinces, admin1 or None), code, latitude, longitude, geonames_id, "town"
        )
        yield from ((name, place) for name in names)


def _find_regions(gazetteer: Gazetteer, name: str, precision: GeoPrecision) -> list[Place]:
    return [
        place for place, _ in gazetteer.find_entries(normalize_name(name)) if place.geo_precision == precision
    ]


def _parse_records(records: Sequence[Record], context: IngestionContext) -> Iterator[UserPlace]:
    columns = (
        _find_columns(dict.fromkeys(name for record in records for name in record.fields)) if records else {}
    )
    for source, fields in records:
        cells = {field: _format_cell(fields.get(column)) for field, column in columns.items()}
        with context.record_failures(source):
            yield _parse_row(source, cells)


def _format_cell(cell: object) -> str:
    text = "|".join(map(str, cell)) if isinstance(cell, list) else "" if cell is None else str(cell)
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _find_columns(header: Collection[str]) -> dict[str, str]:
    columns = {}
    for field, names in COLUMN_NAMES.items():
        if column := next(filter(None, (find_column(header, field, name) for name in names.split())), None):
            columns[field] = column
        elif field in REQUIRED_FIELDS:
            raise RolecallError(
                f"It has no column `{field}`. Its columns: {format_truncated_list(header, 20)}."
            )
    return columns


def _parse_row(source: str, cells: Mapping[str, str]) -> UserPlace:
    for field in REQUIRED_FIELDS:
        if not normalize_name(cells[field]):
            raise RolecallError(f"`{field}` is empty.")
    geonames_id = cells.get("geonames_id", "").removesuffix(".0")
    if not re.fullmatch(r"[0-9]{0,18}", geonames_id):
        raise RolecallError(f"`geonames_id` is {geonames_id!r}, which is not an integer.")
    return UserPlace(
        source,
        [cells["name"], *filter(normalize_name, re.split(r" ?[,;|] ?", cells.get("aliases", "")))],
        cells["country"],
        cells.get("admin1", ""),
        _parse_coordinate("latitude", cells["latitude"], 90, "NS"),
        _parse_coordinate("longitude", cells["longitude"], 180, "EW"),
        int(geonames_id) if geonames_id else None,
    )


def _parse_coordinate(field: str, value: str, limit: int, hemispheres: str) -> float:
    """Parse decimal degrees. `hemispheres` has the positive hemisphere's letter, then the negative one's."""
    match = _COORDINATE.fullmatch(value.upper().replace("\u2212", "-"))
    if match and match[2] in hemispheres and abs(degrees := float(match[1].replace(",", "."))) <= limit:
        return -abs(degrees) if match[2] == hemispheres[1] else degrees
    raise RolecallError(f"`{field}` is {value!r}. Write decimal degrees from -{limit} to {limit}.")
