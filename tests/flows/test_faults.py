"""Kills, concurrent runs, a full disk and storage outages give the correct result or a clear error.

`make faults` runs this file with 50 kills.
"""

import json
import os
import random
import resource
import shutil
import signal
import time
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pyarrow.parquet as pq
import pytest
from support.commands import run_command
from support.results import read_run
from support.services import (
    SECRET,
    filter_running,
    list_process_tree,
    run_process,
    start_ray_cluster,
    wait_until,
)
from support.serving import BIN, TIMEOUT_SECONDS

from rolecall.cli.demo import copy_demo_inputs

# As on a Ray worker. The last digit of a score may depend on it.
ONE_THREAD = {"OMP_NUM_THREADS": "1"}
MODEL_WRITTEN_DATA = Path(__file__).parents[2] / "data" / "model-written"


def pytest_generate_tests(metafunc):
    if "kill_index" in metafunc.fixturenames:
        metafunc.parametrize("kill_index", range(metafunc.config.getoption("kills")))


class Job:
    """A command, with the results and statistics of a run without faults."""

    def __init__(self, directory, api_url, *arguments):
        self.arguments, self.api_url = [*arguments, "--set", "shard_size=16"], api_url
        with self.start_process(directory) as process:
            wait_until((directory / "store").exists, process)
            start_time = time.monotonic()
            assert process.wait(TIMEOUT_SECONDS) == 0, (directory / "log").read_text()
        self.seconds, self.store = time.monotonic() - start_time, directory / "store"
        self.results, self.stages = read_results(directory / "out"), read_run(directory / "out")["stages"]

    def start_process(self, directory, *extra_arguments, env=(), **options):
        """Start the command with its output and store in `directory`. `extra_arguments` take precedence."""
        directory.mkdir(exist_ok=True)
        command = [
            BIN / "rolecall",
            *self.arguments,
            "--out",
            directory / "out",
            "--store",
            directory / "store",
            *extra_arguments,
        ]
        return run_process(
            command,
            directory / "log",
            env={**os.environ, "PREFECT_API_URL": self.api_url, **ONE_THREAD, **dict(env)},
            **options,
        )

    def run_to_completion(self, directory, *extra_arguments, **options):
        with self.start_process(directory, *extra_arguments, **options) as process:
            return wait_for_error_output(process, directory)


def wait_for_error_output(process, directory):
    """Return the output of `process` if it fails, and an empty string if it succeeds."""
    status, output = process.wait(TIMEOUT_SECONDS), (directory / "log").read_text()
    assert "Traceback" not in output and SECRET not in output, output
    return output if status else ""


def read_results(output_directory):
    assert read_run(output_directory)["complete"]
    files = [file for file in output_directory.iterdir() if file.suffix in (".parquet", ".safetensors")]
    return {
        file.name: pq.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes()
        for file in files
    }


def list_shards(store, stage="*"):
    return list(store.glob(f"{stage}/*/*.parquet"))


@pytest.fixture(scope="module")
def labelled_file(tmp_path_factory):
    from rolecall.config.ontology import load_ontology
    from rolecall.corpora.datasets import read_corpus

    documents = random.Random(0).sample(read_corpus(MODEL_WRITTEN_DATA, load_ontology()).documents, 80)
    file = tmp_path_factory.mktemp("labelled") / "labelled.jsonl"
    file.write_text("\n".join(document.model_dump_json() for document in documents))
    return file


@pytest.fixture(scope="module")
def extract_job(prefect, labelled_file, tmp_path_factory):
    directory = tmp_path_factory.mktemp("extracting")
    return Job(
        directory, prefect, "extract", labelled_file, shutil.copytree(copy_demo_inputs(), directory / "news")
    )


@pytest.fixture(scope="module")
def train_job(prefect, labelled_file, tmp_path_factory):
    settings = ("--set", "holdout_share=0", "--set", "fewest_steps=40")
    return Job(tmp_path_factory.mktemp("training"), prefect, "train", labelled_file, *settings)


@pytest.fixture
def partial_store_directory(extract_job, tmp_path):
    """A directory whose store lacks only the text results, so that no photo model is loaded."""
    shutil.copytree(extract_job.store, tmp_path / "store")
    for stage in ("encode_text", "predict_triggers", "find_mentions", "fill_templates"):
        shutil.rmtree(tmp_path / "store" / stage)
    return tmp_path


def test_a_killed_run_resumes_from_its_finished_shards(kill_index, request, tmp_path):
    job = request.getfixturevalue(("extract_job", "train_job")[kill_index % 2])
    store, delay = tmp_path / "store", random.Random(kill_index).uniform(0, job.seconds)
    while True:
        with job.start_process(tmp_path) as process:
            wait_until(store.exists, process)
            time.sleep(delay)
        if process.returncode == -signal.SIGKILL:
            break
        shutil.rmtree(store)
        delay *= 0.9
    stored_counts = Counter()
    for shard in list_shards(store):
        stored_counts[shard.parent.parent.name] += pq.read_metadata(shard).num_rows
    print(
        f"{job.arguments[0]} killed after {delay:.1f} s, with {stored_counts.total()} items stored", end=" "
    )

    assert job.run_to_completion(tmp_path) == ""
    assert read_results(tmp_path / "out") == job.results
    computed_counts = Counter(
        {stage: counts["computed"] for stage, counts in read_run(tmp_path / "out")["stages"].items()}
    )
    assert computed_counts + stored_counts == +Counter(
        {stage: counts["computed"] for stage, counts in job.stages.items()}
    )


def test_two_runs_share_a_store_and_an_output_directory(extract_job, partial_store_directory):
    shared_options = ("--store", partial_store_directory / "store", "--out", partial_store_directory / "out")
    with (
        extract_job.start_process(partial_store_directory) as first_process,
        extract_job.start_process(
            partial_store_directory / "other", *shared_options, "--set", "shard_size=5"
        ) as second_process,
    ):
        assert (
            wait_for_error_output(first_process, partial_store_directory),
            wait_for_error_output(second_process, partial_store_directory / "other"),
        ) == ("", "")
    assert read_results(partial_store_directory / "out") == extract_job.results


@pytest.mark.slow
def test_a_run_completes_despite_a_concurrent_prune(extract_job, partial_store_directory):
    with extract_job.start_process(partial_store_directory) as process:
        wait_until(lambda: len(list_shards(partial_store_directory / "store", "encode_text")) > 1, process)
        assert "Freed" in run_command("prune", "--store", partial_store_directory / "store", "--max-size", 0)
        assert wait_for_error_output(process, partial_store_directory) == ""
    assert read_results(partial_store_directory / "out") == extract_job.results


def test_a_full_disk_is_a_clear_error_and_truncated_shards_are_recomputed(
    extract_job, partial_store_directory
):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    # The size limit would truncate bytecode files too.
    no_bytecode_environment = {"PYTHONDONTWRITEBYTECODE": "1"}
    assert "can't be written" in extract_job.run_to_completion(
        partial_store_directory, env=no_bytecode_environment, preexec_fn=limit_file_size
    )
    assert (
        not list(partial_store_directory.rglob("*.partial"))
        and not (partial_store_directory / "out").exists()
    )
    for file in (partial_store_directory / "store" / "ingest").rglob("*.parquet"):
        os.truncate(file, file.stat().st_size // 2)
    assert extract_job.run_to_completion(partial_store_directory) == ""
    assert read_results(partial_store_directory / "out") == extract_job.results


@pytest.mark.slow
def test_a_read_only_store_serves_cached_rows_and_rejects_writes(extract_job, s3, tmp_path):
    s3.fs.put(str(extract_job.store), url := s3.create_url(), recursive=True)
    reader_environment = {**s3.env, "AWS_ACCESS_KEY_ID": "reader"}
    assert extract_job.run_to_completion(tmp_path, "--store", url, env=reader_environment) == ""
    assert read_results(tmp_path / "out") == extract_job.results
    (new_article := tmp_path / "new.txt").write_text("Police arrested a baker.")
    assert f"{url} can't be written" in extract_job.run_to_completion(
        tmp_path, new_article, "--store", url, env=reader_environment
    )
    assert read_results(tmp_path / "out") == extract_job.results


@pytest.mark.slow
def test_an_outage_of_s3_is_a_clear_error_and_loses_no_shard(extract_job, partial_store_directory, s3):
    s3.fs.put(str(partial_store_directory / "store"), url := s3.create_url(), recursive=True)
    with extract_job.start_process(
        partial_store_directory, "--store", url, env={**s3.env, "AWS_MAX_ATTEMPTS": "1"}
    ) as process:
        wait_until(lambda: s3.fs.glob(f"{url}/encode_text/*/*.parquet"), process)
        s3.stop_server()
        try:
            assert f"The store {url} can't be" in wait_for_error_output(process, partial_store_directory)
        finally:
            s3.start_server()
    assert extract_job.run_to_completion(partial_store_directory, "--store", url, env=s3.env) == ""
    assert read_results(partial_store_directory / "out") == extract_job.results
    assert read_run(partial_store_directory / "out")["stages"]["encode_text"]["reused"] >= 16


@contextmanager
def start_job_on_ray(job, directory, s3):
    """Start `job` on two Ray workers, with its store and output directory on `s3`."""
    url = s3.create_url()
    with start_ray_cluster(s3.env) as (head, address, variables):
        options = ("--store", f"{url}/store", "--out", f"{url}/out", "--set", f"ray_address={address}")
        with job.start_process(directory, *options, env=s3.env | variables) as process:
            yield SimpleNamespace(head=head, process=process, url=url)


def list_stage_workers(head, stage):
    workers = []
    for process in list_process_tree(head):
        with suppress(psutil.Error):
            workers += [process] * " ".join(process.cmdline()).startswith(f"ray::{stage}")
    return workers


def test_ray_and_s3_results_equal_local_results_after_a_worker_is_killed(extract_job, s3, tmp_path):
    with start_job_on_ray(extract_job, tmp_path, s3) as cluster:
        encoder_processes = set()
        while not s3.fs.exists(f"{cluster.url}/store/predict_triggers") and cluster.process.poll() is None:
            encoder_processes.update(list_stage_workers(cluster.head, "encode_text"))
            time.sleep(0.1)
        wait_until(lambda: list_stage_workers(cluster.head, "encode_phrases"), cluster.process)[0].kill()
        assert wait_for_error_output(cluster.process, tmp_path) == ""
    # Workers keep their models loaded, so the same two processes computed all shards.
    assert len(encoder_processes) == 2
    s3.fs.get(f"{cluster.url}/out", str(tmp_path / "out"), recursive=True)
    assert read_results(tmp_path / "out") == extract_job.results
    assert SECRET not in json.dumps(read_run(tmp_path / "out"))


def test_ctrl_c_stops_a_run_and_its_own_server(extract_job, partial_store_directory):
    temporary_server_environment = {"PREFECT_API_URL": ""}
    # A shell's background jobs ignore Ctrl-C, and pass that on.
    restore_sigint_handler = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with extract_job.start_process(
        partial_store_directory, env=temporary_server_environment, preexec_fn=restore_sigint_handler
    ) as process:
        wait_until(lambda: list_shards(partial_store_directory / "store", "encode_text"), process)
        processes, start_time = list_process_tree(process), time.monotonic()
        os.killpg(process.pid, signal.SIGINT)
        assert "Stopped" in wait_for_error_output(process, partial_store_directory)
        print(f"stopped in {time.monotonic() - start_time:.1f} s", end=" ")
        assert len(processes) > 1 and not filter_running(processes)
