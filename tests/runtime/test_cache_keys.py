"""A store never serves a result that another device, precision, library or model revision computed."""

import json
import shutil
from importlib.metadata import version

import pytest
import torch
from support.results import get_computed_counts, read_run

from rolecall.config.settings import Settings
from rolecall.errors import RolecallError
from rolecall.extraction.heads import Heads
from rolecall.models.device import choose_device, has_bfloat16
from rolecall.models.hub import PINNED_REVISIONS, resolve_model

TEXT = "Police arrested a man in Leeds."


def test_auto_precision_shares_its_table_with_the_precision_that_it_resolves_to(demo, extract):
    device = choose_device("auto", "auto")
    precision = "int8" if device.int8 else "mixed" if device.half else "float32"
    result = extract(demo.inputs, settings={"device": device.name, "precision": precision})
    assert get_computed_counts(result.run) == {}
    assert result.run["device"] == {"name": device.name, "precision": precision}


@pytest.mark.skipif(
    not has_bfloat16(), reason="`auto` differs between machines only with bfloat16 instructions"
)
def test_a_processor_without_bfloat16_does_not_reuse_bfloat16_features(demo, cli, warm_store, tmp_path):
    article = min(demo.inputs.glob("*.txt"))
    environment = {"ATEN_CPU_CAPABILITY": "avx2", "CUDA_VISIBLE_DEVICES": ""}
    process = cli("extract", article, "--out", tmp_path / "out", "--store", warm_store, env=environment)
    assert process.returncode == 0, process.stderr
    assert read_run(tmp_path / "out")["stages"]["encode_text"]["reused"] == 0


@pytest.mark.parametrize(
    ("stage_name", "libraries"),
    [
        ("encode_text", ["torch", "transformers", "tokenizers"]),
        ("encode_images", ["torch", "transformers", "pillow"]),
        ("detect_objects", ["torch", "transformers", "timm", "pillow"]),
        ("predict_triggers", ["torch", "snowballstemmer"]),
        ("check_language", ["py3langid", "regex"]),
    ],
)
def test_a_table_is_identified_by_the_versions_of_its_libraries(demo, stage_name, libraries):
    (file,) = (demo.store / stage_name).glob("*/table.json")
    description = json.loads(file.read_bytes())
    assert [description.get(name) for name in libraries] == [version(name) for name in libraries]
    assert not description.keys() & {"ultralytics", "stanza"}


def test_each_default_model_is_pinned_and_the_builtin_heads_record_their_backbone_revision():
    settings = Settings().model_dump()
    default_models = {name for setting, name in settings.items() if setting.endswith(("_encoder", "_model"))}
    assert default_models - {settings["query_model"]} == PINNED_REVISIONS.keys()
    assert Heads().card.revisions == {"text_encoder": PINNED_REVISIONS[settings["text_encoder"]]}


def test_a_new_upstream_commit_is_not_used(tmp_path, monkeypatch):
    name = Settings().text_encoder
    pinned_model = resolve_model(name, "text_encoder")
    repository = tmp_path / f"models--{name.replace('/', '--')}"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs" / "main").write_text(40 * "a")
    (repository / "snapshots").mkdir()
    for revision in (pinned_model.revision, 40 * "a"):
        (repository / "snapshots" / revision).symlink_to(pinned_model.path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert resolve_model(name, "text_encoder", download=False).revision == pinned_model.revision


def test_heads_reject_another_revision_of_their_backbone(extract, tmp_path):
    directory = shutil.copytree(Heads().directory, tmp_path / "heads", copy_function=shutil.copyfile)
    card = json.loads((directory / "model.json").read_bytes()) | {"revisions": {"text_encoder": 40 * "a"}}
    (directory / "model.json").write_text(json.dumps(card))
    with pytest.raises(RolecallError, match="has changed since the heads"):
        extract(TEXT, model=directory)


def test_a_gpu_without_kernels_is_skipped_by_auto_and_rejected_by_cuda(monkeypatch):
    def raise_cuda_error(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", raise_cuda_error)
    assert choose_device("auto", "auto").name == "cpu"
    with pytest.raises(RolecallError, match=r"no kernel image.*device=cpu"):
        choose_device("cuda", "auto")
