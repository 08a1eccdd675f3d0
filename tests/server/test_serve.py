"""`rolecall serve`: a real server and worker, driven through Prefect's own command."""

import json
import re
import select
import shlex
import subprocess
from contextlib import suppress

import httpx
import psutil
import pytest
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route
from starlette.testclient import TestClient
from support.results import assert_same_predictions, get_computed_counts, read_run, read_tables
from support.services import filter_running
from support.serving import TIMEOUT_SECONDS, start_server

from rolecall.server.process import add_retry_middleware
from rolecall.server.serve import SUPERVISOR_COMMAND


def test_the_printed_command_runs_a_deployment_that_writes_the_tables(served, demo, warm_store):
    (line,) = (line for line in served.output.splitlines() if "deployment run" in line)
    command_tokens = shlex.split(line)
    arguments = command_tokens[command_tokens.index("deployment") :]
    assert arguments[:3] == ["deployment", "run", "extract/rolecall"]
    assert "--watch" in arguments
    process = served.run_prefect_command(*arguments, "-p", f"store={warm_store}", "--watch-interval", 1)
    assert process.returncode == 0, process.stdout + process.stderr
    assert_same_predictions(read_tables(served.home / "rolecall-demo"), read_tables(demo.out))
    assert get_computed_counts(read_run(served.home / "rolecall-demo")) == {}
    assert "3 documents" in served.send_request("GET", "/artifacts/rolecall-extract/latest")["data"]


def test_a_relative_path_fails_the_run_with_an_explanatory_message(served, tmp_path):
    parameters = json.dumps({"inputs": ["news"], "out": str(tmp_path / "out")})
    process = served.run_prefect_command(
        "deployment", "run", "extract/rolecall", "--params", parameters, "--watch", "--watch-interval", 1
    )
    assert process.returncode == 1
    run_id = re.search(r"UUID: (\S+)", process.stdout)[1]
    state = served.send_request("GET", f"/flow_runs/{run_id}")["state"]
    assert state["type"] == "FAILED"
    assert re.search(r"'news' is a relative path.*Use an absolute path", state["message"])
    assert not (tmp_path / "out").exists()


def test_the_ui_is_at_the_printed_url_and_listens_on_loopback_only(served):
    address = re.search(r"Prefect UI: (\S+)", served.output)[1]
    response = httpx.get(address, trust_env=False, follow_redirects=True, timeout=TIMEOUT_SECONDS)
    assert (response.status_code, "Prefect" in response.text) == (200, True)
    listening_addresses = set()
    for process in psutil.Process(served.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            listening_addresses |= {
                connection.laddr.ip
                for connection in process.net_connections()
                if connection.status == psutil.CONN_LISTEN
            }
    assert listening_addresses == {"127.0.0.1"}


@pytest.mark.parametrize(
    "termination", ["the pipe closes", "the supervisor is terminated", "the command dies"]
)
def test_a_supervised_command_leaves_no_process(termination):
    command = [*SUPERVISOR_COMMAND, "sh", "-c", "sleep 600 & echo started; wait"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
    ) as supervisor:
        supervisor.stdout.readline()
        descendants = psutil.Process(supervisor.pid).children(recursive=True)
        assert [process.name() for process in descendants][:1] == ["sh"] and len(descendants) == 2
        {"the pipe closes": supervisor.stdin.close, "the supervisor is terminated": supervisor.terminate}.get(
            termination, descendants[0].kill
        )()
        # All of them hold the output open.
        assert select.select([supervisor.stdout], [], [], 60)[0] and supervisor.stdout.read() == b""


def test_the_first_503_responses_have_a_short_retry_after():
    with TestClient(
        add_retry_middleware(Starlette(routes=[Route("/", Response(status_code=503))]))
    ) as client:
        assert "retry-after" not in client.get("/other").headers
        assert [client.get("/").headers.get("retry-after") for _ in range(4)] == ["0.05", "0.15", "0.5", None]


def test_ctrl_c_exits_with_zero_and_leaves_no_process(tmp_path):
    with start_server(home=tmp_path) as served:
        children = psutil.Process(served.process.pid).children(recursive=True)
        assert len(children) >= 2
        assert served.send_interrupt() == 0
        assert filter_running(children) == []
        assert served.output.endswith("Ctrl-C stops the server and the worker.\nStopped.\n")
        assert served.output.startswith("Prefect UI: ")
