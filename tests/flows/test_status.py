"""The `status` column of `events`, through `extract`."""

import json
import shutil
from functools import partial

import pytest
from support.commands import run_command
from support.results import get_computed_counts

import rolecall
from rolecall.cli.demo import get_demo_photo
from rolecall.extraction.heads import BUILTIN_HEADS_DIRECTORY
from rolecall.tasks import classify_status

TEXTS = ["Police arrested the mayor.", "Police did not arrest the mayor.", "The army may bomb Beirut."]
EXPECTED_STATUSES = {"arrested": "happened", "arrest": "negated", "bomb": "possible"}
ONTOLOGY = """
events:
  Hiring:
    description: An employer hires a person.
    template: "[Employer] hired [Employee]."
"""


@pytest.fixture
def extract_uncached(prefect, tmp_path):
    """`rolecall.extract` on a store that is empty at the start of the test."""
    return partial(rolecall.extract, store=tmp_path / "store")


@pytest.fixture
def layer_6_heads(tmp_path):
    """A copy of the built-in heads whose model card names another layer of the encoder."""
    model_directory = shutil.copytree(BUILTIN_HEADS_DIRECTORY, tmp_path / "heads")
    card = json.loads((model_directory / "model.json").read_bytes())
    card["settings"]["text_layers"] = 6
    (model_directory / "model.json").write_text(json.dumps(card))
    return model_directory


def get_statuses(result):
    return dict(zip(result.events.text, result.events.status, strict=True))


def write_given_events(file, text, triggers, event_type):
    events = [
        {"type": event_type, "start": text.index(trigger), "end": text.index(trigger) + len(trigger)}
        for trigger in triggers
    ]
    file.write_text(json.dumps({"id": "a", "text": text, "events": events}))
    return file


def test_predicted_events_get_a_status_and_a_cached_run_computes_nothing(extract_uncached):
    first_result, second_result = (extract_uncached(texts=TEXTS) for _ in range(2))
    assert get_statuses(first_result) == get_statuses(second_result) == EXPECTED_STATUSES
    assert get_computed_counts(first_result.run)["classify_status"] == 3
    assert "encode_builtin_text" not in first_result.run["stages"]
    assert get_computed_counts(second_result.run) == {}


def test_status_does_not_depend_on_the_batch(extract_uncached):
    settings = {"batch_documents": 1, "batch_tokens": 1, "shard_size": 1}
    assert get_statuses(extract_uncached(texts=TEXTS[::-1], settings=settings)) == EXPECTED_STATUSES


def test_given_events_of_another_ontology_get_a_status_each(extract_uncached, tmp_path):
    (tmp_path / "ontology.yaml").write_text(ONTOLOGY)
    text = "The bank hired Ana Ruiz on Monday and plans to take on 40 clerks next year."
    file = write_given_events(tmp_path / "a.jsonl", text, ["hired", "take on"], "Hiring")
    result = extract_uncached(file, given="events", ontology=tmp_path / "ontology.yaml")
    assert get_statuses(result) == {"hired": "happened", "take on": "planned"}


def test_photo_events_have_status_happened_and_load_no_text_encoder(extract_uncached, tmp_path):
    image = {"path": "bus.jpg", "boxes": [], "event": {"type": "Movement:Transport"}}
    shutil.copyfile(get_demo_photo(), tmp_path / "bus.jpg")
    (tmp_path / "a.jsonl").write_text(json.dumps({"id": "a", "images": [image]}))
    result = extract_uncached(tmp_path / "a.jsonl", given="events,boxes")
    assert list(result.events.status) == ["happened"]
    assert not [name for name in result.run["models"] if "text_encoder" in name]


def test_heads_on_another_layer_do_not_change_the_features_of_the_status_head(
    extract_uncached, layer_6_heads, tmp_path
):
    file = write_given_events(tmp_path / "a.jsonl", TEXTS[1], ["arrest"], "Justice:Arrest-Jail")
    result = extract_uncached(file, given="events", model=layer_6_heads)
    assert get_statuses(result) == {"arrest": "negated"}
    (description_file,) = (tmp_path / "store" / "encode_builtin_text").glob("*/table.json")
    assert json.loads(description_file.read_bytes())["layers"] == 8
    assert get_computed_counts(extract_uncached(file, given="events", model=layer_6_heads).run) == {}


def test_download_includes_the_builtin_backbone(layer_6_heads, tmp_path):
    (encoder_directory := tmp_path / "encoder").mkdir()
    card = json.loads((layer_6_heads / "model.json").read_bytes())
    card["settings"]["text_encoder"] = str(encoder_directory)
    (layer_6_heads / "model.json").write_text(json.dumps(card))
    output = run_command("download", "--model", layer_6_heads, "--no-photos")
    assert str(encoder_directory) in output
    assert "FacebookAI/roberta-base" in output


def test_other_weights_invalidate_only_the_status_rows(extract_uncached, monkeypatch, tmp_path):
    from rolecall.models.hub import resolve_local_model
    from rolecall.models.weights import dump_head, read_head

    extract_uncached(texts=TEXTS)
    state, arguments = read_head(resolve_local_model(classify_status.STATUS_WEIGHTS_PATH))
    for name in state:
        if name.endswith("classifier.bias"):
            state[name][-1] = 1000
    (tmp_path / "status.safetensors").write_bytes(dump_head(state, arguments))
    monkeypatch.setattr(classify_status, "STATUS_WEIGHTS_PATH", tmp_path / "status.safetensors")
    result = extract_uncached(texts=TEXTS)
    assert get_computed_counts(result.run) == {"classify_status": 3}
    assert set(result.events.status) == {"general"}
