"""Rolecall preserves the state of the process that calls it."""

import gc
import json
import os
import shutil
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.serving import run_program

from rolecall.cli.demo import get_demo_photo
from rolecall.ingestion.context import IngestionContext
from rolecall.utils.environment_defaults import ENVIRONMENT_DEFAULTS
from rolecall.utils.garbage_collection import raise_gc_threshold


@pytest.fixture
def unset_environment_defaults(monkeypatch):
    for name in ENVIRONMENT_DEFAULTS:
        monkeypatch.delenv(name, raising=False)


def run_in_thread(function, *args):
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(function, *args).result()


def test_concurrent_first_calls_preserve_host_state(
    prefect, unset_environment_defaults, monkeypatch, tmp_path
):
    monkeypatch.delenv("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", raising=False)
    (table := tmp_path / "table.csv").write_text('id,text\na,"Police arrested two men in Paris on Monday."\n')
    (articles := tmp_path / "articles").mkdir()
    (articles / "b.txt").write_text("Rebels attacked the village and killed three soldiers.")
    shutil.copyfile(get_demo_photo(), articles / "b_1.jpg")
    program = Path(__file__).with_name("host_program.py")
    process = run_program("python", program, tmp_path / "store", table, articles)
    assert (process.returncode, process.stderr) == (0, "")
    output = json.loads(process.stdout)
    for state in output["after"].values():
        assert state == output["before"]
    table_result, article_result = output["results"]
    assert output["results"] == output["expected"]
    assert table_result == {"event_types": ["Justice:Arrest-Jail"], "image_count": 0, "problems": []}
    assert "Conflict:Attack" in article_result["event_types"]
    assert (article_result["image_count"], article_result["problems"]) == (1, [])


@pytest.mark.parametrize("package", ["rolecall.flows", "rolecall.tasks"])
def test_worker_entry_points_set_environment_defaults(package, unset_environment_defaults):
    process = run_program("python", "-c", f"import json, os, {package}; print(json.dumps(dict(os.environ)))")
    assert json.loads(process.stdout).items() >= ENVIRONMENT_DEFAULTS.items()


def test_environment_defaults_apply_during_call_to_imported_libraries(
    unset_environment_defaults, monkeypatch
):
    from huggingface_hub import constants

    from rolecall.utils.host_state import preserve_host_state

    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    with preserve_host_state():
        assert dict(os.environ).items() >= ENVIRONMENT_DEFAULTS.items()
        assert constants.HF_HUB_DISABLE_TELEMETRY
    assert not constants.HF_HUB_DISABLE_TELEMETRY
    assert not ENVIRONMENT_DEFAULTS.keys() & os.environ.keys()


def test_changes_by_other_threads_are_kept(unset_environment_defaults, monkeypatch):
    from rolecall.utils.host_state import preserve_host_state

    expected_filters = [("error", None, BytesWarning, None, 7), *warnings.filters]
    with preserve_host_state():
        warnings.simplefilter("ignore", BytesWarning, 8)
        run_in_thread(warnings.simplefilter, "error", BytesWarning, 7)
        run_in_thread(monkeypatch.setenv, "HOST_VARIABLE", "1")
        run_in_thread(monkeypatch.setenv, "DO_NOT_TRACK", "true")
    assert warnings.filters == expected_filters
    assert (os.environ["HOST_VARIABLE"], os.environ["DO_NOT_TRACK"]) == ("1", "true")


def test_overlapping_blocks_restore_gc_thresholds():
    expected_thresholds = gc.get_threshold()
    first_override, second_override = raise_gc_threshold(), raise_gc_threshold()
    first_override.__enter__()
    second_override.__enter__()
    first_override.__exit__(None, None, None)
    assert gc.get_threshold() != expected_thresholds
    second_override.__exit__(None, None, None)
    assert gc.get_threshold() == expected_thresholds


@pytest.mark.skipif(sys.flags.context_aware_warnings, reason="Filters are not shared between threads.")
def test_readers_ignore_only_their_own_warnings(tmp_path, recwarn):
    with IngestionContext(tmp_path).record_failures("file"):
        warnings.warn("from a parser", stacklevel=1)
        run_in_thread(warnings.warn, "from the host")
    assert [str(warning.message) for warning in recwarn] == ["from the host"]
