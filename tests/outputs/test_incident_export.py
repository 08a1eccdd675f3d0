"""`rolecall export` of incidents: spreadsheets and GeoJSON."""

import json
from pathlib import Path

import openpyxl
import pytest
from support.commands import run_command
from support.factories import ATTACK, write_fake_output
from support.incident_outputs import (
    build_document,
    build_participants,
    write_fake_incident_output,
    write_incident_output,
)
from support.results import read_sheet
from support.samples import read_inputs

from rolecall.errors import RolecallError


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    return write_fake_incident_output(tmp_path_factory.mktemp("incidents"))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_spreadsheet_has_one_row_per_incident_with_its_sources(output_directory, tmp_path, suffix):
    file = tmp_path / f"incidents{suffix}"
    message = run_command("export", output_directory, "--table", "incidents", "--out", file)
    assert "Wrote 6 incidents" in message and "1 negated" in message and "cause_incident_id" in message
    rows = {row["incident_id"]: row for row in read_sheet(file)}
    assert list(rows) == ["men", "convoy", "guards", "farm", "mill", "clinic"]
    expected_cells = {
        "event_date": "2024-03-04",
        "place_name": "Goma",
        "country_code": "CD",
        "Attacker": "Ridge Front",
        "Target": "a convoy",
        "death_count": 12,
        "death_count_min": 9,
        "latitude": -1.674,
        "document_count": 2,
        "doc_ids": "wire; daily",
        "titles": "Convoy attacked; ",
        "sources": "wire.jsonl; daily.jsonl",
        "images": "convoy.png",
    }
    assert {name: rows["convoy"][name] for name in expected_cells} == expected_cells
    assert rows["convoy"]["sentences"].splitlines() == [
        "[wire] The Ridge Front attacked a convoy in Goma on Monday.",
        "[daily] Twelve died in Monday’s ambush in Goma.",
        "[wire] Nine guards were killed.",
    ]
    assert (rows["guards"]["Victim_count"], rows["guards"]["cause_incident_id"]) == (9, "convoy")
    assert (rows["farm"]["death_count"], "death_count" in rows["mill"]) == (0, False)


def test_a_spreadsheet_holds_events_unless_incidents_are_selected(output_directory, tmp_path):
    assert "Wrote 8 events" in run_command("export", output_directory, "--out", tmp_path / "a.csv")
    run_command("export", output_directory, "--table", "incidents", "--out", tmp_path / "a.xlsx")
    assert openpyxl.load_workbook(tmp_path / "a.xlsx").sheetnames == ["incidents"]


@pytest.mark.parametrize(("suffix", "prefix"), [(".csv", "'"), (".xlsx", "")])
def test_formulas_stay_text_and_roles_keep_clear_of_fixed_columns(tmp_path, suffix, prefix):
    formula = "=1+1"
    document = build_document(formula, ("They attacked.", "a", ATTACK, "attacked", {}), title=formula)
    incident = {"summary": formula, "place_name": formula, "participants": build_participants(Status=formula)}
    write_incident_output([document], {"a": incident}, tmp_path / "out")
    run_command("export", tmp_path / "out", "--table", "incidents", "--out", file := tmp_path / f"a{suffix}")
    (row,) = read_sheet(file)
    assert {row[name] for name in ("summary", "place_name", "Status_role", "doc_ids", "titles")} == {
        prefix + formula
    }


def test_an_exported_spreadsheet_is_not_read_as_articles(output_directory, tmp_path):
    run_command("export", output_directory, "--table", "incidents", "--out", file := tmp_path / "a.csv")
    documents, (problem,) = read_inputs([file])
    assert documents == [] and "Rolecall found" in problem.reason


def test_geojson_has_one_feature_per_incident(output_directory, tmp_path):
    message = run_command("export", output_directory, "--out", file := tmp_path / "map.geojson")
    assert "Wrote 6 incidents" in message and "null geometry: 2 incidents" in message
    collection = json.loads(file.read_bytes())
    features = {feature["id"]: feature for feature in collection["features"]}
    assert (collection["type"], len(features)) == ("FeatureCollection", 6)
    assert features["convoy"]["geometry"] == {"type": "Point", "coordinates": [29.228, -1.674]}
    assert features["convoy"]["properties"]["Attacker"] == "Ridge Front"
    assert features["mill"]["geometry"] is None


def test_an_output_without_events_exports_no_incidents(tmp_path):
    write_fake_output([{"id": "weather", "text": "It rained."}], tmp_path / "out")
    for name in ("a.csv", "a.xlsx", "a.geojson"):
        arguments = ["--table", "incidents", "--out", tmp_path / name]
        assert "Wrote 0 incidents" in run_command("export", tmp_path / "out", *arguments)


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        ("incident", "a.csv", "'incident' can't be exported.*incidents"),
        ("incidents", "a.jsonl", "can't be written as jsonl"),
        ("events", "a.geojson", "can't be written as geojson"),
    ],
)
def test_a_table_that_the_format_cannot_hold_is_refused(output_directory, tmp_path, table, name, message):
    with pytest.raises(RolecallError, match=message):
        run_command("export", output_directory, "--table", table, "--out", tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_an_earlier_release_has_no_incidents_to_export(tmp_path):
    released_directory = Path(__file__).resolve().parents[1] / "released" / "2b787c2" / "results"
    with pytest.raises(RolecallError, match="without incidents"):
        run_command("export", released_directory, "--out", tmp_path / "a.geojson")
    assert list(tmp_path.iterdir()) == []
