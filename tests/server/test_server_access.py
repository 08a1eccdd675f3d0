"""Access control, database and shutdown of the Prefect servers that Rolecall starts."""

import json
import os
import select
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import psutil
import pytest
from support.serving import TIMEOUT_SECONDS, create_client, start_server
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rolecall.utils.directory_locks import LockedDirectory

FOREIGN_ORIGINS = ("http://example.invalid", "null", "http://127.0.0.1:1")
BLOCKING_FLOW = """
import sys, time
from rolecall.server.session import prestart_server
prestart_server()
import rolecall.flows.pipelines.common
rolecall.flows.pipelines.common.resolve_store = lambda store: (print("running", flush=True), time.sleep(600))
from rolecall.cli.main import main
sys.argv = ["rolecall", "score", "gold", "predicted", "--out", sys.argv[1]]
main()
"""
CONCURRENT_SESSIONS = """
import os
from concurrent.futures import ThreadPoolExecutor
from rolecall.server.session import _temporary_servers, open_prefect_session
import prefect.main
from prefect import flow, task
from prefect.settings import get_current_settings

def run_flow(index):
    with open_prefect_session(long_lived=True):
        flow(lambda: task(lambda: None)(), name="empty")()
        return get_current_settings().api.url

environment = dict(os.environ)
with ThreadPoolExecutor(2) as pool:
    print(len(set(pool.map(run_flow, range(2)))), len(_temporary_servers), environment == dict(os.environ))
"""


def assert_access_is_restricted(api_url, credential):
    body = {"name": "access"}
    with create_client(api_url, credential) as client:
        for origin in FOREIGN_ORIGINS:
            assert client.post("/flows/", json=body, headers={"Origin": origin}).status_code == 403
            with pytest.raises(InvalidStatus, match="403"):
                connect(f"ws{api_url[4:]}/events/out", origin=origin, subprotocols=["prefect"], proxy=None)
        assert client.post("/flows/", json=body, headers={"Origin": api_url.removesuffix("/api")}).is_success
    assert httpx.post(f"{api_url}/flows/", json=body, trust_env=False).status_code == 401
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            assert credential not in " ".join(process.cmdline())


@contextmanager
def start_blocking_flow(directory, **variables):
    command = [sys.executable, "-c", BLOCKING_FLOW, directory / "out"]
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout.readline() == "running\n", process.stderr.read()
            yield process
        finally:
            process.kill()


def test_the_temporary_server_rejects_foreign_origins_and_anonymous_clients(prefect):
    assert_access_is_restricted(prefect, os.environ["PREFECT_API_AUTH_STRING"])


def test_serve_rejects_foreign_origins_and_anonymous_clients(served):
    assert_access_is_restricted(served.api_url, served.credential)
    assert (served.home / "rolecall" / "credential").stat().st_mode & 0o777 == 0o600
    assert served.credential not in served.output


def test_the_ui_accepts_the_password(served, page):
    page.goto(served.api_url.removesuffix("/api"))
    page.locator("input[type=password]").fill(served.credential)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Deployments").first.click()
    page.get_by_text("distil").first.wait_for()
    assert page.locator("input[type=password]").count() == 0


def test_a_failed_deployment_run_stores_neither_document_text_nor_the_credential(served, tmp_path):
    (gold := tmp_path / "gold.jsonl").write_text('{"id": "a", "text": "b", "events": "Xanthippe"}')
    parameters = json.dumps({"gold": str(gold), "predicted": str(gold), "out": str(tmp_path / "out")})
    (line,) = (line for line in served.output.splitlines() if "deployment run" in line)
    command = f"{line.partition('extract/rolecall')[0]} score/rolecall --params '{parameters}' --watch"
    process = subprocess.run(["sh", "-c", f"{command} --watch-interval 1"], capture_output=True, text=True)
    assert process.returncode == 1, process.stdout + process.stderr
    run = served.send_request("POST", "/flow_runs/filter", sort="START_TIME_DESC")[0]
    assert "Xanthippe" in Path(run["state"]["message"].rpartition(" in ")[2]).read_text()
    for path in [*served.home.glob("prefect.db*"), *served.home.glob("storage/*"), served.home / "serve.log"]:
        assert b"Xanthippe" not in path.read_bytes()
        assert served.credential.encode() not in path.read_bytes()


def test_concurrent_sessions_share_a_server_and_use_neither_the_proxy_nor_the_users_database(tmp_path):
    (database := tmp_path / "prefect.db").write_bytes(b"")
    LockedDirectory(orphan := tmp_path / "rolecall" / "temporary" / "orphan").release_lock()
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        variables = dict.fromkeys(("http_proxy", "https_proxy"), f"http://127.0.0.1:{proxy.getsockname()[1]}")
        variables |= {"no_proxy": "", "NO_PROXY": "", "PREFECT_HOME": str(tmp_path)}
        variables["PREFECT_API_DATABASE_CONNECTION_URL"] = f"sqlite+aiosqlite:///{database}"
        process = subprocess.run(
            [sys.executable, "-c", CONCURRENT_SESSIONS],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert select.select([proxy], [], [], 0)[0] == []
    assert process.stdout == "1 1 True\n", process.stderr
    assert database.read_bytes() == b""
    assert [path for path in orphan.parent.iterdir() if path.is_dir()] == []


def test_the_temporary_database_retains_only_unfinished_and_recent_runs(prefect):
    from rolecall.server.session import get_prefect_home
    from rolecall.server.temporary_database import TemporaryDatabase

    database = TemporaryDatabase(get_prefect_home())
    with closing(sqlite3.connect(database.directory / "prefect.db", autocommit=True)) as connection:
        for name, end_time in (("old", "2020-01-01"), ("recent", "2020-01-02"), ("running", None)):
            connection.execute(
                "INSERT INTO flow_run (id, name, flow_id, end_time) VALUES (?, ?, 'flow', ?)",
                [name, name, end_time],
            )
        database.delete_old_runs(retained_count=1)
        assert sorted(connection.execute("SELECT name FROM flow_run")) == [("recent",), ("running",)]
    database.delete_directory()


@pytest.mark.parametrize("signal_number", [signal.SIGHUP, signal.SIGTERM])
def test_a_termination_signal_is_handled_like_ctrl_c(prefect, tmp_path, signal_number):
    with start_blocking_flow(tmp_path, PREFECT_API_URL=prefect) as process:
        process.send_signal(signal_number)
        assert process.communicate(timeout=TIMEOUT_SECONDS)[1].startswith("Stopped.")
    with create_client(prefect) as client:
        runs = client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC"}).json()
    assert runs[0]["state_type"] == "CRASHED"


def test_the_next_start_crashes_a_killed_run_but_not_a_live_one(prefect, tmp_path):
    with start_blocking_flow(tmp_path, PREFECT_API_URL=prefect), create_client(prefect) as client:
        with start_blocking_flow(tmp_path, PREFECT_API_URL=prefect) as killed_process:
            killed_process.kill()
        with start_blocking_flow(tmp_path, PREFECT_API_URL=prefect):
            runs = client.post("/flow_runs/filter", json={"sort": "START_TIME_DESC", "limit": 3}).json()
    assert [run["state_type"] for run in runs] == ["RUNNING", "CRASHED", "RUNNING"]


def test_a_restart_retains_parameters_and_deletes_overdue_and_orphaned_runs(tmp_path):
    edited_parameters = {
        "extract": {"ontology": "ace"},
        "benchmark": {"data": "/data", "out": "/out", "name": "mine"},
    }
    credential_environment = {"PREFECT_SERVER_API_AUTH_STRING": "user:password"}
    with start_server(
        "--benchmark", tmp_path, "--every", 3600, home=tmp_path, env=credential_environment
    ) as served:
        assert served.credential == "user:password"
        for name, parameters in edited_parameters.items():
            deployment = served.send_request("GET", f"/deployments/name/{name}/rolecall")
            served.send_request("PATCH", f"/deployments/{deployment['id']}", parameters=parameters)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not served.send_request("POST", "/flow_runs/count") and time.monotonic() < deadline:
            time.sleep(0.2)
        orphan = served.send_request(
            "POST", "/flow_runs/", flow_id=deployment["flow_id"], state={"type": "RUNNING"}
        )
    LockedDirectory(tmp_path / "rolecall" / "runs" / orphan["id"]).release_lock()
    with closing(sqlite3.connect(tmp_path / "prefect.db", autocommit=True)) as connection:
        overdue_time = f"{datetime.now(UTC) - timedelta(hours=1):%Y-%m-%d %H:%M:%S.%f}"
        update_statement = "UPDATE flow_run SET next_scheduled_start_time = ? WHERE auto_scheduled"
        assert connection.execute(update_statement, [overdue_time]).rowcount > 0
    with start_server(home=tmp_path) as served:
        for name, parameters in edited_parameters.items():
            deployment = served.send_request("GET", f"/deployments/name/{name}/rolecall")
            assert deployment["parameters"] == parameters
        assert [schedule["active"] for schedule in deployment["schedules"]] == [False]
        runs = served.send_request("POST", "/flow_runs/filter")
        assert [(run["id"], run["state_type"]) for run in runs] == [(orphan["id"], "CRASHED")]
