"""`rolecall serve`: a server, a worker and the deployments of `prefect.yaml`, until Ctrl-C."""

import base64
import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import httpx

from rolecall.cache.store import resolve_store_url
from rolecall.cli.demo import copy_demo_inputs
from rolecall.errors import RolecallError
from rolecall.runtime.credentials import prepare_credential_file
from rolecall.runtime.loopback import build_subprocess_environment
from rolecall.runtime.orphaned_runs import crash_orphaned_runs
from rolecall.server.deployments import build_project, suspend_benchmark_schedule
from rolecall.server.prefect_import import CONSOLE_LEVEL_VARIABLE
from rolecall.server.retrying import RetryingTransport
from rolecall.server.session import ServerProcess, get_prefect_home
from rolecall.utils.signals import interrupt_on_termination
from rolecall.utils.temporary_directories import create_temporary_directory

POOL = "rolecall"
SUPERVISOR_COMMAND = [sys.executable, "-P", "-m", "rolecall.server.process_supervisor"]
PREFECT_COMMAND = [sys.executable, "-m", "prefect"]


def run_server(port: int, benchmark_data: Path | None, interval_seconds: int | None) -> None:
    if interval_seconds and not benchmark_data:
        raise RolecallError("--every sets the interval between benchmark runs. It requires --benchmark DATA.")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupt_on_termination()
    with suppress(KeyboardInterrupt), ExitStack() as exit_stack:
        working_directory = Path(exit_stack.enter_context(create_temporary_directory()))
        credential_file = prepare_credential_file(get_prefect_home(), working_directory)
        credential = credential_file.read_text(encoding="utf-8").rstrip("\n")
        server = ServerProcess(port, is_temporary=False, credential=credential)
        exit_stack.callback(server.stop_process)
        api_url = f"{server.wait_for_url()}/api"
        headers = {"Authorization": f"Basic {base64.b64encode(credential.encode()).decode()}"}
        client = exit_stack.enter_context(
            httpx.Client(base_url=api_url, headers=headers, transport=RetryingTransport(), timeout=60)
        )
        crash_orphaned_runs(
            get_prefect_home(), lambda path, body: client.post(path, json=body).raise_for_status().json()
        )
        suspend_benchmark_schedule(client)
        environment = {
            "PREFECT_WORKER_QUERY_SECONDS": "2",
            "PREFECT_WORKER_PREFETCH_SECONDS": "2",
            **build_subprocess_environment(),
        }
        environment |= {
            "PREFECT_API_URL": api_url,
            "PREFECT_API_AUTH_STRING": credential,
            "PREFECT_HOME": str(get_prefect_home()),
            "ROLECALL_STORE": resolve_store_url(None),
        }
        # The worker writes to worker.log, which must explain a failure.
        environment.pop(CONSOLE_LEVEL_VARIABLE, None)
        # The worker creates the pool, because `prefect work-pool create` would send a request to GitHub.
        # The concurrency limit is 1, because a run uses every core.
        worker_options = ["--pool", POOL, "--type", "process", "--install-policy", "never", "--limit", "1"]
        with (log_file := working_directory / "worker.log").open("wb") as log_stream:
            worker = subprocess.Popen(
                [*SUPERVISOR_COMMAND, *PREFECT_COMMAND, "worker", "start", *worker_options],
                cwd=working_directory,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=log_stream,
                stderr=log_stream,
                start_new_session=True,
            )
        exit_stack.callback(_stop_worker, worker)

        def check_processes(delay_seconds: float) -> None:
            time.sleep(delay_seconds)
            if worker.poll() is not None or server.process.poll() is not None:
                raise RolecallError(
                    "The Prefect server or worker has stopped: "
                    f"{log_file.read_text(encoding='utf-8', errors='replace')[-500:]}"
                )

        while client.get(f"/work_pools/{POOL}").is_error:
            check_processes(0.2)
        _create_deployments(
            working_directory, environment, build_project(client, benchmark_data, interval_seconds)
        )
        print(_format_instructions(server.wait_for_url(), credential_file), flush=True)
        last_end_time = datetime.now(UTC).isoformat()
        while True:
            check_processes(1)
            last_end_time = _print_finished_runs(client, last_end_time)
    print("Stopped.")


def _create_deployments(working_directory: Path, environment: dict[str, str], project: Any) -> None:
    (working_directory / "prefect.yaml").write_text(json.dumps(project), encoding="utf-8")
    command = [*PREFECT_COMMAND, "--no-prompt", "deploy", "--all"]
    process = subprocess.run(command, cwd=working_directory, env=environment, capture_output=True, text=True)
    if process.returncode:
        raise RolecallError(f"`prefect deploy` failed: {(process.stdout + process.stderr)[-500:]}")


def _format_instructions(url: str, credential_file: Path) -> str:
    prefect_executable = shutil.which("prefect", path=Path(sys.executable).parent) or "prefect"
    inputs, output_directory = json.dumps([str(copy_demo_inputs())]), Path("rolecall-demo").absolute()
    command = [
        prefect_executable,
        "deployment",
        "run",
        "extract/rolecall",
        "-p",
        f"inputs={inputs}",
        "-p",
        f"out={output_directory}",
    ]
    # Redirected output is a log, which must not contain the credential.
    password = credential_file.read_text(encoding="utf-8") if sys.stdout.isatty() else f"in {credential_file}"
    variable_assignments = (
        f"DO_NOT_TRACK=1 no_proxy=127.0.0.1 PREFECT_API_URL={url}/api "
        f'PREFECT_API_AUTH_STRING="$(cat {shlex.quote(str(credential_file))})"'
    )
    return (
        f"Prefect UI: {url}\nPassword: {password}\nTry this in another terminal:\n\n"
        f"  {variable_assignments} {shlex.join(command)} --watch\n\n"
        "Ctrl-C stops the server and the worker."
    )


def _print_finished_runs(client: httpx.Client, last_end_time: str) -> str:
    """Print the state and error of each run that ended after `last_end_time`. Return the latest end time."""
    with suppress(httpx.HTTPError):
        query = {"flow_runs": {"end_time": {"after_": last_end_time}}, "sort": "END_TIME_DESC"}
        runs = client.post("/flow_runs/filter", json=query).raise_for_status().json()
        for run in (run for run in reversed(runs) if run["end_time"] != last_end_time):
            cause = (run["state"]["message"] or "").rpartition("RedactedError: ")[2]
            print(
                f"{run['name']}: {run['state_name']}. {''.join(filter(str.isprintable, cause))}", flush=True
            )
        last_end_time = runs[0]["end_time"] if runs else last_end_time
    return last_end_time


def _stop_worker(worker: subprocess.Popen[bytes]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker.communicate()
