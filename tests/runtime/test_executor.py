"""What Prefect shows of `run_stage`, and how it retries."""

import pytest
from prefect import flow
from prefect.runtime import flow_run
from support.services import wait_until
from support.serving import create_client
from support.toy_stages import CallFunction, UppercaseWords

from rolecall.cache.storage import StorageError
from rolecall.cache.store import Store
from rolecall.config.settings import Settings
from rolecall.errors import RolecallError
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows, run_stage


@pytest.fixture
def context(prefect, tmp_path):
    return RunContext(Settings(), Store(str(tmp_path)))


@pytest.fixture
def query_api(prefect):
    with create_client(prefect) as client:
        yield lambda resource, **query: client.post(f"/{resource}/filter", json=query).json()


def test_prefect_shows_the_edge_between_two_stages_and_their_progress(context, query_api):
    @flow
    def run_stages():
        table = run_stage(context, UppercaseWords(context.settings), ["police"])
        run_stage(context, CallFunction(context.settings, table), [int])
        return flow_run.id

    id_filter = {"any_": [run_stages()]}

    def get_task_runs():
        task_runs = query_api("task_runs", flow_runs={"id": id_filter})
        return len(task_runs) == 2 and {run["name"].rpartition("-")[0]: run for run in task_runs}

    task_runs = wait_until(get_task_runs)
    (edge,) = task_runs["call_function"]["task_inputs"]["input_tables"]
    assert edge["id"] == task_runs["uppercase"]["id"]
    assert wait_until(
        lambda: [
            log
            for log in query_api("logs", logs={"flow_run_id": id_filter})
            if "uppercase: 0 of 1" in log["message"]
        ]
    )


@pytest.mark.parametrize(("error_type", "expected_call_count"), [(StorageError, 2), (RolecallError, 1)])
def test_only_a_storage_error_is_retried(context, error_type, expected_call_count):
    calls = []

    def fail_once():
        calls.append(1)
        if len(calls) == 1:
            raise error_type("The first call fails.")
        return 7

    @flow
    def run_stages():
        return read_stage_rows(context, CallFunction(context.settings), [fail_once])[0]["result"]

    if error_type is StorageError:
        assert run_stages() == 7
    else:
        with pytest.raises(RolecallError, match="The first call fails"):
            run_stages()
    assert len(calls) == expected_call_count
