"""Looks up towns, provinces and countries by name. templates/gazetteer/README.md describes the files."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from enum import IntEnum
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rolecall.incidents.places.lexicon import ARABIC_SCRIPT_COUNTRIES
from rolecall.incidents.places.names import normalize_name
from rolecall.templates import TEMPLATES

PLACES_FILE = TEMPLATES / "gazetteer" / "places.parquet"
NAMES_FILE = TEMPLATES / "gazetteer" / "names.parquet"
# Coordinates are stored as integers, in units of 1 / COORDINATE_SCALE degrees.
COORDINATE_SCALE = 1000
# Shorter names have too many false matches.
MIN_ROMANIZATION_LENGTH = 7
LOOKUP_CACHE_SIZE = 50_000

type GeoPrecision = Literal["town", "admin1", "country"]


class Place(NamedTuple):
    place_name: str
    admin1: str | None
    country_code: str
    latitude: float
    longitude: float
    geonames_id: int | None
    geo_precision: GeoPrecision
    population: int = 0
    is_capital: bool = False

    def contains(self, other: Place) -> bool:
        """Return whether `other` is a smaller place inside this one."""
        if self.country_code != other.country_code or self.geo_precision == other.geo_precision:
            return False
        return self.geo_precision == "country" or (
            self.geo_precision == "admin1" and self.admin1 == other.admin1
        )


class NameType(IntEnum):
    PRIMARY = 0
    ALIAS = 1
    DEMONYM = 2
    ABBREVIATION = 3
    # From the file of the setting `gazetteer`.
    USER = 4


class Entry(NamedTuple):
    place: Place
    name_type: NameType


class Gazetteer:
    """The built-in places, and `user_entries`: pairs of a name and its place.

    The tables stay in Arrow's memory, and a lookup is a binary search, so loading creates few Python objects.
    """

    def __init__(self, user_entries: Iterable[tuple[str, Place]] = ()) -> None:
        self._user_entries: dict[str, list[Entry]] = defaultdict(list)
        for name, place in user_entries:
            self._user_entries[normalize_name(name)].append(Entry(place, NameType.USER))
        self.find_entries = lru_cache(LOOKUP_CACHE_SIZE)(self._find_entries)
        self.find_romanizations = lru_cache(LOOKUP_CACHE_SIZE)(self._find_romanizations)

    def _find_entries(self, key: str) -> list[Entry]:
        """Return the entries whose normalized name is `key`."""
        keys, place_indices, name_types = _load_names()
        entries = list(self._user_entries.get(key, ()))
        index = _find_key_index(key)
        while index < len(keys) and keys[index].as_py() == key:
            place = _read_place(place_indices[index].as_py())
            entries.append(Entry(place, NameType(name_types[index].as_py())))
            index += 1
        return entries

    def _find_romanizations(self, key: str) -> list[Entry]:
        """Return the places with Arabic-script names that differ from `key` in vowels or double letters."""
        runs = re.findall(r"[aeiouy]+|([^aeiouy])\1*", key)
        if not re.fullmatch(r"[a-z ]+", key) or len(key) < MIN_ROMANIZATION_LENGTH:
            return []
        pattern = "".join(f"{consonant}+" if consonant else "[aeiouy]+" for consonant in runs)
        start, end = _find_key_index(key[0]), _find_key_index(chr(ord(key[0]) + 1))
        keys = _load_names()[0][start:end]
        similar_keys = keys.filter(pc.match_substring_regex(keys, f"^{pattern}$")).unique().to_pylist()
        return [
            Entry(place, NameType.ALIAS)
            for similar_key in similar_keys
            for place, _ in self.find_entries(similar_key)
            if place.country_code.lower() in ARABIC_SCRIPT_COUNTRIES and place.geo_precision != "country"
        ]


def _find_key_index(key: str) -> int:
    return bisect_left(_load_names()[0], key, key=pa.StringScalar.as_py)


def get_country(country_code: str) -> Place | None:
    return _load_regions().get((country_code, None))


def get_province(place: Place) -> Place | None:
    return _load_regions().get((place.country_code, place.admin1)) if place.admin1 else None


@cache
def _load_names() -> list[pa.Array]:
    return [column.combine_chunks() for column in pq.ParquetFile(NAMES_FILE).read(use_threads=False).columns]


@cache
def _load_places() -> list[pa.Array]:
    return [column.combine_chunks() for column in pq.ParquetFile(PLACES_FILE).read(use_threads=False).columns]


@cache
def _load_regions() -> dict[tuple[str, str | None], Place]:
    """Return the countries and provinces, which precede the towns, by country code and province name."""
    regions: dict[tuple[str, str | None], Place] = {}
    index = 0
    while (place := _read_place(index)).geo_precision != "town":
        regions[place.country_code, place.admin1] = place
        index += 1
    return regions


def _read_place(index: int) -> Place:
    name, admin1, country_code, latitude, longitude, *other_fields = (
        column[index].as_py() for column in _load_places()
    )
    return Place(
        name, admin1, country_code, latitude / COORDINATE_SCALE, longitude / COORDINATE_SCALE, *other_fields
    )
