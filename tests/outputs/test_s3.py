"""Inputs, outputs and the store on a real S3 server."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import s3fs
from support.commands import run_command
from support.results import read_tables

from rolecall.cache.store import Store
from rolecall.errors import RolecallError
from rolecall.outputs import locks, writer
from rolecall.outputs.export import export_results
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.writer import parse_output_directory, read_run_record, write_output


@pytest.fixture
def url(s3, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    return s3.create_url()


def read_files(output_directory):
    return {file.name: file.read_bytes() for file in output_directory.iterdir() if file.name != "run.json"}


def test_a_run_reads_writes_and_caches_on_s3(url, s3, demo, extract):
    s3.fs.put(str(demo.inputs), f"{url}/news", recursive=True)
    s3.fs.put(str(demo.store), f"{url}/store", recursive=True)
    result = extract(f"{url}/news", out=f"{url}/out", store=f"{url}/store")
    for name in ("events", "arguments", "links"):
        assert result[name].equals(read_tables(demo.out)[name])
    assert s3.fs.exists(f"{url}/out/{result.images.file[0]}")
    assert not any(stage["computed"] for stage in result.run["stages"].values())
    assert "harbour" in run_command("inspect", f"{url}/out", "--table", "documents")

    photo = next(demo.inputs.glob("*.jpg")).name
    s3.fs.pipe_file(f"{url}/news/one.jsonl", json.dumps({"id": "a", "images": [{"path": photo}]}).encode())
    result = extract(f"{url}/news/one.jsonl", out=f"{url}/out", store=f"{url}/store")
    assert (list(result.images.image), len(result.problems)) == ([photo], 0)

    assert "leaving 0 bytes" in run_command("prune", "--store", f"{url}/store", "--max-size", 0)
    assert not s3.fs.glob(f"{url}/store/**/*.parquet")


def test_score_takes_both_its_inputs_from_s3(url, s3, prefect):
    from rolecall.flows.score import score

    gold = {"id": "a", "text": "They met.", "events": [{"type": "Contact:Meet", "start": 5, "end": 8}]}
    s3.fs.pipe_file(name := f"{url}/gold.jsonl", json.dumps(gold).encode())
    assert "100.0" in score(name, name, f"{url}/out")["summary"][1]
    assert s3.fs.exists(f"{url}/out/scores.parquet")
    with pytest.raises(RolecallError, match=f"{url}/none.jsonl: There is no such file"):
        score(name, f"{url}/none.jsonl", f"{url}/out")


def test_table_reads_rows_written_by_another_store_instance(url):
    first_table, second_table = (Store(url).get_table("stage", {}) for _ in range(2))
    assert first_table.find_missing_keys(["a"]) == ["a"]
    second_table.write({"a": {"n": 1}})
    assert first_table.read(["a"], ["n"]) == {"a": {"n": 1}}


def test_export_to_s3_requires_force_to_overwrite(url, s3, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for out in (f"{url}/events.csv", "events.csv"):
        assert f"to {parse_output_directory(out)}" in run_command("export", demo.out, "--out", out)
    assert s3.fs.cat_file(f"{url}/events.csv") == (tmp_path / "events.csv").read_bytes()
    assert [file.name for file in tmp_path.iterdir()] == ["events.csv"]
    for name, reason in (("events.csv", "--force"), ("documents.jsonl", "a local path")):
        with pytest.raises(RolecallError, match=reason):
            export_results(OutputReader(demo.out), parse_output_directory(f"{url}/{name}"))


def test_missing_bucket_raises_and_is_not_created(url, s3):
    with pytest.raises(RolecallError, match="no bucket 'nwes'"):
        Store("s3://nwes/store").get_table("stage", {}).find_missing_keys(["key"])
    with pytest.raises(RolecallError, match="no bucket 'nwes'"):
        writer.check_output(parse_output_directory("s3://nwes/out"), "extract", [])
    assert s3.fs.ls("", refresh=True) == ["news"]


def test_output_on_s3_preserves_unrelated_files(url, s3):
    s3.fs.pipe_file(f"{url}/mine", b"mine")
    with pytest.raises(RolecallError, match="didn't write"):
        write_output(parse_output_directory(url), {"flow": "extract"}, {"mine": b"new"})
    assert read_files(parse_output_directory(url)) == {"mine": b"mine"}


def test_writer_on_s3_replaces_an_expired_lease(url, s3, monkeypatch):
    # Only the waiters' monotonic clock is accelerated, since a short TTL would expire on a busy machine.
    accelerated_time = SimpleNamespace(
        time=time.time, sleep=time.sleep, monotonic=lambda: 30 * time.monotonic()
    )
    monkeypatch.setattr(locks, "time", accelerated_time)
    s3.fs.pipe_file(f"{url}/{locks.LEASE_FILENAME}", b"dead")
    write_output(output_directory := parse_output_directory(url), {"flow": "extract"}, {"a": b"first"})
    assert read_files(output_directory) == {"a": b"first"}


def test_concurrent_writers_on_s3_are_serialized(url, monkeypatch):
    monkeypatch.setattr(locks, "RENEW_SECONDS", 0.2)
    output_directory = parse_output_directory(url)

    def move_with_delay(file, target, move=writer._move_file):
        time.sleep(0.1)
        move(file, target)

    monkeypatch.setattr(writer, "_move_file", move_with_delay)
    with ThreadPoolExecutor() as writers:
        runs = [dict.fromkeys(("a", "b", name), name.encode()) for name in "xyz"]
        list(writers.map(lambda files: write_output(output_directory, {"flow": "extract"}, files), runs))
    assert read_files(output_directory) in runs and read_run_record(output_directory)["complete"]


def test_writer_stops_when_its_lease_expires(url, monkeypatch):
    def move_and_advance_clock(file, target, move=writer._move_file):
        move(file, target)
        monkeypatch.setattr(locks, "time", SimpleNamespace(time=lambda: time.time() + 3600))

    monkeypatch.setattr(locks, "RENEW_SECONDS", 600)
    monkeypatch.setattr(writer, "_move_file", move_and_advance_clock)
    with pytest.raises(RolecallError, match="another run may have taken"):
        write_output(output_directory := parse_output_directory(url), {"flow": "extract"}, {"a": b"late"})
    assert read_files(output_directory).keys() == {locks.LEASE_FILENAME}


@pytest.mark.parametrize("on_s3", [False, True])
@pytest.mark.parametrize("move_count", range(4))
def test_interrupted_write_never_mixes_files_of_two_runs(url, tmp_path, monkeypatch, on_s3, move_count):
    output_directory, remaining_moves = (
        parse_output_directory(url if on_s3 else str(tmp_path)),
        iter(range(move_count)),
    )
    write_output(output_directory, {"flow": "extract"}, dict.fromkeys("abc", b"old"))

    def move_until_limit(file, target, move=writer._move_file):
        next(remaining_moves)
        move(file, target)

    with monkeypatch.context() as patch, pytest.raises(RolecallError):
        patch.setattr(writer, "_move_file", move_until_limit)
        write_output(output_directory, {"flow": "extract"}, dict.fromkeys("ab", b"new"))
    assert len(set(read_files(output_directory).values())) <= 1
    assert read_run_record(output_directory)["complete"] == (move_count == 0)
    write_output(output_directory, {"flow": "extract"}, dict.fromkeys("ab", b"new"))
    assert read_files(output_directory) == dict.fromkeys("ab", b"new")


def test_a_url_with_a_secret_is_refused_before_prefect_records_it():
    with pytest.raises(RolecallError, match="password") as error_info:
        run_command("score", "a.jsonl", "b.jsonl", "--out", "s3://anna:hunter2@news/out")
    assert "hunter2" not in str(error_info.value)
