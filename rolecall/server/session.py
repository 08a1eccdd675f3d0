"""The Prefect server that a flow reports to: the user's, or else a temporary one."""

import atexit
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rolecall.errors import RolecallError
from rolecall.runtime.credentials import CREDENTIAL_VARIABLE, generate_credential
from rolecall.runtime.loopback import build_subprocess_environment, exempt_from_proxy
from rolecall.runtime.orphaned_runs import crash_orphaned_runs
from rolecall.utils.progress import open_progress_bar

if TYPE_CHECKING:
    from prefect.client.orchestration import SyncPrefectClient

RECORDING_TIMEOUT_SECONDS = 20
# Batching saves the server half a second a flow. A short-lived process would only wait longer at exit.
BATCH_RECORDING_SETTINGS = {
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "1000",
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
}
_temporary_servers: list[ServerProcess] = []
_start_lock = threading.RLock()


def get_prefect_home() -> Path:
    """Return `PREFECT_HOME` without importing Prefect, which takes seconds."""
    return Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser().absolute()


class ServerProcess:
    def __init__(
        self, port: int = 0, *, is_temporary: bool = True, long_lived: bool = True, credential: str = ""
    ) -> None:
        self.credential = credential or os.environ.get(CREDENTIAL_VARIABLE) or generate_credential()
        self.directory = get_prefect_home()
        self._ready_lock = threading.Lock()
        self._log_file = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._url = ""
        self.process = subprocess.Popen(
            # -P: a `prefect` or `rolecall` directory in the working directory must not shadow the package.
            [
                sys.executable,
                "-P",
                "-m",
                "rolecall.server.process",
                str(port),
                "temporary" if is_temporary else "full",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log_file,
            text=True,
            env={
                **(BATCH_RECORDING_SETTINGS if long_lived else {}),
                **build_subprocess_environment(),
                CREDENTIAL_VARIABLE: self.credential,
                "PREFECT_API_AUTH_STRING": self.credential,
            },
            # Ctrl-C must reach the flow first, so that it can still record how it ended.
            start_new_session=True,
        )

    def wait_for_url(self) -> str:
        """Block until the server is ready, and return its URL."""
        with self._ready_lock:
            self._url = self._url or self._read_url()
        return self._url

    def _read_url(self) -> str:
        assert self.process.stdout is not None
        with open_progress_bar("start Prefect", None):
            ready_message = next(
                (json.loads(line) for line in self.process.stdout if line.startswith('{"port"')), None
            )
        if ready_message is None:
            self._log_file.seek(0)
            cause = "".join(self._log_file.read().strip().splitlines()[-1:])
            raise RolecallError(
                f"The Prefect server did not start: {cause}. If its port is in use, choose another; "
                "if its database is the cause, set PREFECT_HOME to a new directory."
            )
        self.directory = Path(ready_message["directory"])
        return f"http://127.0.0.1:{ready_message['port']}"

    def stop_process(self) -> None:
        with self._log_file, suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=10)
        self.process.kill()
        self.process.wait()


def _get_temporary_server(long_lived: bool) -> ServerProcess:
    """Return the temporary server that all flows of this process share, starting it if necessary."""
    with _start_lock:
        if not _temporary_servers:
            _temporary_servers.append(ServerProcess(long_lived=long_lived))
            atexit.register(_temporary_servers[0].stop_process)
        return _temporary_servers[0]


def prestart_server(*, long_lived: bool = False) -> None:
    """Start the temporary server, in parallel with the import of Prefect in this process."""
    if "prefect" not in sys.modules and not os.environ.get("PREFECT_API_URL"):
        _get_temporary_server(long_lived)


@contextmanager
def open_prefect_session(*, long_lived: bool = False) -> Iterator[None]:
    """Connect to the server. With `long_lived`, wait for pending task records at exit, not here."""
    prestart_server(long_lived=long_lived)
    from prefect.client.orchestration import get_client
    from prefect.context import SettingsContext, SyncClientContext, get_settings_context
    from pydantic import SecretStr

    profile, settings = get_settings_context().profile, get_settings_context().settings
    if settings.api.url:
        exempt_from_proxy(settings.api.url)
        with get_client(sync_client=True) as client:
            if failure := client.api_healthcheck():
                raise RolecallError(
                    f"The server in PREFECT_API_URL ({client.api_url.host}) is unreachable: {failure}. "
                    "Start it, or unset PREFECT_API_URL to use a temporary one."
                )
            _check_credential(client)
            send_request: Any = client.request
            crash_orphaned_runs(
                settings.home, lambda path, body: send_request("POST", path, json=body).json()
            )
        yield
        return
    server = _get_temporary_server(long_lived)
    exempt_from_proxy(api_url := f"{server.wait_for_url()}/api")
    # `temporary_settings` would read and check all settings again, for a tenth of a second.
    overrides = {
        "api": settings.api.model_copy(update={"url": api_url, "auth_string": SecretStr(server.credential)}),
        # Run locks and pickled errors are deleted together with the server's database.
        "home": server.directory,
        "results": settings.results.model_copy(update={"local_storage_path": server.directory / "storage"}),
    }
    with (
        SettingsContext(profile=profile, settings=settings.model_copy(update=overrides)),
        SyncClientContext.model_construct(client=_open_client(os.getpid())),
    ):
        try:
            yield
        finally:
            atexit.unregister(_wait_at_exit)
            atexit.register(_wait_at_exit) if long_lived else _wait_until_recorded()


def _check_credential(client: SyncPrefectClient) -> None:
    """Raise `RolecallError` if the server rejects `client`. The health check is unauthenticated."""
    from httpx import HTTPStatusError, codes

    try:
        client.request("POST", "/flows/count")
    except HTTPStatusError as error:
        if error.response.status_code != codes.UNAUTHORIZED:
            raise
        raise RolecallError(
            f"The server in PREFECT_API_URL ({client.api_url.host}) rejects this client with status 401. "
            "Set PREFECT_API_AUTH_STRING to its credential, as in the command that `rolecall serve` prints."
        ) from None


@cache
def _open_client(_process_id: int) -> SyncPrefectClient:
    """Return a client that stays open, because creating one loads all CA certificates."""
    from prefect.client.orchestration import get_client

    return get_client(sync_client=True).__enter__()


def _wait_at_exit() -> None:
    with open_prefect_session():
        pass


def _wait_until_recorded() -> None:
    """Wait until the server has recorded all task runs, which Prefect sends asynchronously."""
    from prefect.client.orchestration import get_client
    from prefect.client.schemas.filters import TaskRunFilter

    from rolecall.runtime.task_runs import started_task_runs

    deadline = time.monotonic() + RECORDING_TIMEOUT_SECONDS
    with get_client(sync_client=True) as client:
        while started_task_runs and time.monotonic() < deadline:
            task_run_filter = TaskRunFilter.model_validate({"id": {"any_": started_task_runs[-100:]}})
            finished_ids = {
                str(run.id)
                for run in client.read_task_runs(task_run_filter=task_run_filter)
                if run.state and run.state.is_final()
            }
            started_task_runs[:] = [run for run in started_task_runs if run not in finished_ids]
            if not finished_ids:
                time.sleep(0.03)
    started_task_runs.clear()
