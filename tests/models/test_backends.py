"""The Ultralytics and Stanza backends, with small models that the fixtures create."""

import json
import re
import shutil
from itertools import product
from pathlib import Path

import pytest
from support.results import get_computed_counts

from rolecall.cli.demo import get_demo_photo
from rolecall.errors import RolecallError

BUS_CLASS = 5


@pytest.fixture(scope="module")
def yolo_weights(tmp_path_factory):
    """An untrained YOLO whose biases predict a bus, two cells wide, in each cell of its coarsest grid."""
    import torch
    from ultralytics import YOLO

    torch.manual_seed(0)
    yolo = YOLO("yolov8n.yaml")
    yolo.model.names = {index: "bus" if index == BUS_CLASS else f"thing {index}" for index in range(80)}
    head = yolo.model.model[-1]
    head.cv3[-1][-1].bias.data[BUS_CLASS] = 4
    head.cv2[-1][-1].bias.data.view(4, -1)[:, 1] = 20
    yolo.save(file := tmp_path_factory.mktemp("yolo") / "buses.pt")
    return file


@pytest.fixture(scope="module")
def stanza_directory(tmp_path_factory):
    """A Stanza model directory whose NER model is overfitted to a few names."""
    from stanza.models import ner_tagger

    model_directory = tmp_path_factory.mktemp("stanza")
    slot_values = product(["Ana Ruiz", "Tom Lee"], ["Valdoria", "Madrid"], ["Monday", "Friday"])
    tags = ["O", "O", "B-PERSON", "E-PERSON", "O", "S-GPE", "O", "S-DATE", "O"]
    sentences = [
        f"Police arrested {person} in {location} on {day} .".split() for person, location, day in slot_values
    ]
    tagged_sentences = [
        [{"text": word, "ner": tag} for word, tag in zip(words, tags, strict=True)] for words in sentences
    ]
    (model_directory / "data.json").write_text(json.dumps(tagged_sentences))
    training_options = {
        "train_file": model_directory / "data.json",
        "eval_file": model_directory / "data.json",
        "save_dir": model_directory / "en" / "ner",
        "save_name": "tiny.pt",
        "shorthand": "en_tiny",
        "hidden_dim": 16,
        "char_hidden_dim": 16,
        "char_emb_dim": 16,
        "word_emb_dim": 16,
        "dropout": 0,
        "optim": "adam",
        "lr": 0.03,
        "max_steps": 60,
        "eval_interval": 60,
    }
    ner_tagger.main(
        ["--no_pretrain", "--cpu", *(f"--{name}={value}" for name, value in training_options.items())]
    )
    processors = {"tokenize": "tiny", "ner": "tiny"}
    english_resources = {
        "lang_name": "English",
        "default_processors": processors,
        "packages": {"default": processors},
        **{name: {"tiny": {}} for name in processors},
    }
    (model_directory / "resources.json").write_text(json.dumps({"en": english_resources}))
    return model_directory


def test_yolo_detects_boxes_in_full_size_coordinates(extract, yolo_weights):
    settings = {"detector": "yolo", "detector_model": yolo_weights, "detector_size": 320}
    result = extract(get_demo_photo(), settings=settings)
    boxes = result.arguments.box
    assert len(boxes) > 1
    assert set(result.arguments.role) == {"Vehicle"}
    assert set(result.candidates.label) == {"bus"}
    assert all(0 <= left < right <= 810 and 0 <= top < bottom <= 1080 for left, top, right, bottom in boxes)
    # Each box spans two cells of 32 pixels at an input height of 320 pixels.
    assert max(bottom - top for _, top, _, bottom in boxes) == pytest.approx(64 * 1080 / 320, abs=2)
    assert get_computed_counts(result.run) == {"detect_objects": 1, "label_roles": 1}
    assert get_computed_counts(extract(get_demo_photo(), settings=settings).run) == {}


def test_stanza_mentions_include_names_and_exclude_dates(extract, stanza_directory, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("Police arrested Ana Ruiz in Valdoria on Monday.")
    settings = {"mentions": "stanza", "stanza_folder": shutil.copytree(stanza_directory, tmp_path / "stanza")}
    with pytest.raises(RolecallError, match="legacy format"):
        extract(tmp_path / "a.txt", settings=settings)
    settings_page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"(?s)```python\n(.*?)```", settings_page)[1], {})
    result = extract(tmp_path / "a.txt", settings=settings)
    assert list(result.candidates.text) == ["Ana Ruiz", "Valdoria"]
    assert result.arguments.set_index("text").role["Ana Ruiz"] == "Person"
    head_result = extract(tmp_path / "a.txt")
    assert "Police" in set(head_result.candidates.text)
    assert get_computed_counts(head_result.run).keys() == {"find_mentions", "fill_templates"}


@pytest.mark.parametrize(
    ("backend_settings", "setting", "expected_suggestion"),
    [
        ({"detector": "yolo"}, "detector_model", r"AGPL.*--set detector_model=FILE"),
        ({"mentions": "stanza"}, "stanza_folder", r"stanza\.download"),
    ],
)
def test_missing_model_raises_before_any_stage_runs(
    extract, warm_store, tmp_path, backend_settings, setting, expected_suggestion
):
    (tmp_path / "a.txt").write_text("Police arrested a stranger.")
    files_before = set((warm_store / "encode_text").rglob("*"))
    with pytest.raises(RolecallError, match=f"{setting} = '.*absent'.*{expected_suggestion}"):
        extract(
            tmp_path / "a.txt", get_demo_photo(), settings={**backend_settings, setting: tmp_path / "absent"}
        )
    assert set((warm_store / "encode_text").rglob("*")) == files_before


def test_invalid_yolo_weights_raise_rolecall_error(extract, tmp_path):
    (tmp_path / "page.pt").write_text("<html>Not found</html>")
    with pytest.raises(RolecallError, match=r"page\.pt' is not a YOLO model"):
        extract(get_demo_photo(), settings={"detector": "yolo", "detector_model": tmp_path / "page.pt"})


def test_stanza_directory_without_weights_raises_rolecall_error(extract, stanza_directory, tmp_path):
    (tmp_path / "stanza" / "en" / "ner").mkdir(parents=True)
    (tmp_path / "stanza" / "resources.json").write_text((stanza_directory / "resources.json").read_text())
    (tmp_path / "a.txt").write_text("Police arrested a man.")
    with pytest.raises(RolecallError, match="Stanza can't load its English NER"):
        extract(tmp_path / "a.txt", settings={"mentions": "stanza", "stanza_folder": tmp_path / "stanza"})
