"""`rolecall serve` as a subprocess, for tests that need a real server and worker."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil

from rolecall.server.retrying import RetryingTransport

BIN = Path(sys.executable).parent
# This only ends a hang. It is far above the time that a busy machine needs.
TIMEOUT_SECONDS = 600


def run_program(name, *args, cwd=None, env=None):
    """Run the executable `name` of this virtual environment. `env` extends `os.environ`."""
    return subprocess.run(
        [BIN / name, *map(str, args)],
        cwd=cwd,
        env={**os.environ, **{key: str(value) for key, value in (env or {}).items()}},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )


def create_client(api_url, credential=None):
    """Return an HTTP client for `api_url`. `credential` defaults to that of the `prefect` fixture."""
    auth = tuple((credential or os.environ["PREFECT_API_AUTH_STRING"]).split(":", 1))
    return httpx.Client(base_url=api_url, auth=auth, transport=RetryingTransport(), timeout=TIMEOUT_SECONDS)


@dataclass
class RunningServer:
    process: subprocess.Popen
    home: Path

    @property
    def output(self):
        """The output of `rolecall serve` so far."""
        return (self.home / "serve.log").read_text()

    @property
    def api_url(self):
        return re.search(r"PREFECT_API_URL=(\S+)", self.output)[1]

    @property
    def credential(self):
        return Path(re.search(r"Password: in (.+)", self.output)[1]).read_text()

    def send_request(self, method, path, **body):
        with create_client(self.api_url, self.credential) as client:
            response = client.request(method, path, json=body or None).raise_for_status()
        return response.json() if response.content else None

    def run_prefect_command(self, *args):
        env = {"PREFECT_HOME": self.home, "PREFECT_API_URL": self.api_url, "COLUMNS": 1000}
        env["PREFECT_API_AUTH_STRING"] = self.credential
        return run_program("prefect", *args, cwd=self.home, env=env)

    def send_interrupt(self):
        """Send SIGINT to the server's process group, as Ctrl-C does, and return the exit status."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(TIMEOUT_SECONDS)


@contextmanager
def start_server(*extra_args, home, env=None):
    """Run `rolecall serve` on a free port, with `home` as PREFECT_HOME and as the working directory."""
    home = Path(home)
    home.mkdir(parents=True, exist_ok=True)
    with (home / "serve.log").open("w") as log:
        process = subprocess.Popen(
            [BIN / "rolecall", "serve", "--port", "0", *map(str, extra_args)],
            cwd=home,
            env={**os.environ, "PREFECT_HOME": str(home), **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    server = RunningServer(process, home)
    try:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while "Ctrl-C stops" not in server.output:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"`rolecall serve` did not start:\n{server.output}")
            time.sleep(0.1)
        yield server
    finally:
        try:
            server.send_interrupt()
        except subprocess.TimeoutExpired:
            for descendant in [*psutil.Process(process.pid).children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    descendant.kill()
            raise
