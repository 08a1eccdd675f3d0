"""`rolecall export`: spreadsheets, documents to train on, and COCO."""

import json
import shutil
from unittest.mock import Mock

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.commands import query_rows, run_command
from support.factories import (
    ATTACK,
    NEWS,
    SIEGE,
    build_text_event,
    write_fake_news_output,
    write_fake_output,
    write_fake_siege_output,
)
from support.results import get_roles, read_run, read_sheet

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.corpora.datasets import read_corpus
from rolecall.errors import RolecallError
from rolecall.evaluation.predictions import read_predictions
from rolecall.ingestion.jsonl import read_labelled_documents
from rolecall.outputs import spreadsheets


@pytest.fixture
def output_directory(tmp_path):
    return write_fake_news_output(tmp_path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_spreadsheet_has_one_row_per_event_and_one_column_per_role(output_directory, suffix):
    file = output_directory.parent / "new" / f"events{suffix}"
    assert "Wrote 5 events" in run_command("export", output_directory, "--out", file)
    first_row, _, photo, _, last = read_sheet(file)
    assert first_row == {
        "doc_id": "port",
        "title": "Trouble at the port",
        "date": "2024-03-05",
        "event_type": ATTACK,
        "modality": "text",
        "score": 0.95,
        "trigger": "attacked",
        "status": "happened",
        "event_summary": "Rebels attacked convoy at Kestria.",
        "incident_id": "0",
        "Attacker": "Rebels",
        "Target": "convoy",
        "Place": "Kestria",
        "sentence": "😀 Rebels attacked a convoy in Kestria.",
        "start": 9,
        "end": 17,
        "event_id": f"port#9-17#{ATTACK}",
        "linked_events": f"port#port.png#{ATTACK}",
        "source": "port.jsonl",
    }
    assert (photo["Target"], photo["image"]) == ("truck [5, 5, 60, 40]: A burnt lorry.", "port.png")
    assert last["Place"] == "São Brás"


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_spreadsheet_has_names_and_counts_and_lists_other_statuses_last(tmp_path, suffix):
    output = run_command(
        "export", write_fake_siege_output(tmp_path), "--out", file := tmp_path / f"a{suffix}"
    )
    assert "Not counted as happened: 1 negated, 1 planned" in output
    attack, death, *_ = rows = read_sheet(file)
    assert [(row["status"], row["event_summary"]) for row in rows] == [
        ("happened", "Tom Vale attacked a convoy at Kestria."),
        ("happened", "Two guards and a driver died."),
        ("negated", "Did not happen: Arrest-Jail (Agent: Police; Person: Ada Roe)."),
        ("planned", "Only planned: Attack (Attacker: army; Target: Valdoria)."),
    ]
    assert (attack["Attacker"], attack["Attacker_count"], attack["Target"]) == ("Tom Vale", 1, "a convoy")
    assert (death["Victim"], death["Victim_count"]) == ("Two guards; a driver", 3)


def test_xlsx_omits_empty_count_columns_and_styles_other_statuses(tmp_path):
    run_command("export", output_directory := write_fake_siege_output(tmp_path), "--out", tmp_path / "a.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in header if cell.value.endswith(("_count", "_name", "_phrase"))] == [
        "place_name",
        "Attacker_count",
        "Victim_count",
        "Person_count",
    ]
    assert [bool(row[0].font.italic) for row in rows] == [False, False, True, True]
    query = "SELECT sum(Victim_count)::INT AS victims, sum(Target_count) AS targets FROM event_rows"
    assert query_rows(output_directory, "--sql", query) == [{"victims": 3, "targets": None}]


def test_labelled_documents_keep_offsets_and_events_of_every_status(tmp_path):
    run_command("export", write_fake_siege_output(tmp_path), "--out", file := tmp_path / "a.jsonl")
    events = json.loads(file.read_text())["events"]
    arguments = [argument for event in events for argument in event["arguments"]]
    assert [event["text"] for event in events] == ["arrest", "attacked", "bomb", "killed"]
    assert [argument["text"] for argument in arguments[:3]] == ["Police", "mayor", "He"]
    assert all(SIEGE[argument["start"] : argument["end"]] == argument["text"] for argument in arguments)


@pytest.mark.parametrize(("suffix", "prefix"), [(".csv", "'"), (".xlsx", "")])
def test_formulas_control_characters_and_long_values_are_exported_as_text(tmp_path, suffix, prefix):
    formulas = ["=1+1", "+44 20", "-2+3", "@SUM(A1)", " =2", "\t=3"]
    plain = {"#N/A": "#N/A", "_x0041_": "_x0041_", 'a,"b"\nc': 'a,"b"\nc', "x\0y\x1bz\uffff": "x y z "}
    fillers = {f"R{index}": text for index, text in enumerate([*formulas, *plain])} | {
        "Date": "May",
        "=A1": "hit",
    }
    ontology = Ontology(events={"E": {"template": " ".join(f"[{role}]" for role in fillers)}})
    text = " ".join(["hit", *fillers.values()])
    event = build_text_event(text, "E", "hit", **fillers)
    event["arguments"].append(build_text_event(text, "E", "hit", Date="hit")["arguments"][0])
    write_fake_output(
        [{"id": "a", "title": "😀" * 20_000, "text": text, "events": [event]}], tmp_path / "out", ontology
    )
    documents = pq.read_table(file := tmp_path / "out" / "documents.parquet")
    for name, value in {"Score": -3, "post": 1234567890123456789, "tags": ["é"]}.items():
        documents = documents.append_column(name, pa.array([value]))
    pq.write_table(documents, file)

    assert "Cut 1 cell" in run_command("export", tmp_path / "out", "--out", tmp_path / f"a{suffix}")
    (row,) = read_sheet(tmp_path / f"a{suffix}")
    assert [row[f"R{index}"] for index in range(10)] == [
        *(prefix + text for text in formulas),
        *plain.values(),
    ]
    assert (row["Date_role"], row[f"{prefix}=A1"], row["title"]) == ("May; hit", "hit", "😀" * 16_382 + "…")
    assert (row["Score_input"], row["post"], row["tags"]) == (-3, "1234567890123456789", '["é"]')


def test_header_lists_recorded_roles_when_there_are_no_events(tmp_path):
    write_fake_output(NEWS[2:], out := tmp_path / "out")
    (out / "run.json").write_text(json.dumps(read_run(out) | {"roles": {ATTACK: ["Attacker", "Target"]}}))
    for suffix in ("csv", "xlsx", "json"):
        assert "Wrote 0 " in run_command("export", out, "--out", tmp_path / f"a.{suffix}")
    assert '"place_text","incident_id","Attacker","Target","sentence"' in (tmp_path / "a.csv").read_text()


def test_existing_file_is_replaced_only_by_a_successful_forced_export(output_directory, monkeypatch):
    (existing_file := output_directory.parent / "mine.xlsx").write_text("corrected")
    original_paths = set(output_directory.parent.rglob("*"))
    monkeypatch.setattr(spreadsheets, "MAX_ROWS", 3)
    for options, message in [
        ([existing_file], "--force"),
        ([existing_file, "--force"], r"Export a \.csv"),
        ([output_directory / "run.json", "--force"], "run's output files"),
        ([output_directory, "--force", "--format", "csv"], "Name a file"),
        ([output_directory.parent / "a.xls"], r"End it in \.csv"),
        ([existing_file, "--format", "cooc"], "Did you mean 'coco'"),
        ([existing_file / "a.csv"], "can't be written"),
    ]:
        with pytest.raises(RolecallError, match=message):
            run_command("export", output_directory, "--out", *options)
    assert (existing_file.read_text(), set(output_directory.parent.rglob("*"))) == (
        "corrected",
        original_paths,
    )
    run_command("export", output_directory, "--out", existing_file, "--force", "--format", "csv")
    assert "Kestria" in existing_file.read_text()


def test_exported_documents_round_trip_with_labels_and_photos(output_directory):
    run_command("export", output_directory, "--out", file := output_directory.parent / "labels" / "a.jsonl")
    port, town, weather = read_labelled_documents(file)
    assert port.resolve_file(port.images[0]).samefile(output_directory.parent / "port.png")
    assert (port.title, port.events[0].images, weather.events) == (NEWS[0]["title"], ["../port.png"], [])
    assert port.images[0].event.model_dump()["arguments"] == [{"role": "Target", "box": (5, 5, 60, 40)}]
    assert [
        (argument.role, town.text[argument.start : argument.end]) for argument in town.events[1].arguments
    ] == [
        ("Attacker", "rebels"),
        ("Target", "police"),
        ("Place", "São Brás"),
    ]
    (output_directory.parent / "port.png").unlink()
    assert "missing from the disk" in run_command("export", output_directory, "--out", file, "--force")


def test_training_on_a_corrected_export_changes_the_prediction(demo, extract, warm_store, tmp_path):
    from rolecall.flows.train import train

    run_command("export", demo.out, "--out", file := tmp_path / "labels.jsonl")
    incorrect_label = '"role": "Target", "text": "office"'
    assert incorrect_label in file.read_text()
    corrected = file.read_text().replace(incorrect_label, incorrect_label.replace("Target", "Place"))
    file.write_text(corrected.replace('"checked": false', '"checked": true'))
    training_settings = {"fewest_steps": 60, "image_epochs": 1}
    record = train([str(file)], str(tmp_path / "heads"), store=str(warm_store), settings=training_settings)
    assert "matcher (photos): 1 from labels.jsonl" in record["summary"]
    result = extract(shutil.copy(demo.inputs / "harbour-protest.txt", tmp_path), model=tmp_path / "heads")
    assert {("Attacker", "men"), ("Place", "office")} <= get_roles(result, "attacked")


def test_coco_deduplicates_photos_and_clips_boxes(output_directory):
    duplicate = json.loads(json.dumps({**NEWS[0], "id": "twin"}))
    duplicate["images"][0]["event"]["arguments"].append({"role": "Attacker", "box": [70, -4, 95, 30]})
    write_fake_output([NEWS[0], duplicate], output_directory)
    run_command("export", output_directory, "--out", file := output_directory.parent / "boxes.json")
    coco = json.loads(file.read_text())
    assert coco["images"] == [{"id": 1, "file_name": "port.png", "width": 80, "height": 60}]
    names = {category["id"]: category["name"] for category in coco["categories"]}
    assert [
        (
            annotation["id"],
            annotation["image_id"],
            names[annotation["category_id"]],
            annotation["bbox"],
            annotation["area"],
        )
        for annotation in coco["annotations"]
    ] == [
        (1, 1, "Target", [5, 5, 55, 35], 1925),
        (2, 1, "Attacker", [70, 0, 10, 30], 300),
    ]
    assert coco["annotations"][0]["attributes"] == {
        "event_type": ATTACK,
        "label": "truck",
        "description": "A burnt lorry.",
    }


def test_exported_documents_are_labels_only_when_checked(output_directory):
    run_command("export", output_directory, "--out", file := output_directory.parent / "labels.jsonl")
    exported_text = file.read_text()
    file.write_text(exported_text.replace('"checked": false', '"checked": true', 1))
    with pytest.raises(RolecallError, match='"checked" is false in 2 of 3 documents'):
        read_corpus(file, load_ontology())
    gold = {document.id: document for document in read_labelled_documents(file)}
    assert read_predictions(file, gold, load_ontology()).keys() == gold.keys()
    file.write_text(exported_text.replace('"checked": false', '"checked": true'))
    assert len(read_corpus(file, load_ontology()).documents) == 3


@pytest.mark.parametrize("error", [KeyError("score"), PermissionError("events.parquet")])
def test_read_errors_are_not_reported_as_write_errors(output_directory, monkeypatch, error):
    with pytest.raises(RolecallError, match="can't be written"):
        run_command("export", output_directory, "--out", output_directory / "run.json" / "events.csv")
    monkeypatch.setattr("rolecall.outputs.export.build_event_rows", Mock(side_effect=error))
    with pytest.raises(type(error)):
        run_command("export", output_directory, "--out", output_directory.parent / "events.csv")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_added_columns_of_each_table_are_exported_and_inspected(tmp_path, suffix):
    text = "Rebels and pirates attacked a convoy."
    event = build_text_event(text, ATTACK, "attacked", Attacker="Rebels", Target="convoy")
    event["arguments"] += build_text_event(text, ATTACK, "attacked", Attacker="pirates")["arguments"]
    write_fake_output([{"id": "a", "text": text, "events": [event]}], output_directory := tmp_path / "out")
    for table_name, column, values in [
        ("documents", "language", ["en"]),
        ("events", "altitude", [1.5]),
        ("events", "title", ["A raid"]),
        ("arguments", "age", [None, None, 3]),
    ]:
        file = output_directory / f"{table_name}.parquet"
        pq.write_table(pq.read_table(file).append_column(column, pa.array(values)), file)
    run_command("export", output_directory, "--out", tmp_path / f"a{suffix}")
    (row,) = read_sheet(tmp_path / f"a{suffix}")
    assert (row["language"], row["altitude"], row["title_event"]) == ("en", 1.5, "A raid")
    assert (row["Attacker"], row["Attacker_age"]) == ("Rebels; pirates", "; 3")
    assert not {"title", "Target_age"} & row.keys()
    view = run_command("inspect", output_directory, "--document", "a")
    assert [value for value in ("language: en", "altitude: 1.5", "age: 3") if value not in view] == []
