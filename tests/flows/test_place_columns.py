"""The place columns in the output of `extract`."""

import json
import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from PIL import Image
from support.results import get_computed_counts

import rolecall
from rolecall.errors import RolecallError
from rolecall.incidents.places.gazetteer import Gazetteer

DATELINE_TEXT = (Path(__file__).parents[1] / "cases" / "dateline-place" / "a.txt").read_text()
ONTOLOGY = """
events:
  Incident:
    template: "[Actor] affected [Subject] at [Location]."
    triggers: [killed, arrested, attacked]
  Journey:
    template: "[Traveller] went from [Origin] to [Destination]."
    triggers: [flew, travelled]
"""
# An asterisk precedes the trigger. The expected values are `place_name` and `country_code`.
CASES = {
    "here": (DATELINE_TEXT.replace("arrested", "*arrested"), ("Nairobi", "KE")),
    "not_dateline": ("NAIROBI (Wire) - Police *arrested two men in Mombasa on Monday.", ("Mombasa", "KE")),
    "description": (
        "Aid reached a camp near Goma on Monday. Donors met in Geneva. Gunmen *attacked the camp on Friday.",
        ("Goma", "CD"),
    ),
    "government": (
        "Washington said on Monday that a drone *killed five militants in Yemen.",
        ("Yemen", "YE"),
    ),
    "government_only": ("Moscow said on Monday that its forces had *killed five militants.", (None, None)),
    "person": ("Police *arrested Sydney Jackson on Monday.", (None, None)),
    "journey": ("The minister *flew from Cairo to Khartoum on Monday.", ("Khartoum", "SD")),
    "namesake": (
        "Floods hit Sindh, in Pakistan. Police *arrested looters in Hyderabad.",
        ("Hyderabad", "PK"),
    ),
    "speaker": ("An official said in Geneva that a bomb *killed nine people in Kabul.", ("Kabul", "AF")),
    "speaker_in_country": (
        "An official said in Kampala that rebels *killed nine people in northern Uganda.",
        ("Uganda", "UG"),
    ),
    "demonym": ("Kenyan police *arrested twelve students on Monday.", ("Kenya", "KE")),
    "capital": ("Kyiv is on alert. A bomb *killed two people in the Ukrainian capital.", ("Kyiv", "UA")),
    "unknown": (
        "Fighting has spread in Nigeria's Borno state. Gunmen *attacked the village of Qorvatu on Monday.",
        ("Borno State", "NG"),
    ),
    "foreign_namesake": (
        "KAMPALA, Uganda (Wire) - Gunmen *attacked the village of Springfield on Monday.",
        ("Uganda", "UG"),
    ),
    "country_as_owner": (
        "NAIROBI (Wire) - Gunmen *attacked guards at a U.S. embassy building on Monday.",
        ("Nairobi", "KE"),
    ),
    "country_as_nationality": (
        "LA PAZ (Wire) - Gunmen *killed two U.S. engineers. The U.S. citizens, who were born in Ohio, "
        "had worked in Bolivia for a U.S. company.",
        ("La Paz", "BO"),
    ),
    "lower_case_article": (
        "The United States said that soldiers *killed six farmers in el Salvador.",
        ("El Salvador", "SV"),
    ),
    "common_noun": (
        "Protests have spread in Phoenix, Arizona. Police *arrested two men in the Congress.",
        ("Phoenix", "US"),
    ),
    "dateline_and_other_town": (
        "NAIROBI (Wire) - Soldiers *killed nine farmers on Monday. The Kisumu fire brigade found the bodies.",
        ("Kenya", "KE"),
    ),
    "dateline_and_other_nationalities": (
        "GENEVA (Wire) - Ugandan and Kenyan envoys spoke here about Ugandan and Kenyan refugees. "
        "The Sudanese army *killed forty Sudanese rebels last week.",
        (None, None),
    ),
    "town_outside_lead": (
        "Kenyan police *arrested ten men. They gave no details. A fire broke out in Kisumu. "
        "The Mombasa council met.",
        ("Kenya", "KE"),
    ),
    "this_city": (
        "MOMBASA (Wire) - A bus burned in the town of Malindi. Gunmen have *killed six people in this city.",
        ("Mombasa", "KE"),
    ),
    "upper_case": (
        "BOGOTA, 9 JAN 90 -- GUERRILLAS *KILLED A NICE MAN IN YONDO, ANTIOQUIA DEPARTMENT, POLICE SAID.",
        ("Yondó", "CO"),
    ),
}


def build_document(doc_id, marked_text):
    trigger = re.search(r"\*(\w+)", marked_text)
    event_type = "Journey" if trigger[1] == "flew" else "Incident"
    event = {"type": event_type, "start": trigger.start(), "end": trigger.end() - 1}
    return {"id": doc_id, "text": marked_text.replace("*", ""), "events": [event]}


def read_events(result):
    return {row["doc_id"]: row for row in pq.read_table(result.folder / "events.parquet").to_pylist()}


@pytest.fixture(scope="module")
def extract(prefect, tmp_path_factory):
    directory = tmp_path_factory.mktemp("places")
    documents = [build_document(doc_id, text) for doc_id, (text, _) in CASES.items()]
    Image.new("RGB", (64, 64)).save(directory / "photo.png")
    image = {"path": "photo.png", "caption": "A rally in Lyon, France.", "event": {"type": "Incident"}}
    documents.append({"id": "photo", "images": [image]})
    (directory / "news.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    (directory / "ontology.yaml").write_text(ONTOLOGY)
    return lambda **settings: rolecall.extract(
        directory / "news.jsonl",
        given=["events", "boxes"],
        ontology=directory / "ontology.yaml",
        store=directory / "store",
        settings=settings,
    )


@pytest.fixture(scope="module")
def events(extract):
    return read_events(extract())


@pytest.mark.parametrize("doc_id", CASES)
def test_event_has_place(events, doc_id):
    assert (events[doc_id]["place_name"], events[doc_id]["country_code"]) == CASES[doc_id][1]


def test_all_columns_are_filled(events):
    expected_columns = {
        "admin1": "Nairobi County",
        "latitude": -1.283,
        "longitude": 36.817,
        "geonames_id": 184745,
        "geo_precision": "town",
        "place_text": "NAIROBI",
    }
    assert {column: events["here"][column] for column in expected_columns} == expected_columns
    assert (events["unknown"]["geo_precision"], events["unknown"]["place_text"]) == ("admin1", "Qorvatu")


def test_photo_has_the_place_of_its_caption(events):
    assert events["photo"]["place_name"] == "Lyon"


def test_cached_run_does_not_use_the_gazetteer(extract, events, monkeypatch):
    monkeypatch.setattr(Gazetteer, "__init__", lambda *_: pytest.fail("The gazetteer was created."))
    assert read_events(extract()) == events


def test_user_gazetteer_is_part_of_the_cache_key(extract, events, tmp_path):
    for latitude in (11.5, 11.75):
        (tmp_path / "villages.csv").write_text(f"name,lat,lon,country\nQorvatu,{latitude},13,Nigeria\n")
        result = extract(gazetteer=str(tmp_path / "villages.csv"))
        event = read_events(result)["unknown"]
        assert (event["place_name"], event["latitude"], event["geo_precision"]) == (
            "Qorvatu",
            latitude,
            "town",
        )
        assert list(get_computed_counts(result.run)) == ["resolve_places"]


def test_missing_user_gazetteer_is_an_error(extract):
    with pytest.raises(RolecallError, match=r"gazetteer = 'missing\.csv' is not a file"):
        extract(gazetteer="missing.csv")
