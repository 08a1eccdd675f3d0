"""The table `incidents`, through `extract`."""

import json

import pandas
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.commands import run_command
from support.results import get_computed_counts

import rolecall
from rolecall.outputs.incident_table import INCIDENT_FIELDS

REPORTS = [
    "Gunmen attacked a market in Kano on Monday, killing 12 people.",
    "Twelve people were killed when gunmen attacked a crowded market in Kano, Nigeria, on Monday.",
    "Armed men attacked traders in the Nigerian city of Kano on Monday. The attack killed 12 people.",
    "An attack on a market in Kano killed 12 people on March 4, police said.",
    "Police in Nigeria said that gunmen opened fire at a Kano market yesterday and killed 11 people.",
    "KANO, Nigeria — Gunmen attacked a market here on Monday. At least 12 people died in the attack.",
    "Monday's attack on a market in Kano left 12 people dead, a hospital said.",
    "Militants raided the main market of Kano on Monday and killed 14 people, residents said.",
    "A shooting at a market in Kano, northern Nigeria, killed 12 people on Monday.",
    "Gunmen on motorcycles attacked shoppers at a market in Kano on Monday. No group claimed the attack.",
]
OTHER_REPORTS = [
    *(
        f"Gunmen attacked a market in Kano on {day}, killing 12 people."
        for day in ("Sunday", "Saturday", "Friday", "February 20", "January 8")
    ),
    *(
        f"Gunmen attacked a market in {town} on Monday, killing 12 people."
        for town in ("Kaduna", "Maiduguri", "Sokoto", "Lagos", "Mogadishu")
    ),
]
DOCUMENTS = pandas.DataFrame(
    [{"id": f"same-{index}", "text": text} for index, text in enumerate(REPORTS)]
    + [{"id": f"other-{index}", "text": text} for index, text in enumerate(OTHER_REPORTS)]
).assign(date="2024-03-05")


@pytest.fixture(scope="module")
def result(prefect, store):
    return rolecall.extract(DOCUMENTS, store=store)


def test_ten_reports_of_one_attack_among_ten_similar_attacks(result):
    attacks = result.incidents.query("event_type == 'Conflict:Attack'").sort_values("document_count")
    assert list(attacks.document_count) == [1] * 10 + [10]
    attack = attacks.iloc[-1]
    assert list(attack.doc_ids) == [f"same-{index}" for index in range(10)]
    assert (attack.event_date, attack.place_name, attack.country_code) == ("2024-03-04", "Kano", "NG")
    assert (attack.death_count, attack.death_count_min, attack.death_count_max) == (12, 11, 14)
    assert set(attacks.death_count) == {12}


def test_every_event_belongs_to_one_incident(result):
    assert pq.read_schema(result.folder / "incidents.parquet").equals(pa.schema(INCIDENT_FIELDS))
    incidents = result.incidents.set_index("incident_id")
    assert result.events.incident_id.value_counts(dropna=False).to_dict() == incidents.event_count.to_dict()
    assert set(incidents.cause_incident_id.dropna()) <= set(incidents.index)


def test_incidents_depend_neither_on_the_order_nor_on_the_batches(result, store):
    other_result = rolecall.extract(DOCUMENTS[::-1], store=store, settings={"batch_documents": 7})
    pandas.testing.assert_frame_equal(other_result.incidents, result.incidents)
    assert get_computed_counts(other_result.run) == {}


def test_sql_and_inspect_show_incidents(result):
    query = (
        "SELECT count(DISTINCT doc_id) AS sources FROM incidents JOIN events USING (incident_id) "
        "WHERE death_count_max = 14 AND cause_incident_id IS NULL"
    )
    assert json.loads(run_command("inspect", result.folder, "--sql", query, "--json")) == {"sources": 10}
    (summary_line,) = (line for line in result.run["summary"] if line.startswith("Incidents: "))
    assert "Conflict:Attack 11" in summary_line
    assert summary_line in run_command("inspect", result.folder)
