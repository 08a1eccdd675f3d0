"""The store reuses results per item, writes shards atomically and derives keys from content."""

import resource
import uuid
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.toy_stages import UppercaseWords

from rolecall.cache.store import Store, resolve_store_url
from rolecall.config.settings import Settings
from rolecall.core.photos import Crop, Photo
from rolecall.core.words import Passage
from rolecall.errors import RolecallError
from rolecall.models.hub import resolve_local_model
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows
from rolecall.runtime.recovery import run_with_recovery
from rolecall.utils.hashing import hash_json

WORDS = ["police", "arrested", "eleven", "people", "today"]


def list_shards(store):
    return list(store.glob("*/*/*.parquet"))


def create_memory_url():
    return f"memory://{uuid.uuid4().hex}"


def run_uppercase_stage(url, words, cache_parameters=None, **settings):
    """Run `UppercaseWords` once, and return its results, the words that it computed and its statistics."""
    context = RunContext(Settings(**settings), Store(str(url)))
    stage = UppercaseWords(context.settings, cache_parameters or {})
    rows = run_with_recovery(context, lambda: read_stage_rows(context, stage, words))
    counts = context.build_record()["stages"]["uppercase"]
    return [row["uppercase"] for row in rows], stage.computed_words, counts


@pytest.fixture(params=["directory", "file", "memory"])
def url(request, tmp_path):
    return {"directory": str(tmp_path), "file": tmp_path.as_uri(), "memory": create_memory_url()}[
        request.param
    ]


def test_only_new_items_are_computed(url):
    assert run_uppercase_stage(url, WORDS[:3])[:2] == (["POLICE", "ARRESTED", "ELEVEN"], WORDS[:3])
    rows, computed_words, counts = run_uppercase_stage(url, ["today", "police", "eleven"])
    assert (rows, computed_words) == (["TODAY", "POLICE", "ELEVEN"], ["today"])
    assert (counts["computed"], counts["reused"]) == (1, 2)


def test_different_settings_use_separate_tables(url):
    run_uppercase_stage(url, WORDS, {"layers": 8})
    assert run_uppercase_stage(url, WORDS, {"layers": 9})[1] == WORDS
    assert run_uppercase_stage(url, WORDS, {"layers": 8})[1] == []


def test_a_moved_store_is_still_reused(tmp_path):
    run_uppercase_stage(tmp_path / "here", WORDS)
    assert run_uppercase_stage((tmp_path / "here").rename(tmp_path / "there"), WORDS)[1] == []


def test_interrupted_run_keeps_completed_shards(tmp_path):
    with pytest.raises(AttributeError):
        run_uppercase_stage(tmp_path, [*WORDS[:3], None], shard_size=2)
    assert run_uppercase_stage(tmp_path, WORDS)[1] == WORDS[2:]


def test_failed_write_keeps_old_file_and_leaves_no_partial_file(tmp_path):
    store = Store(str(tmp_path))
    store.write_file("table/shard.parquet", b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 22, limits[1]))
    try:
        with pytest.raises(RolecallError, match=r"can't be written.*--store"):
            store.write_file("table/shard.parquet", bytes(1 << 23))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in (tmp_path / "table").iterdir()] == [b"old"]


def test_partial_file_is_not_read(tmp_path):
    run_uppercase_stage(tmp_path, WORDS)
    (shard,) = list_shards(tmp_path)
    shard.rename(f"{shard}.0123.partial")
    assert run_uppercase_stage(tmp_path, WORDS)[1] == WORDS


@pytest.mark.parametrize(
    "corrupt_shard",
    [
        pytest.param(lambda shard: shard.unlink(), id="deleted"),
        pytest.param(lambda shard: shard.write_bytes(b""), id="emptied"),
        pytest.param(lambda shard: shard.write_bytes(shard.read_bytes()[:-40]), id="truncated"),
        pytest.param(
            lambda shard: shard.write_bytes(shard.read_bytes().replace(b"POLICE", b"POLICD")), id="flipped"
        ),
    ],
)
def test_only_corrupt_shard_is_recomputed(tmp_path, corrupt_shard):
    expected_rows = run_uppercase_stage(tmp_path, WORDS, shard_size=2)[0]
    corrupt_shard(next(shard for shard in list_shards(tmp_path) if b"POLICE" in shard.read_bytes()))
    assert run_uppercase_stage(tmp_path, WORDS)[:2] == (expected_rows, WORDS[:2])
    assert run_uppercase_stage(tmp_path, WORDS)[1] == []


@pytest.mark.parametrize("file_type", ["shard", "index"])
def test_bit_flip_changes_no_result(tmp_path, file_type):
    """Parquet's page checksums cover neither the page headers nor the footer."""
    expected_rows = run_uppercase_stage(tmp_path, WORDS[:2])[0]
    (shard,) = list_shards(tmp_path)
    (index,) = tmp_path.glob("*/*/index/*")
    original_contents = {file: file.read_bytes() for file in (shard, index)}
    corrupt_file, failures = {"shard": shard, "index": index}[file_type], {}
    original_bytes = original_contents[corrupt_file]
    for offset in range(0, len(original_bytes), 3):
        for parquet_file in tmp_path.rglob("*.parquet"):
            parquet_file.unlink()
        for file, content in original_contents.items():
            file.write_bytes(content)
        corrupt_file.write_bytes(
            original_bytes[:offset] + bytes([original_bytes[offset] ^ 2]) + original_bytes[offset + 1 :]
        )
        try:
            if (rows := run_uppercase_stage(tmp_path, WORDS[:2])[0]) != expected_rows:
                failures[offset] = rows
        except Exception as error:
            failures[offset] = repr(error)
    assert failures == {}


@pytest.mark.parametrize(
    "secret_url",
    [
        "memory://anna:hunter2@store/news",
        "memory://store/news?token=hunter2",
        "simplecache::memory://anna:hunter2@store/news",
    ],
)
def test_a_url_with_a_secret_is_rejected_without_echoing_it(secret_url):
    with pytest.raises(RolecallError, match=r"password.*environment") as error_info:
        Store(secret_url)
    assert "hunter2" not in str(error_info.value)


def test_unknown_protocol_raises_rolecall_error():
    with pytest.raises(RolecallError, match="store"):
        Store("nonsense://store")


def test_environment_variable_sets_default_store(store, tmp_path):
    assert resolve_store_url(None) == str(store)
    assert resolve_store_url(str(tmp_path)) == str(tmp_path)


size_settings = st.fixed_dictionaries({"shard_size": st.integers(1, 8), "batch_tokens": st.integers(1, 4096)})
word_lists = st.lists(st.text(max_size=5), unique=True, max_size=8)


@given(word_lists, word_lists, size_settings, size_settings)
def test_keys_are_independent_of_batch_size_shard_size_and_order(
    first_words, second_words, first_sizes, second_sizes
):
    url = create_memory_url()
    run_uppercase_stage(url, first_words, **first_sizes)
    rows, computed_words, _ = run_uppercase_stage(
        url, [*second_words, *reversed(first_words)], **second_sizes
    )
    assert rows == [word.upper() for word in [*second_words, *reversed(first_words)]]
    assert computed_words == [word for word in second_words if word not in first_words]


@given(st.dictionaries(st.text(), st.integers()))
def test_key_is_independent_of_settings_order(settings):
    assert hash_json(settings) == hash_json(dict(reversed(settings.items())))


@given(st.lists(st.text('ab,"', max_size=2), max_size=3), st.lists(st.text('ab,"', max_size=2), max_size=3))
def test_different_arguments_have_different_hashes(first_arguments, second_arguments):
    assert (hash_json(*first_arguments) == hash_json(*second_arguments)) == (
        first_arguments == second_arguments
    )


@given(st.integers(0, 10**6), st.sampled_from([" ", "  ", "\r\n", "\u00a0", "\t"]))
def test_sentence_key_is_independent_of_offset_and_whitespace(start, whitespace):
    assert Passage(whitespace.join(WORDS), start).key == Passage(" ".join(WORDS)).key
    assert Passage(whitespace.join(WORDS[1:]), start).key != Passage(" ".join(WORDS)).key


@given(st.text("abc/ é", min_size=1))
def test_crop_key_is_independent_of_file_path(name):
    def get_crop_key(file, box):
        return Crop(Photo("content", Path(file), 100, 100), box).key

    assert (
        get_crop_key(name, [0, 0, 9, 9])
        == get_crop_key("a.jpg", [0, 0, 9, 9])
        != get_crop_key(name, [0, 0, 9, 10])
    )


def test_local_model_revision_depends_only_on_content(tmp_path):
    for name, content in {"a.pt": b"one", "b.pt": b"one", "c.pt": b"two"}.items():
        (tmp_path / name).write_bytes(content)
    revision, same_content_revision, other_content_revision = (
        resolve_local_model(tmp_path / name).revision for name in ("a.pt", "b.pt", "c.pt")
    )
    assert revision == same_content_revision != other_content_revision


def test_a_store_url_with_a_bare_token_is_rejected():
    with pytest.raises(RolecallError, match="password or token") as error_info:
        Store("memory://news/store?hunter2")
    assert "hunter2" not in str(error_info.value)
