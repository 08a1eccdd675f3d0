"""A stage's version depends only on the code and the libraries that affect its result."""

import importlib
import inspect
import shutil

import pytest

from rolecall.runtime.fingerprint import PACKAGE_DIRECTORY, RESULT_LIBRARIES, compute_fingerprint
from rolecall.runtime.stage import Stage

STAGES = {
    name: stage_class
    for file in sorted((PACKAGE_DIRECTORY / "tasks").glob("[a-z]*.py"))
    for name, stage_class in vars(importlib.import_module(f"rolecall.tasks.{file.stem}")).items()
    if inspect.isclass(stage_class)
    and issubclass(stage_class, Stage)
    and not inspect.isabstract(stage_class)
    and name != "QueryEndpoint"
}
# These move values without changing them.
TRANSPORT_PACKAGES = {"httpx", "prefect", "pyarrow", "pydantic", "rich", "safetensors", "upath"}


def get_versions(package_directory=PACKAGE_DIRECTORY):
    return {
        name: compute_fingerprint(stage_class.__module__, name, package_directory).code_digest
        for name, stage_class in STAGES.items()
    }


@pytest.fixture
def edit_source(tmp_path):
    """Return a function that edits a copy of the package, and returns the stages whose version changes."""
    package_directory = tmp_path / "rolecall"
    shutil.copytree(
        PACKAGE_DIRECTORY, package_directory, ignore=shutil.ignore_patterns("__pycache__", "*.safetensors")
    )

    def replace_text(file_name, old_text, new_text):
        (file,) = package_directory.rglob(file_name)
        source = file.read_text(encoding="utf-8")
        assert old_text in source
        file.write_text(source.replace(old_text, new_text, 1), encoding="utf-8")
        versions = get_versions()
        return {
            name for name, version in get_versions(package_directory).items() if version != versions[name]
        }

    return replace_text


def test_each_stage_has_its_own_version():
    assert {"EncodeText", "EncodeOntology", "TrainMatcher"} < STAGES.keys()
    assert len(set(get_versions().values())) == len(STAGES)


@pytest.mark.parametrize(
    ("file_name", "old_text", "new_text", "expected_stages"),
    [
        pytest.param("encode_crops.py", "= 896", "= 897", {"EncodeCrops"}, id="constant"),
        pytest.param(
            "encode_text.py",
            '== "auto"',
            '== "all"',
            {"EncodeText", "EncodeBuiltinText", "EncodeOntology"},
            id="base class",
        ),
        pytest.param("language.py", "(0.1, 0.01)", "(0.2, 0.01)", {"CheckLanguage"}, id="import"),
        pytest.param(
            "detectors.py", '"imgsz"', '"size"', {"DetectObjectsWithYolo"}, id="one class of a module"
        ),
        pytest.param(
            "photos.py", "quality=75", "quality=76", {"MeasurePhotos"}, id="one function of a module"
        ),
        pytest.param("events.py", '"".join(', '" ".join(', {"LinkEvents"}, id="property of an item"),
        pytest.param("words.py", '"""', '"""Reworded. ', set(), id="docstring"),
        pytest.param("words.py", "\nimport", "\n# A comment.\nimport", set(), id="comment"),
        pytest.param("words.py", "\ndef ", "\ndef get_unused(): ...\ndef ", set(), id="unused function"),
        pytest.param(
            "events.py", "    any_phrase:", "    unused: int = 0\n    any_phrase:", set(), id="unused field"
        ),
    ],
)
def test_an_edit_changes_exactly_the_stages_that_use_it(
    edit_source, file_name, old_text, new_text, expected_stages
):
    assert edit_source(file_name, old_text, new_text) == expected_stages


def test_a_forward_method_is_covered_although_only_pytorch_calls_it(edit_source):
    changed_stages = edit_source("kernels.py", "0.5 - minimum", "0.4 - minimum")
    assert {"EncodeText", "EncodeCrops"} <= changed_stages
    assert not changed_stages & {"SplitSentences", "DetectObjects", "PredictTriggers"}


@pytest.mark.parametrize("name", STAGES)
def test_every_library_of_a_stage_is_versioned_or_known_to_change_no_result(name):
    packages = compute_fingerprint(STAGES[name].__module__, name).imported_packages
    assert packages - RESULT_LIBRARIES.keys() - TRANSPORT_PACKAGES == set()


def test_an_ablation_cell_covers_training_and_scoring(edit_source, tmp_path):
    from rolecall.flows.pipelines.ablation import Experiment

    def get_version(package_directory):
        return compute_fingerprint(Experiment.__module__, Experiment.__name__, package_directory).code_digest

    for file_name, old_text in (("loop.py", "* 1000"), ("geometry.py", "= 0.5")):
        package_copy = shutil.copytree(tmp_path / "rolecall", tmp_path / file_name / "rolecall")
        (file,) = package_copy.rglob(file_name)
        file.write_text(file.read_text(encoding="utf-8").replace(old_text, f"{old_text}1"), encoding="utf-8")
        assert get_version(package_copy) != get_version(PACKAGE_DIRECTORY)
