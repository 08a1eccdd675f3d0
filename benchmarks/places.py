"""Prints the place measures on the model-labelled `facts` set, and toponym resolution on three corpora.

    python benchmarks/places.py [--errors] [--store DIRECTORY]

`facts` goes through `extract --given events`. In each set, articles with an even index are for development
and the others for testing. `--errors` lists the errors in the first half of `facts`.
"""

import argparse
import math
from collections import Counter, defaultdict

import pyarrow.parquet as pq
from harness import DATA, print_heading, print_row
from lxml import etree

import rolecall
from rolecall.corpora.corpus import read_json_lines
from rolecall.incidents.places.disambiguation import resolve_toponyms
from rolecall.incidents.places.gazetteer import Gazetteer
from rolecall.incidents.places.names import normalize_name
from rolecall.incidents.places.toponyms import Toponym

FACTS_FILE = DATA / "facts" / "labelled.jsonl"
SPLITS = ("development", "test", "all")
MAX_DISTANCE_KM = 161
EARTH_RADIUS_KM = 6371


def is_nearby(first, second):
    """Return whether two pairs of latitude and longitude are within `MAX_DISTANCE_KM`."""
    (lat1, lon1), (lat2, lon2) = map(math.radians, first), map(math.radians, second)
    cosine = math.sin(lat1) * math.sin(lat2) + math.cos(lat1) * math.cos(lat2) * math.cos(lon1 - lon2)
    return EARTH_RADIUS_KM * math.acos(min(1, cosine)) <= MAX_DISTANCE_KM


def print_share(title, counts, numerator, denominator):
    shares = ((counts[split][numerator], counts[split][denominator]) for split in SPLITS)
    print_row(title, *(f"{part}/{total} = {part / max(total, 1):.1%}" for part, total in shares))


def score_event(label, row):
    """Return the counts that an event with the country label `label` and the output `row` adds."""
    is_town = "latitude" in label
    is_town_nearby = (
        is_town
        and row.get("latitude") is not None
        and is_nearby((label["latitude"], label["longitude"]), (row["latitude"], row["longitude"]))
    )
    return Counter(
        labelled=1,
        predicted=int(row.get("country_code") is not None),
        correct=int(row.get("country_code") == label["country"]),
        towns=int(is_town),
        nearby=int(is_town_nearby),
        nearby_towns=int(is_town_nearby and row["geo_precision"] == "town"),
    )


def print_facts_measures(rows, print_errors):
    rows_by_key = {(row["doc_id"], row["start"], row["end"], row["event_type"]): row for row in rows}
    counts = defaultdict(Counter)
    for index, record in enumerate(read_json_lines(FACTS_FILE)):
        for label in record["events"]:
            if label.get("status") != "happened":
                continue
            row = rows_by_key.get((record["id"], label["start"], label["end"], label["type"]), {})
            if "country" in label:
                result = score_event(label, row)
            else:
                result = Counter(unlabelled=1, guessed=int(row.get("country_code") is not None))
            for split in (SPLITS[index % 2], "all"):
                counts[split].update(result)
            is_wrong = result["correct"] < result["labelled"] or result["nearby_towns"] < result["towns"]
            if print_errors and index % 2 == 0 and is_wrong:
                text, start = record["text"], label["start"]
                context = f"{text[max(0, start - 110) : start]}*{text[start : start + 130]}"
                print(
                    index, label["place"], "!=", row.get("place_name"), row.get("place_text"), repr(context)
                )
    print_heading("facts", *SPLITS)
    print_share("country precision", counts, "correct", "predicted")
    print_share("country recall", counts, "correct", "labelled")
    print_share("towns within 161 km", counts, "nearby", "towns")
    print_share("the same, if predicted as a town", counts, "nearby_towns", "towns")
    print_share("no label, but a prediction", counts, "guessed", "unlabelled")


def read_toponyms(file):
    """Yield each article's toponyms as pairs of a name and its coordinates."""
    for article in etree.parse(file).iter("article"):
        toponyms = []
        for element in article.iter("toponym", "location"):
            name, latitude, longitude = (
                next(filter(None, map(element.findtext, paths)), None)
                for paths in (
                    ("phrase", "extractedName", "name"),
                    (".//lat", "latitude"),
                    (".//lon", "longitude"),
                )
            )
            if name and latitude:
                toponyms.append((name, (float(latitude), float(longitude)), element.findtext(".//fclass")))
        yield toponyms


def print_toponym_measures():
    """Resolve the gold toponyms of each article, without the words around them."""
    gazetteer = Gazetteer()
    for name in ("lgl", "GWN", "GeoVirus"):
        counts = defaultdict(Counter)
        for index, labels in enumerate(read_toponyms(DATA / "toponyms" / f"{name}.xml")):
            keys = [normalize_name(text) for text, *_ in labels]
            toponyms = [Toponym(0, 0, key, key, gazetteer.find_entries(key)) for key in keys]
            resolve_toponyms(toponyms)
            for (_, coordinates, feature_class), toponym in zip(labels, toponyms, strict=True):
                place = toponym.place
                is_correct = bool(place) and is_nearby(coordinates, (place.latitude, place.longitude))
                is_predicted_town = bool(place) and place.geo_precision == "town"
                for split in (SPLITS[index % 2], "all"):
                    counts[split].update(
                        towns=int(feature_class == "P"),
                        found=int(feature_class == "P" and is_correct),
                        predicted=int(is_predicted_town),
                        correct=int(is_predicted_town and is_correct),
                    )
        print_heading(name, *SPLITS)
        print_share("predicted towns within 161 km", counts, "correct", "predicted")
        # Only LGL labels which toponyms are towns.
        if counts["all"]["towns"]:
            print_share("labelled towns within 161 km", counts, "found", "towns")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--store")
    options = parser.parse_args()
    result = rolecall.extract(FACTS_FILE, given="events", store=options.store)
    print_facts_measures(pq.read_table(result.folder / "events.parquet").to_pylist(), options.errors)
    print_toponym_measures()
