"""What Prefect stores of the parameters, summaries and errors of flows."""

import base64
import json
import pickle
from importlib import import_module
from types import SimpleNamespace

import pytest
from prefect import flow
from support.serving import create_client
from support.toy_stages import CallFunction

from rolecall.errors import RolecallError

DOCUMENT_TEXT = "Xanthippe"


def read_prefect_records():
    """Return the bytes of Prefect's database and of its pickled errors."""
    from prefect.logging.handlers import APILogHandler
    from prefect.settings import get_current_settings

    APILogHandler().flush()
    settings = get_current_settings()
    return b"".join(
        [
            *(path.read_bytes() for path in settings.home.glob("prefect.db*")),
            *(base64.b64decode(path.read_bytes()) for path in settings.results.local_storage_path.glob("*")),
        ]
    )


def test_only_the_caller_gets_the_message_of_a_flow_error(prefect, tmp_path):
    from rolecall.flows.score import score

    (gold := tmp_path / "gold.jsonl").write_text(
        json.dumps({"id": "a", "text": "b", "events": DOCUMENT_TEXT})
    )
    with pytest.raises(RolecallError, match=DOCUMENT_TEXT):
        score(str(gold), str(gold), str(tmp_path / "out"))
    assert b"may quote a document" in read_prefect_records()
    assert DOCUMENT_TEXT.encode() not in read_prefect_records()


def parse_document_text():
    return int(DOCUMENT_TEXT)


def test_only_the_caller_gets_the_message_of_a_task_error(prefect, tmp_path):
    from rolecall.cache.store import Store
    from rolecall.config.settings import Settings
    from rolecall.runtime.context import RunContext
    from rolecall.runtime.executor import run_stage

    context = RunContext(Settings(), Store(str(tmp_path)))

    @flow
    def call_stage():
        with pytest.raises(ValueError, match=DOCUMENT_TEXT):
            run_stage(context, CallFunction(context.settings), [parse_document_text])

    call_stage()
    assert DOCUMENT_TEXT.encode() not in read_prefect_records()


def test_only_the_driver_gets_the_message_of_a_shard_error(prefect):
    from rolecall.runtime.ray_executor import _run_shard_task
    from rolecall.runtime.redaction import restore_errors
    from rolecall.runtime.serialization import SerializedJob

    job = SerializedJob(parse_document_text, [], include_photos=False)

    @flow
    def call_shard():
        state = pickle.loads(pickle.dumps(_run_shard_task(job, return_state=True)))
        with pytest.raises(ValueError, match=DOCUMENT_TEXT), restore_errors():
            state.result()

    call_shard()
    assert DOCUMENT_TEXT.encode() not in read_prefect_records()


def test_the_artifact_omits_the_reasons_of_problems(prefect, tmp_path):
    from rolecall.cache.store import Store
    from rolecall.config.settings import Settings
    from rolecall.flows.extract import _format_summary
    from rolecall.flows.pipelines.common import finalize_run
    from rolecall.outputs.incident_table import IncidentCounts
    from rolecall.outputs.status_counts import EventCounts
    from rolecall.runtime.context import RunContext

    extractor = SimpleNamespace(counts=EventCounts(), iterate_problems=lambda: iter([("a", DOCUMENT_TEXT)]))
    summary = _format_summary(extractor, IncidentCounts(), {"b": DOCUMENT_TEXT})
    context = RunContext(Settings(), Store(str(tmp_path / "store")))
    record = flow(lambda: finalize_run("extract", context, tmp_path / "out", {}, summary), name="summary")()
    assert f"  a: {DOCUMENT_TEXT}" in record["summary"]
    assert b"1 problem" in read_prefect_records()
    assert DOCUMENT_TEXT.encode() not in read_prefect_records()


@pytest.mark.parametrize(
    ("name", "parameter"), [("extract", "inputs"), ("distil", "inputs"), ("train", "data")]
)
def test_a_flow_starts_with_8500_paths(prefect, tmp_path, name, parameter):
    flow_function = getattr(import_module(f"rolecall.flows.{name}"), name)
    paths = [str(tmp_path / f"{index:080}.txt") for index in range(8500)]
    with pytest.raises(RolecallError, match="'unknown' is not a setting"):
        flow_function(paths, str(tmp_path / "out"), settings={"unknown": 1})
    with create_client(prefect) as client:
        (run,) = client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC", "limit": 1}).json()
    assert run["parameters"][parameter] == [*paths[:50], "<8,450 more>"]


def test_the_flow_function_receives_the_complete_list(prefect):
    from rolecall.flows.pipelines.definition import define_flow

    @define_flow
    def count_paths(paths: list[str]):
        return len(paths)

    assert count_paths(["a" * 100] * 8500) == 8500


def test_the_context_of_a_ray_task_authenticates_with_the_temporary_server(prefect):
    import cloudpickle
    from prefect.context import SettingsContext, serialize_context

    from rolecall.flows.pipelines.definition import define_flow

    @define_flow
    def serialize_flow_context():
        return cloudpickle.dumps(serialize_context())

    api = SettingsContext(**pickle.loads(serialize_flow_context())["settings_context"]).settings.api
    with create_client(api.url, api.auth_string.get_secret_value()) as client:
        assert client.post("/flows/count").status_code == 200
