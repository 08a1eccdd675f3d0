"""The files that earlier releases wrote open completely. tests/released/README.md gives their origin."""

import json
import shutil
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.commands import query_rows, run_command
from support.factories import ANNOTATION_COLUMNS

from rolecall.cache.run_history import read_run_history
from rolecall.cache.store import Store
from rolecall.config.grids import Grid
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import load_settings
from rolecall.errors import RolecallError
from rolecall.evaluation.history import History
from rolecall.evaluation.predictions import read_predictions
from rolecall.extraction.heads import BUILTIN_HEADS_DIRECTORY, Heads
from rolecall.ingestion.jsonl import read_labelled_documents
from rolecall.models.genearl.prompts import load_prompt
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.tables import COLUMNS
from rolecall.utils.yaml_file import read_yaml

RELEASED_DIRECTORY = Path(__file__).parents[1] / "released"
VERSIONS = {"b8207f0": "0.1.0", "2b787c2": "0.2.0"}
only_first_release = pytest.mark.parametrize("commit", ["b8207f0"])
only_second_release = pytest.mark.parametrize("commit", ["2b787c2"])


@pytest.fixture(params=VERSIONS)
def commit(request):
    return request.param


@pytest.fixture
def release_directory(commit, tmp_path):
    """A copy of the release's files, with the recorded input paths rewritten to point into the copy."""
    shutil.copytree(RELEASED_DIRECTORY / commit, tmp_path, dirs_exist_ok=True)
    shutil.copytree(RELEASED_DIRECTORY / "b8207f0" / "news", tmp_path / "news", dirs_exist_ok=True)
    for table_name, column in (("documents", "source"), ("images", "file")):
        for file in tmp_path.glob(f"results/{table_name}.parquet"):
            table = pq.read_table(file)
            paths = [path.replace("/tmp/example", str(tmp_path)) for path in table[column].to_pylist()]
            pq.write_table(table.set_column(table.column_names.index(column), column, pa.array(paths)), file)
    return tmp_path


def assert_fields_preserved(stored_value, loaded_value):
    """Assert that `loaded_value` contains every field of `stored_value`. It may have additional keys."""
    if isinstance(stored_value, dict):
        for key, value in stored_value.items():
            assert_fields_preserved(value, loaded_value[key])
    elif isinstance(stored_value, list):
        for stored_item, loaded_item in zip(stored_value, loaded_value, strict=True):
            assert_fields_preserved(stored_item, loaded_item)
    else:
        assert loaded_value == stored_value


def test_reader_returns_all_stored_values_with_the_current_columns(release_directory):
    reader = OutputReader(release_directory / "results")
    for name, columns in COLUMNS.items():
        added_columns = ANNOTATION_COLUMNS.get(name, pa.schema({}))
        id_columns = ["incident_id"] if name == "events" else []
        assert reader.read(name).column_names == [*columns.split(), *added_columns.names, *id_columns]
        assert [reader.read(name).field(field.name) for field in added_columns] == list(added_columns)
    for file in reader.path.glob("*.parquet"):
        assert_fields_preserved(pq.read_table(file).to_pylist(), reader.read(file.stem).to_pylist())


def test_each_event_is_one_incident(commit):
    query = "SELECT *, doc_ids = [doc_id] AS is_source FROM events JOIN incidents USING (incident_id)"
    rows = query_rows(RELEASED_DIRECTORY / commit / "results", "--sql", query)
    assert [(row["event_count"], row["is_source"]) for row in rows] == [(1, True)] * 5
    assert "Men attacked office at Valdoria." in [row["summary"] for row in rows]


def test_inspect_shows_every_row(commit):
    output_directory = RELEASED_DIRECTORY / commit / "results"
    assert "Made from: /tmp/example/news" in run_command("inspect", output_directory)
    row_counts = {"documents": 3, "events": 5, "arguments": 12, "links": 1, "problems": 1, "images": 2}
    row_counts["event_rows"] = row_counts["events"]
    assert {name: len(query_rows(output_directory, "--table", name)) for name in row_counts} == row_counts
    assert f"with Rolecall {VERSIONS[commit]}" in run_command("inspect", output_directory)
    assert "Vehicle: box [20, 45, 120, 98]" in run_command("inspect", output_directory, "--document", "post")
    query = "SELECT Attacker, Place, date FROM event_rows WHERE Target = 'office'"
    assert query_rows(output_directory, "--sql", query) == [
        {"Attacker": "men", "Place": "Valdoria", "date": None}
    ]


def test_events_without_a_status_are_counted(commit):
    output_directory = RELEASED_DIRECTORY / commit / "results"
    assert "Events: 5 of unknown status" in run_command("inspect", output_directory)
    query = "SELECT status, event_summary, Attacker_count FROM event_rows WHERE Target = 'office'"
    assert query_rows(output_directory, "--sql", query) == [
        {"status": None, "event_summary": "Men attacked office at Valdoria.", "Attacker_count": None}
    ]


def test_rebuilt_report_shows_every_event_and_photo(release_directory, page):
    (report_file := release_directory / "results" / "report.html").unlink()
    run_command("report", report_file.parent)
    page.goto(report_file.as_uri())
    page.locator("#status:not(:empty)").wait_for()
    assert (page.locator("#status").text_content(), page.locator(".event").count()) == ("5 events", 5)
    assert "no status" in page.locator("body > .warning").text_content()
    assert "[" not in "".join(page.locator(".template").all_text_contents())
    page.get_by_label("Found in").select_option("Photo")
    assert page.locator(".photo img[src^='data:image/jpeg']").count() == 2
    assert page.locator(".box").count() == 2


def test_rebuilt_report_handles_missing_photos_and_an_unrecorded_ontology(release_directory, page):
    (report_file := release_directory / "results" / "report.html").unlink()
    (release_directory / "news" / "bus.png").unlink()
    (release_directory / "news" / "world" / "harbour_1.png").write_text("corrupt")
    record_file = report_file.with_name("run.json")
    record_file.write_text(json.dumps(json.loads(record_file.read_text()) | {"ontology": "mine.yaml"}))
    run_command("report", report_file.parent)
    page.goto(report_file.as_uri())
    page.locator("#status:not(:empty)").wait_for()
    summaries = page.locator(".template").all_text_contents()
    assert len(summaries) == 5 and "Attack (men Attacker; office Target; Valdoria Place)." in summaries
    assert set(page.locator("figure .warning").all_text_contents()) == {"The photo could not be read."}


def test_every_export_format_is_written_and_the_output_can_be_scored(release_directory, monkeypatch):
    monkeypatch.chdir(release_directory)
    for name in ("a.csv", "a.xlsx", "a.jsonl", "a.json"):
        assert len(run_command("export", "results", "--out", name).splitlines()) == 1
    assert len(Path("a.csv").read_text().splitlines()) == openpyxl.load_workbook("a.xlsx").active.max_row == 6
    documents = read_labelled_documents(Path("a.jsonl"))
    assert [len(document.events) for document in documents] == [1, 0, 2]
    assert [box.label for box in documents[0].images[0].boxes] == ["bus", "person"]
    coco = json.loads(Path("a.json").read_text())
    assert [(image["file_name"], image["width"], image["height"]) for image in coco["images"]] == [
        ("news/bus.png", 160, 120),
        ("news/world/harbour_1.png", 80, 60),
    ]
    assert [box["bbox"] for box in coco["annotations"]] == [[20, 45, 100, 53], [132, 55, 14, 45]]
    gold = {document.id: document for document in documents}
    predictions = read_predictions(Path("results"), gold, load_ontology())
    assert [len(labels.triggers) for labels in predictions.values()] == [1, 0, 2]


@only_first_release
def test_coco_export_reports_a_missing_photo_whose_size_was_not_recorded(release_directory):
    (release_directory / "news" / "bus.png").unlink()
    with pytest.raises(RolecallError, match=r"size of .*bus\.png.*extract again"):
        run_command("export", release_directory / "results", "--out", release_directory / "a.json")


@only_first_release
def test_store_is_listed_and_pruned(release_directory):
    store = release_directory / "store"
    (history_file,) = store.glob("history/*/*.json")
    assert "sentencex=1.0.32" in run_command("inspect", "--store", store)
    assert len(query_rows("--store", store, "--table", "stages")) == 6
    assert len(query_rows("--store", store, "--table", "predict_triggers/5437b277")) == 4
    run_command("prune", "--store", store, "--max-size", 0)
    assert {file.name for file in store.rglob("*.*")} == {"table.json", history_file.name}


def test_history_entry_is_loaded_as_the_baseline(release_directory):
    (file,) = release_directory.glob("store/history/*/*.json")
    history = History(Store(str(release_directory / "store")), file.parent.name)
    assert history.baseline.model_dump(mode="json") == json.loads(file.read_text())


def test_ontology_is_loaded_with_every_field(commit):
    file = RELEASED_DIRECTORY / commit / "ontology.yaml"
    assert_fields_preserved(read_yaml(file), load_ontology(file).model_dump(mode="json"))


def test_grid_expands_to_a_cell_for_each_variant_and_seed(release_directory, monkeypatch):
    for name in ("wikievents", "rams", "geneva", "gum", "m2e2", "photos"):
        (release_directory / name).mkdir()
    (release_directory / "photos" / "labelled.jsonl").touch()
    monkeypatch.setenv("ROLECALL_DATA", str(release_directory))
    stored_fields = read_yaml(file := release_directory / "grid.yaml")
    grid = Grid(file, None, {})
    assert_fields_preserved(stored_fields, grid.spec.model_dump())
    assert len(grid.cells) == len(stored_fields["variants"]) * len(stored_fields.get("seeds", [0]))


def test_model_card_keeps_its_architecture_and_thresholds(commit, release_directory):
    model_directory = release_directory / "heads"
    if commit == "2b787c2":
        for weights_file in BUILTIN_HEADS_DIRECTORY.glob("*.safetensors"):
            shutil.copy(weights_file, model_directory)
    stored_fields = json.loads((model_directory / "model.json").read_text())
    heads = Heads(model_directory)
    assert_fields_preserved(stored_fields | {"format": 2}, heads.card.model_dump(mode="json"))
    settings = heads.bind_settings(load_settings())
    expected_thresholds = {"b8207f0": (0.7, 0.4), "2b787c2": (0.3, 0.35)}[commit]
    assert (settings.trigger_threshold, settings.role_threshold) == expected_thresholds


@pytest.mark.parametrize("prompt_type", ["caption", "describe", "event", "label", "look"])
def test_prompt_is_loaded_with_every_field(prompt_type):
    file = RELEASED_DIRECTORY / "2b787c2" / "prompts" / f"{prompt_type}.yaml"
    assert_fields_preserved(read_yaml(file), load_prompt(prompt_type, str(file)).model_dump())


@only_second_release
def test_run_records_are_listed(release_directory):
    runs = list(read_run_history(Store(str(release_directory / "store"))))
    assert [(run.flow, run.computed, len(run.shards)) for run in runs] == [
        ("benchmark", 8, 9),
        ("extract", 217, 16),
    ]


@only_second_release
def test_stored_endpoint_replies_are_reused_without_a_request(release_directory, prefect, monkeypatch):
    import rolecall
    from rolecall.tasks.query_model import QueryEndpoint

    def reject_request(*_):
        raise RolecallError("A stored reply was not found.")

    monkeypatch.setattr(QueryEndpoint, "create_backend", reject_request)
    (table_file,) = release_directory.glob("replies/label_roles/*/table.json")
    endpoint = json.loads(table_file.read_text())
    settings = {f"{role}_{key}": endpoint[key] for role in ("vision", "labeller") for key in ("url", "model")}
    # A reply's key includes its prompt, so the release's prompts are used.
    for prompt_type in ("caption", "describe", "label"):
        settings[f"{prompt_type}_prompt"] = release_directory / "prompts" / f"{prompt_type}.yaml"
    result = rolecall.extract(
        release_directory / "photo.jsonl",
        given="events,boxes",
        store=release_directory / "replies",
        settings={"image_roles": "genearl", **settings},
    )
    assert result.arguments[["role", "description"]].values.tolist() == [
        ["Vehicle", "A yellow bus on a road."]
    ]
