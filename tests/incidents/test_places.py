"""The gazetteer, disambiguation and captions, none of which needs a model."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.incidents.places.document_places import DocumentPlaces
from rolecall.incidents.places.event_places import find_caption_place
from rolecall.incidents.places.gazetteer import Gazetteer, get_country, get_province
from rolecall.incidents.places.names import normalize_name
from rolecall.incidents.places.rows import ROW_SCHEMA, StoredPlaces, build_row

GAZETTEER = Gazetteer()


def resolve_caption(caption, dateline=""):
    reference = find_caption_place(DocumentPlaces(GAZETTEER, "", [], dateline, [caption]).caption_mentions[0])
    place = reference and reference.place
    return place and (place.place_name, place.country_code, place.geo_precision)


@pytest.mark.parametrize(
    ("name", "expected_key"),
    [("St. John’s", "saint johns"), ("ŁÓDŹ", "lodz"), ("Deir ez-Zor", "deir ez zor"), ("U.S.", "us")],
)
def test_normalize_name(name, expected_key):
    assert normalize_name(name) == expected_key


@pytest.mark.parametrize(
    ("caption", "expected_place"),
    [
        ("A rally in Paris.", ("Paris", "FR", "town")),
        ("A rally in Paris, Texas.", ("Paris", "US", "town")),
        ("A rally in Portland, Ore.", ("Portland", "US", "town")),
        ("A rally in Tripoli, Lebanon, May 2, 2019.", ("Tripoli", "LB", "town")),
        ("A rally in Bombay.", ("Mumbai", "IN", "town")),
        ("A rally in Burma.", ("Myanmar", "MM", "country")),
        ("A rally in Washington.", ("Washington", "US", "town")),
        ("A rally in Washington state.", ("Washington", "US", "admin1")),
        ("A rally in Aleppo province.", ("Aleppo", "SY", "admin1")),
        ("A rally in the northern Syrian city of Aleppo.", ("Aleppo", "SY", "town")),
        ("Rubble in Tel Rifaat, Syria.", ("Tall Rif‘at", "SY", "town")),
        ("Rubble in Qorvatu, Borno state.", ("Borno State", "NG", "admin1")),
        ("Rubble in Springfield, Kenya.", ("Kenya", "KE", "country")),
        ("Refugees from Mosul arrive in Erbil.", ("Erbil", "IQ", "town")),
        ("A boat in the Mediterranean.", None),
        ("Police arrest a man.", None),
    ],
)
def test_caption_place(caption, expected_place):
    assert resolve_caption(caption) == expected_place


@pytest.mark.parametrize(
    ("dateline", "expected_country"), [("ISLAMABAD", "PK"), ("NEW DELHI", "IN"), ("SUKKUR, Pakistan", "PK")]
)
def test_dateline_selects_among_namesakes(dateline, expected_country):
    assert resolve_caption("A rally in Hyderabad.", dateline) == ("Hyderabad", expected_country, "town")


@pytest.mark.parametrize(
    ("caption", "expected_place"),
    [
        ("A fire in the Jamaica neighborhood.", ("Kenya", "KE", "country")),
        ("A fire in Jamaica district.", ("Kenya", "KE", "country")),
        ("A fire at the Boston hotel.", ("Kenya", "KE", "country")),
        ("A fire at a Boston hotel.", ("Boston", "US", "town")),
        ("A fire at the Mombasa hotel.", ("Mombasa", "KE", "town")),
    ],
)
def test_site_name_is_no_country_or_distant_town(caption, expected_place):
    assert resolve_caption(caption, "NAIROBI, Kenya") == expected_place


def test_town_has_its_geonames_record_and_regions():
    (town,) = [place for place, _ in GAZETTEER.find_entries("nairobi") if place.is_capital]
    assert (town.geonames_id, round(town.latitude, 1), round(town.longitude, 1)) == (184745, -1.3, 36.8)
    assert get_country("KE").contains(get_province(town))
    assert get_province(town).contains(town)
    assert not town.contains(get_province(town))


@given(
    st.sampled_from(["Salem", "Clinton", "San Rafael", "Newtown", "Qorvatu", "Santa Rosa", "Richmond"]),
    st.sampled_from([("Kenya", "KE"), ("Nepal", "NP"), ("Yemen", "YE"), ("Ukraine", "UA")]),
    st.sampled_from(["A fire in {}, {}.", "A fire in the village of {} in northern {}."]),
)
def test_qualified_village_stays_in_its_country(village, country, template):
    assert resolve_caption(template.format(village, country[0]))[1] == country[1]


WORDS = [
    "in",
    "near",
    "of",
    "the",
    ",",
    ".",
    "-",
    "'s",
    "al",
    "Paris",
    "TEXAS",
    "Kenyan",
    "province",
    "Qor",
    "de",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=5), max_size=25).map(" ".join), st.text(max_size=9))
def test_mentions_are_disjoint_parts_of_the_text_and_survive_storage(caption, dateline):
    places = DocumentPlaces(GAZETTEER, "", [], dateline, [caption])
    (mentions,) = places.caption_mentions
    bounds = [index for mention in mentions for index in (mention.start, mention.end)]
    assert bounds == sorted(bounds)
    assert all(mention.reference.text in " ".join(caption.split()) for mention in mentions)
    (row,) = pa.Table.from_pylist([build_row(places, [])], ROW_SCHEMA).to_pylist()
    assert (StoredPlaces(row).caption_mentions, StoredPlaces(row).main_reference) == (
        [mentions],
        places.main_reference,
    )
