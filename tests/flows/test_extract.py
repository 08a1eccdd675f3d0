"""`extract` from end to end, with the shipped heads and the default models."""

import json
import shutil
from pathlib import Path

import pytest
from PIL import ExifTags, Image
from support.results import assert_same_predictions, get_computed_counts, get_roles, read_run, read_tables

from rolecall.cli.demo import get_demo_photo
from rolecall.core.geometry import compute_iou
from rolecall.core.sentences import WINDOW_WORDS

COLUMNS = {
    "documents": "doc_id source text title date",
    "events": "doc_id event_id modality event_type score start end text image description status "
    "event_date date_text "
    "place_name admin1 country_code latitude longitude geonames_id geo_precision place_text incident_id",
    "arguments": "doc_id event_id role score start end text image box method description phrase name count",
    "links": "doc_id text_event_id image_event_id score",
    "problems": "source reason",
}
ARREST, TRANSPORT = "Justice:Arrest-Jail", "Movement:Transport"
# Where the bus is in the demo's photo.
BUS = [10, 230, 805, 740]


@pytest.fixture(scope="module")
def tables(demo):
    return read_tables(demo.out)


def get_vehicle_box(tables):
    return tables["arguments"].query("role == 'Vehicle' and image.notna()").box.item()


def assert_spans_match(tables):
    texts = tables["documents"].set_index("doc_id").text
    for name in ("events", "arguments"):
        rows = tables[name].query("image.isna()")
        assert len(rows)
        assert [texts[row.doc_id][int(row.start) : int(row.end)] for row in rows.itertuples()] == list(
            rows.text
        )


def test_the_demo_finds_its_events(tables):
    text_events = tables["events"].query("modality == 'text'")
    assert set(zip(text_events.text, text_events.event_type, strict=True)) >= {
        ("carried", TRANSPORT),
        ("met", "Contact:Meet"),
        ("protested", "Conflict:Demonstrate"),
        ("attacked", "Conflict:Attack"),
        ("arrested", ARREST),
        ("died", "Life:Die"),
    }
    assert len(text_events) <= 12


@pytest.mark.parametrize(
    ("trigger", "role", "word"),
    [
        ("arrested", "Agent", "Police"),
        ("arrested", "Person", "people"),
        ("attacked", "Attacker", "men"),
        ("attacked", "Target", "office"),
        ("died", "Victim", "guard"),
        ("carried", "Artifact", "passengers"),
    ],
)
def test_the_demo_finds_who_played_which_role(tables, trigger, role, word):
    assert [name for name, text in get_roles(tables, trigger) if word in text] == [role]


def test_the_demo_merges_both_reports_of_its_attack(tables):
    (attack,) = tables["incidents"].query("event_type == 'Conflict:Attack'").itertuples()
    assert (attack.event_date, attack.place_name, attack.country_code) == ("2025-03-10", "Valencia", "ES")
    assert (attack.death_count, list(attack.doc_ids)) == (2, ["harbour-protest", "harbour-update"])


def test_the_photo_shows_a_transport_by_bus_that_is_linked_to_the_text(tables):
    events = tables["events"].set_index("event_id")
    (image_event,) = events.query("modality == 'image'").itertuples()
    assert (image_event.doc_id, image_event.image) == ("electric-buses", "electric-buses_1.jpg")
    assert image_event.event_type == TRANSPORT
    assert compute_iou(get_vehicle_box(tables), BUS) > 0.8
    assert set(tables["links"].image_event_id) == {image_event.Index}
    assert "carried" in list(events.text[tables["links"].text_event_id])


def test_the_tables_keep_the_interface(tables):
    assert {name: " ".join(tables[name].columns) for name in COLUMNS} == COLUMNS
    events, arguments = tables["events"], tables["arguments"]
    assert events.event_id.is_unique
    assert set(arguments.event_id) <= set(events.event_id)
    assert all(tables[name].score.between(0, 1).all() for name in ("events", "arguments", "links"))
    for rows in (events, arguments):
        assert all(rows[column].isna().equals(rows.image.notna()) for column in ("start", "end", "text"))
    assert arguments.box.isna().equals(arguments.image.isna())
    assert tables["problems"].empty


def test_offsets_index_the_text_of_the_file(demo, tables):
    assert_spans_match(tables)
    assert list(tables["documents"].text) == [file.read_text() for file in sorted(demo.inputs.glob("*.txt"))]


def test_the_record_says_what_made_the_results(demo):
    run = read_run(demo.out)
    assert all(run["models"][name]["revision"] for name in ("text_encoder", "detector_model", "matcher_head"))
    assert run["settings"]["detector"] == "transformers"
    assert run["versions"]["torch"]
    assert all(stage.keys() == {"computed", "reused", "seconds"} for stage in run["stages"].values())
    assert (get_computed_counts(run)["encode_images"], run["stages"]["encode_text"]["reused"]) == (1, 0)


def test_the_terminal_shows_a_short_summary_and_nothing_else(demo):
    lines = demo.process.stdout.splitlines()
    assert demo.process.stderr == ""
    labels = ["3 documents", "Events", "Not counted as happened", "Incidents", "Computed", "Reused", "Report"]
    assert [line.split(":")[0] for line in lines] == labels
    assert lines[-1] == f"Report: {demo.out / 'report.html'}"


def test_python_returns_the_tables_of_the_command(demo, tables, extract, tmp_path):
    result = extract(sorted(demo.inputs.iterdir()), out=tmp_path / "out")
    assert_same_predictions(result, tables)
    assert_same_predictions(read_tables(tmp_path / "out"), tables)
    assert result.events is result["events"]
    assert result.run["stages"] == read_run(tmp_path / "out")["stages"]


def test_offsets_hold_among_emoji_accents_and_windows_line_ends(extract, tmp_path):
    text = "😀👩\u200d👩\u200d👧 News\r\n\r\nIn the cafe\u0301,\u00a0police arrested Zoe\u0308 Ruiz.\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    result = extract(tmp_path / "a.txt")
    assert result.documents.text.item() == text
    assert_spans_match(result)
    assert ("Agent", "police") in get_roles(result, "arrested")


def test_an_event_at_the_end_of_a_very_long_sentence_is_found_once(extract, tmp_path):
    text = "the sky was grey and the streets were wet, " * (WINDOW_WORDS // 4) + "and police arrested a man."
    (tmp_path / "a.txt").write_text(text)
    result = extract(tmp_path / "a.txt")
    assert result.run["stages"]["encode_text"]["computed"] > 2
    assert list(result.events.query("event_type == @ARREST").start) == [text.index("arrested")]
    assert ("Agent", "police") in get_roles(result, "arrested")


def test_boxes_of_a_turned_photo_are_upright(extract, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    with Image.open(get_demo_photo()) as upright:
        upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "a.jpg", exif=exif, quality=95)
    assert compute_iou(get_vehicle_box(extract(tmp_path / "a.jpg")), BUS) > 0.8


@pytest.fixture
def labelled_file(tmp_path):
    """A JSON Lines file with event labels that no model predicts, and the invalid role `Bogus`."""
    shutil.copyfile(get_demo_photo(), tmp_path / "bus.jpg")
    document = {
        "id": "a",
        "text": "Police arrested eleven people near the harbour.",
        "mentions": [{"start": 0, "end": 6}, {"start": 16, "end": 22}],
        "events": [
            {"type": ARREST, "start": 30, "end": 34, "arguments": [{"role": "Bogus", "start": 0, "end": 6}]},
            {"type": "Life:Marry", "start": 7, "end": 15},
        ],
        "images": [
            {
                "path": "bus.jpg",
                "boxes": [{"box": [50, 400, 240, 900], "label": "person", "score": 0.99}],
                "event": {"type": ARREST},
            }
        ],
    }
    (tmp_path / "a.jsonl").write_text(json.dumps(document))
    return tmp_path / "a.jsonl"


def test_labels_are_ignored_unless_given(extract, labelled_file):
    result = extract(labelled_file)
    assert list(result.events.event_id) == [f"a#7-15#{ARREST}", f"a#bus.jpg#{TRANSPORT}"]
    assert compute_iou(get_vehicle_box(result), BUS) > 0.8
    assert result.problems.empty


def test_given_labels_replace_the_predictions(extract, labelled_file):
    result = extract(labelled_file, given="events,mentions,boxes", settings={"role_threshold": 0})
    assert list(result.events.event_id) == [f"a#30-34#{ARREST}", f"a#bus.jpg#{ARREST}"]
    assert list(result.arguments.text.dropna()) == ["Police", "eleven"]
    assert [list(box) for box in result.arguments.box.dropna()] == [[50, 400, 240, 900]]
    assert "Bogus" not in set(result.arguments.role)
    assert "'Life:Marry' is not in the ontology" in result.problems.reason.item()
    skipped = {"predict_triggers", "predict_scenes", "find_mentions", "detect_objects"}
    assert not skipped & result.run["stages"].keys()


def test_bad_files_are_listed_and_the_rest_is_processed(demo, tables, extract, tmp_path):
    input_directory = shutil.copytree(demo.inputs, tmp_path / "inputs")
    (input_directory / "empty.txt").touch()
    (input_directory / "electric-buses_2.jpg").write_bytes(get_demo_photo().read_bytes()[:5000])
    (input_directory / "page.jpg").write_text("<html>Not found</html>")
    (input_directory / "lines.jsonl").write_text(
        '{"id": "x", "text": "Cut\n{"id": "y", "images": [{"path": "y.jpg"}]}'
    )
    result = extract(input_directory, tmp_path / "gone.txt")
    assert_same_predictions(result, tables)
    reasons = {Path(row.source).name: row.reason for row in result.problems.itertuples()}
    causes = {
        "empty.txt": "empty",
        "electric-buses_2.jpg": "can't be decoded",
        "page.jpg": "not a photo",
        "lines.jsonl:1": "not a JSON document",
        "y.jpg": "No such file",
        "gone.txt": "no such file",
    }
    assert reasons.keys() == causes.keys()
    assert all(cause in reasons[name] for name, cause in causes.items()), reasons
    assert any(line.startswith("6 problems") for line in result.run["summary"])


@pytest.mark.parametrize("field", ["id", "text", "path", "caption"])
def test_half_an_emoji_in_one_line_does_not_end_the_run(extract, tmp_path, field):
    """Programs that cut text by UTF-16 units leave such halves in their JSON."""
    shutil.copyfile(get_demo_photo(), tmp_path / "bus.jpg")
    values = {"id": "cut", "text": "Hello.", "path": "bus.jpg", "caption": "A bus."}
    values[field] += "\ud83d"
    images = [{"path": values.pop("path"), "caption": values.pop("caption")}]
    lines = [{**values, "images": images}, {"id": "whole", "text": "Police arrested a man."}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert "whole" in set(extract(tmp_path / "a.jsonl").events.doc_id)


def test_an_article_without_events_gives_empty_tables(extract, tmp_path):
    (tmp_path / "a.txt").write_text("The sky is blue.")
    result = extract(tmp_path / "a.txt")
    assert (len(result.documents), len(result.events), len(result.arguments)) == (1, 0, 0)
    assert {name: " ".join(result[name].columns) for name in COLUMNS} == COLUMNS


def test_a_real_article_with_its_photos(shared_data, extract):
    name = "VOA_EN_NW_2015.11.26.3074855"
    result = extract(sorted((shared_data / "m2e2").glob(f"*/{name}*")))
    events = result.events.set_index("event_id")
    assert list(result.documents.doc_id) == [name]
    assert {"Conflict:Demonstrate", ARREST} <= set(events.query("modality == 'text'").event_type)
    (image_event,) = events[events.image.str.endswith("_1.jpg", na=False)].itertuples()
    assert image_event.event_type == ARREST
    assert result.arguments[result.arguments.event_id == image_event.Index].box.notna().sum() >= 2
    linked = result.links[result.links.image_event_id == image_event.Index]
    assert set(events.event_type[linked.text_event_id]) == {ARREST}
    assert_spans_match(result)


def test_a_given_box_that_is_not_in_pixels_is_a_problem(extract, tmp_path):
    shutil.copyfile(get_demo_photo(), tmp_path / "bus.jpg")
    boxes = [{"box": [0.1, 0.2, 0.5, 0.9], "label": "bus"}, {"box": [17, 231, 801, 768], "label": "Bus"}]
    image = {"path": "bus.jpg", "boxes": boxes, "event": {"type": "Movement:Transport"}}
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "images": [image]}))
    result = extract(tmp_path / "a.jsonl", given="events,boxes")
    assert [(row.role, row.box[0]) for row in result.arguments.itertuples()] == [("Vehicle", 17)]
    assert "(810 × 1080). Use pixel coordinates" in result.problems.reason.item()


def test_a_class_that_the_detector_lacks_and_labels_that_no_input_has_are_problems(extract, demo, tmp_path):
    rule = '{template: "[Vehicle] drove.", photos: [a bus], boxes: {Vehicle: {classes: [buss]}}}'
    (tmp_path / "mine.yaml").write_text(f"events: {{Drive: {rule}}}")
    reasons = list(extract(demo.inputs, ontology=tmp_path / "mine.yaml", given="mentions").problems.reason)
    assert reasons == [
        "No input has mentions, so none are used.",
        "facebook/detr-resnet-50 has no class 'buss'. Did you mean 'bus'?",
    ]
