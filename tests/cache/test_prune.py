"""`rolecall prune` deletes cached files and no others."""

import os
import shutil
import time
import uuid
from datetime import UTC, datetime

import pytest
from fsspec.implementations.memory import MemoryFileSystem
from fsspec.spec import AbstractFileSystem
from support.commands import run_command
from support.toy_stages import UppercaseWords

from rolecall.cache.run_history import save_run_history
from rolecall.cache.store import Store
from rolecall.config.settings import Settings
from rolecall.errors import RolecallError
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_stage
from rolecall.runtime.recovery import run_with_recovery
from rolecall.utils.hashing import hash_json

HASH = 32 * "a"


def write_shards(url, *keys):
    """Write a 10 kB shard for each of `keys`, and return the table."""
    table = Store(str(url)).get_table("encode_text", {"layers": 8})
    for key in keys:
        table.write({key: {"vector": bytes(10_000)}})
    return table


def get_cached_keys(url, *keys):
    return [key for key in keys if not write_shards(url).find_missing_keys([key])]


def set_file_age(file, days):
    os.utime(file, (timestamp := time.time() - days * 86_400, timestamp))


def list_files(directory):
    return {file for file in directory.rglob("*") if file.is_file()}


@pytest.fixture
def aged_store(tmp_path):
    """A store in which each shard's key is its age in days."""
    for days in ("90", "40", "2"):
        initial_files = list_files(tmp_path)
        write_shards(tmp_path, days)
        for file in list_files(tmp_path) - initial_files:
            set_file_age(file, int(days))
    return tmp_path


@pytest.mark.parametrize(
    ("options", "expected_keys"),
    [
        (["--older-than", "30d"], ["2"]),
        (["--older-than", "8w"], ["40", "2"]),
        (["--max-size", "25kB"], ["40", "2"]),
        (["--max-size", "1 GiB"], ["90", "40", "2"]),
        (["--max-size", "15kb", "--older-than", "60 days"], ["2"]),
    ],
)
def test_oldest_shards_are_deleted_first_and_dry_run_deletes_nothing(aged_store, options, expected_keys):
    initial_files = list_files(aged_store)
    dry_run_output = run_command("prune", "--store", aged_store, *options, "--dry-run")
    assert list_files(aged_store) == initial_files and f" in {3 - len(expected_keys)} file" in dry_run_output
    assert run_command("prune", "--store", aged_store, *options) == dry_run_output.replace(
        "Would free", "Freed"
    )
    assert get_cached_keys(aged_store, "90", "40", "2") == expected_keys


def test_recently_reused_shard_is_kept(aged_store):
    context = RunContext(Settings(), Store(str(aged_store)))
    assert not context.store.get_table("encode_text", {"layers": 8}).find_missing_keys(["90"])
    save_run_history(
        context.store, {"flow": "extract", "time": datetime.now(UTC), **context.build_record()}, "out"
    )
    run_command("prune", "--store", aged_store, "--max-size", "15kB")
    assert get_cached_keys(aged_store, "90", "40", "2") == ["90"]


def test_only_shards_and_checkpoints_are_deleted(tmp_path):
    store, external_store = tmp_path / "store", tmp_path / "elsewhere"
    table_id = write_shards(store, "a").id
    linked_table = write_shards(external_store, "b").store.get_table("ingest", {})
    linked_table.write({"c": {"n": 1}})
    (store / "ingest").symlink_to(external_store / "ingest")
    cached_names = [
        f"checkpoints/{HASH}/matcher on text.safetensors",
        f"{table_id}/{HASH}.parquet.{'b' * 32}.partial",
    ]
    unrelated_names = [
        "history/m2e2/20260101T000000-0123abcd.json",
        f"history/{HASH}/{HASH}.parquet",
        "runs/notes.json",
        "results/events.parquet",
        "heads/matcher.safetensors",
        f"checkpoints/{HASH}/mine.safetensors",
        "checkpoints/mine/triggers.safetensors",
        f"checkpoints/{'c' * 32}/triggers.safetensors",
        f"checkpoints/{'c' * 32}/run.json",
        f"{table_id}/events.parquet",
        f"{table_id}/backup/{HASH}.parquet",
        f"spark/{HASH}/{HASH}.parquet",
        f"encode_text/{HASH}/{HASH}.parquet",
    ]
    for name in (*cached_names, *unrelated_names):
        Store(str(store)).write_file(name, b"{}")
    shutil.copy(store / table_id / "table.json", store / "encode_text" / HASH)
    for file in list_files(store):
        set_file_age(file, 400)
    (recent_partial_file := store / f"{table_id}/{HASH}.parquet.{HASH}.partial").touch()
    external_files = list_files(external_store)
    assert " in 3 files" in run_command("prune", "--store", store, "--max-size", 0, "--older-than", "1d")
    descriptions = {store / directory / "table.json" for directory in (table_id, f"encode_text/{HASH}")}
    assert list_files(store) - {*store.glob("ingest/*/*")} == {
        recent_partial_file,
        *descriptions,
        *map(store.joinpath, unrelated_names),
    }
    assert list_files(external_store) == external_files


def test_fsspec_store_is_pruned_with_or_without_modification_times(monkeypatch):
    write_shards(url := f"memory://{uuid.uuid4().hex}", "a", "b", "c")
    run_command("prune", "--store", url, "--max-size", "25kB")
    assert get_cached_keys(url, "a", "b", "c") == ["b", "c"]
    monkeypatch.setattr(MemoryFileSystem, "modified", AbstractFileSystem.modified)
    assert "no modification time for 2 files" in run_command("prune", "--store", url, "--older-than", "0h")
    assert get_cached_keys(url, "b", "c") == ["b", "c"]
    run_command("prune", "--store", url, "--max-size", 0)
    assert get_cached_keys(url, "b", "c") == []


def test_run_recovers_from_concurrent_pruning_in_one_retry(tmp_path):
    context, words, attempts = (
        RunContext(Settings(shard_size=1), Store(str(tmp_path))),
        "abcde",
        [],
    )

    def compute_uppercase():
        attempts.append(1)
        table = run_stage(context, UppercaseWords(context.settings), words)
        if len(attempts) == 1:
            assert " in 5 files" in run_command("prune", "--store", tmp_path, "--max-size", 0)
        return "".join(row["uppercase"] for row in table.read(map(hash_json, words)).values())

    assert (run_with_recovery(context, compute_uppercase), len(attempts)) == ("ABCDE", 2)
    assert " in 5 files" in run_command("prune", "--store", tmp_path, "--max-size", 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--older-than 30d or --max-size"),
        (["--max-size", "5"], "500MB"),
        (["--max-size", "-1GB"], "500MB"),
        (["--max-size", "lots"], "500MB"),
        (["--older-than", "3m"], "30d"),
    ],
)
def test_invalid_options_delete_nothing(aged_store, options, message):
    with pytest.raises(RolecallError, match=message):
        run_command("prune", "--store", aged_store, *options)
    assert get_cached_keys(aged_store, "90", "40", "2") == ["90", "40", "2"]
