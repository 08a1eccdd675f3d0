"""Lookups read the index instead of the shards, and tolerate merges, concurrent writers and corruption."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from rolecall.cache import shard_index
from rolecall.cache.storage import Storage
from rolecall.cache.store import CorruptShardError, Store
from rolecall.runtime.serialization import SerializedJob
from rolecall.utils.hashing import hash_json

KEYS = [hash_json(number) for number in range(600)]


def open_table(store_directory):
    return Store(str(store_directory)).get_table("stage", {})


def write_shards(store_directory, keys=KEYS, shard_size=10):
    for start_index in range(0, len(keys), shard_size):
        open_table(store_directory).write(
            {key: {"copy": key} for key in keys[start_index : start_index + shard_size]}
        )


@pytest.fixture(autouse=True)
def small_index_files(monkeypatch):
    monkeypatch.setattr(shard_index, "MAX_ROWS", 100)
    monkeypatch.setattr(shard_index, "ROWS_PER_GROUP", 4)


def test_lookup_opens_no_shard_and_few_index_files(tmp_path, monkeypatch):
    write_shards(tmp_path)
    accessed_names = []
    for method in (Storage.list_names, Storage.open_file):

        def record_access(storage, name, *args, original_method=method, **options):
            accessed_names.append(name)
            return original_method(storage, name, *args, **options)

        monkeypatch.setattr(Storage, method.__name__, record_access)
    assert open_table(tmp_path).find_missing_keys([KEYS[7], "absent"]) == ["absent"]
    assert all("/index" in name for name in accessed_names)
    assert 1 < len(accessed_names) < len(list(tmp_path.glob("*/*/index/*"))) / 3


def test_concurrent_writers_lose_no_key(tmp_path):
    with ThreadPoolExecutor(4) as executor:
        list(executor.map(lambda offset: write_shards(tmp_path, KEYS[offset::4], 5), range(4)))
    assert open_table(tmp_path).read(KEYS) == {key: {"key": key, "copy": key} for key in KEYS}


@pytest.mark.parametrize(
    "corrupt_index", [shutil.rmtree, lambda index: min(index.iterdir()).write_bytes(b"")]
)
def test_missing_or_corrupt_index_is_rebuilt_from_shards(tmp_path, corrupt_index):
    write_shards(tmp_path, KEYS[:150])
    corrupt_index(*tmp_path.glob("*/*/index"))
    assert open_table(tmp_path).find_missing_keys(KEYS[:151]) == [KEYS[150]]


def test_partial_read_of_large_shard_verifies_only_its_row_groups(tmp_path):
    rows = {key: {"vector": random.Random(key).randbytes(40_000)} for key in KEYS[:100]}
    open_table(tmp_path).write(rows)
    (shard,) = tmp_path.glob("*/*/*.parquet")
    shard.write_bytes(shard.read_bytes().replace(rows[KEYS[50]]["vector"][:8], bytes(8)))
    intact_keys = [KEYS[99], KEYS[0], KEYS[20]]
    assert open_table(tmp_path).read(intact_keys, ["vector"]) == {key: rows[key] for key in intact_keys}
    with pytest.raises(CorruptShardError):
        open_table(tmp_path).read([KEYS[50]])


def test_interrupted_rebuild_is_retried(tmp_path, monkeypatch):
    write_shards(tmp_path, KEYS[:100])
    shutil.rmtree(*tmp_path.glob("*/*/index"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(shard_index.ShardIndex, "_merge_files", lambda *_: 1 / 0)
        open_table(tmp_path).find_missing_keys(KEYS[:1])
    assert open_table(tmp_path).find_missing_keys(KEYS[:100]) == []


def test_serialized_table_reads_its_input_rows_without_an_index_lookup(tmp_path, monkeypatch):
    (table := open_table(tmp_path)).write({key: {"copy": key} for key in KEYS[:3]})
    worker_table = SerializedJob(table, KEYS[:1], include_photos=False).load_job()
    monkeypatch.delattr(shard_index.ShardIndex, "find_rows")
    assert worker_table.read(KEYS[:1], ["copy"]) == {KEYS[0]: {"copy": KEYS[0]}}
