"""Builds templates/gazetteer from GeoNames extracts. Its README lists the source files.

python -m rolecall.training.gazetteer SOURCE_DIRECTORY
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from countryinfo import CountryInfo

from rolecall.incidents.places.gazetteer import COORDINATE_SCALE, NAMES_FILE, PLACES_FILE, NameType, Place
from rolecall.incidents.places.names import normalize_name
from rolecall.utils.rows import Row
from rolecall.utils.yaml_file import read_yaml

MIN_ALIAS_LENGTH = 4
POPULATION_DIGITS = 2
_DIVISION = (
    "province|governorate|state|department|region|regional state|oblast|krai|kray|republic|prefecture|county|"
    "district|division|parish|municipality|canton|autonomous region|special region|territory"
)
_DIVISION_AFFIX = re.compile(rf"^(?:{_DIVISION}) of | (?:{_DIVISION})$")
_ARABIC_ARTICLE = re.compile(r"^(?:a[ldnrstz]|ash|el) (?=.{4})")
_PLACES_SCHEMA = pa.schema(
    zip(
        Place._fields,
        [*[pa.string()] * 3, *[pa.int32()] * 3, pa.string(), pa.int32(), pa.bool_()],
        strict=True,
    )
)
_NAMES_SCHEMA = pa.schema({"key": pa.string(), "place_index": pa.int32(), "name_type": pa.int8()})


class NamedPlace(NamedTuple):
    place: Place
    name_types_by_key: dict[str, NameType]


def build_gazetteer(source_directory: Path) -> None:
    def read_json(name: str) -> Any:
        return json.loads((source_directory / name).read_bytes())

    aliases: Any = read_yaml(PLACES_FILE.with_name("aliases.yaml"))
    countries = read_json("countries.json")
    province_names = {province["code"]: province["name"] for province in read_json("admin1.json")}
    towns_by_province: dict[str, list[Row]] = defaultdict(list)
    for town in read_json("cities500.json").values():
        towns_by_province[f"{town['countrycode']}.{town['admin1code']}"].append(town)
    towns = list(_build_towns(towns_by_province, province_names, countries, aliases))
    subdivisions = _read_subdivisions(source_directory / "subdivisions.tsv")
    _write_tables(
        [
            *_build_countries(countries, [town.place for town in towns], aliases),
            *_build_provinces(towns_by_province, province_names, subdivisions, aliases),
            *towns,
        ]
    )


def _read_subdivisions(file: Path) -> dict[str, tuple[int, list[str]]]:
    """Return the GeoNames id and the alternate names of each subdivision, by its GeoNames code."""
    rows = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines())
    return {row[2]: (int(row[3]), row[5].split("|")) for row in rows if row[3].isdigit()}


def _split_names(names: str | None) -> list[str]:
    return [name.strip() for name in names.split(",")] if names else []


def _index_names(primary_names: Iterable[str], aliases: Iterable[str]) -> dict[str, NameType]:
    # GeoNames writes machine transliterations in lower case, and airport codes in upper case.
    alias_keys = (normalize_name(alias) for alias in aliases if not alias.islower() and not alias.isupper())
    return {key: NameType.ALIAS for key in alias_keys if key.isascii() and len(key) >= MIN_ALIAS_LENGTH} | {
        normalize_name(name): NameType.PRIMARY for name in primary_names
    }


def _add_short_keys(name_types: dict[str, NameType], affix: re.Pattern[str]) -> dict[str, NameType]:
    return {affix.sub("", key): name_type for key, name_type in name_types.items()} | name_types


def _build_towns(
    towns_by_province: dict[str, list[Row]], province_names: dict[str, str], countries: Row, aliases: Row
) -> Iterator[NamedPlace]:
    all_towns = [(code, town) for code, towns in towns_by_province.items() for town in towns]
    # The most populous town with the capital's name is written last.
    capital_ids = {
        town["countrycode"]: town["geonameid"]
        for _, town in sorted(all_towns, key=lambda pair: pair[1]["population"])
        if countries[town["countrycode"]]["capital"].strip() in (town["name"], *town["alternatenames"])
    }
    for code, town in sorted(all_towns, key=lambda pair: (pair[1]["countrycode"], pair[1]["geonameid"])):
        place = Place(
            town["name"],
            province_names.get(code),
            town["countrycode"],
            town["latitude"],
            town["longitude"],
            town["geonameid"],
            "town",
            town["population"],
            capital_ids.get(town["countrycode"]) == town["geonameid"],
        )
        primary_names = [town["name"], *_split_names(aliases["towns"].get(town["geonameid"]))]
        name_types = _index_names(primary_names, town["alternatenames"])
        yield NamedPlace(place, _add_short_keys(name_types, _ARABIC_ARTICLE))


def _build_provinces(
    towns_by_province: dict[str, list[Row]],
    province_names: dict[str, str],
    subdivisions: dict[str, tuple[int, list[str]]],
    aliases: Row,
) -> Iterator[NamedPlace]:
    """A province's coordinates are the median of its towns', and its population is their sum."""
    for code, name in sorted(province_names.items()):
        if not (towns := towns_by_province.get(code)):
            continue
        country_code, admin1_code = code.split(".")
        geonames_id, alternate_names = subdivisions.get(code, (None, []))
        latitude, longitude = (median(town[field] for town in towns) for field in ("latitude", "longitude"))
        population = sum(town["population"] for town in towns)
        name_types = _index_names([name, *_split_names(aliases["names"].get(code))], alternate_names)
        name_types = _add_short_keys(_add_short_keys(name_types, _DIVISION_AFFIX), _ARABIC_ARTICLE)
        if country_code == "US":
            abbreviations = [admin1_code, *_split_names(aliases["abbreviations"].get(admin1_code))]
            name_types |= dict.fromkeys(map(normalize_name, abbreviations), NameType.ABBREVIATION)
        place = Place(name, name, country_code, latitude, longitude, geonames_id, "admin1", population)
        yield NamedPlace(place, name_types)


def _build_countries(countries: Row, towns: list[Place], aliases: Row) -> Iterator[NamedPlace]:
    details_by_code: dict[str, Any] = {
        details["ISO"]["alpha2"]: details for details in CountryInfo.all().values()
    }
    largest_towns = {town.country_code: town for town in sorted(towns, key=lambda town: town.population)}
    for code, country in countries.items():
        if not (town := largest_towns.get(code)):
            continue
        details = details_by_code.get(code, {})
        latitude, longitude = details.get("latlng") or (town.latitude, town.longitude)
        name = country["name"].strip()
        primary_names = [name, details.get("name", name), *_split_names(aliases["names"].get(code))]
        demonyms = [*_split_names(details.get("demonym")), *_split_names(aliases["demonyms"].get(code))]
        name_types = dict.fromkeys(map(normalize_name, demonyms), NameType.DEMONYM)
        name_types |= _index_names(primary_names, details.get("altSpellings", ()))
        place = Place(
            name, None, code, latitude, longitude, country["geonameid"], "country", country["population"]
        )
        yield NamedPlace(place, name_types)


def _write_tables(named_places: list[NamedPlace]) -> None:
    place_rows = [
        place._asdict()
        | {
            "latitude": round(place.latitude * COORDINATE_SCALE),
            "longitude": round(place.longitude * COORDINATE_SCALE),
            # Rounded values compress better.
            "population": round(place.population, POPULATION_DIGITS - len(str(place.population))),
        }
        for place, _ in named_places
    ]
    names = sorted(
        (key, index, int(name_type))
        for index, (_, name_types) in enumerate(named_places)
        for key, name_type in name_types.items()
        if key
    )
    delta_columns = ("latitude", "longitude", "geonames_id")
    _write_table(
        pa.Table.from_pylist(place_rows, _PLACES_SCHEMA),
        PLACES_FILE,
        {"place_name": "DELTA_BYTE_ARRAY"} | dict.fromkeys(delta_columns, "BYTE_STREAM_SPLIT"),
    )
    _write_table(
        pa.table(list(map(list, zip(*names, strict=True))), schema=_NAMES_SCHEMA),
        NAMES_FILE,
        {"key": "DELTA_BYTE_ARRAY", "place_index": "PLAIN"},
    )


def _write_table(table: pa.Table, file: Path, encodings: dict[str, str]) -> None:
    pq.write_table(
        table,
        file,
        compression="zstd",
        compression_level=15,
        use_dictionary=[name for name in table.column_names if name not in encodings],
        column_encoding=encodings,
    )


if __name__ == "__main__":
    build_gazetteer(Path(sys.argv[1]))
