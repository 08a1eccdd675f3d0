"""A death toll as the count of an incident."""

import pytest

import rolecall

LEAD = "Gunmen attacked a market in Kano on Monday and killed three guards. "
EXPECTED_COUNTS = {
    "The toll rose to 40.": 40,
    "The death toll from the attack has risen from 31 to at least 40, police said.": 40,
    "Officials put the death toll at forty.": 40,
    "The death toll reached 1,200 on Tuesday.": 1200,
    "The death toll rose to 40 people.": 40,
    "The bridge toll rose to 40 naira.": 3,
    "The toll rose by 20 percent.": 3,
    "The attack took a heavy toll on 40 traders.": 3,
}


@pytest.fixture(scope="module")
def result(prefect, store):
    return rolecall.extract(texts={sentence: LEAD + sentence for sentence in EXPECTED_COUNTS}, store=store)


@pytest.mark.parametrize(("sentence", "expected_count"), EXPECTED_COUNTS.items())
def test_toll_is_the_count_of_a_death_event(result, sentence, expected_count):
    deaths = result.events.query("doc_id == @sentence and event_type == 'Life:Die' and status == 'happened'")
    victims = result.arguments[result.arguments.event_id.isin(deaths.event_id)].query("role == 'Victim'")
    assert victims.groupby("event_id")["count"].sum().max() == expected_count


def test_toll_replaces_the_partial_count_of_the_attack(prefect, store):
    incidents = rolecall.extract(LEAD + "The toll rose to 40.", store=store).incidents
    assert list(incidents.query("event_type == 'Conflict:Attack'").death_count) == [40]
