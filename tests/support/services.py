"""A real S3 server and a real Ray cluster, on loopback."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import fsspec
import psutil
import pytest

from support.serving import BIN, TIMEOUT_SECONDS

SECRET = "a-secret-for-tests-only"


def find_free_ports(count):
    with ExitStack() as sockets:
        return [
            sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(count)
        ]


def wait_until(condition, process=None):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline and (process is None or process.poll() is None)
        time.sleep(0.02)
    return result


def list_process_tree(process):
    with suppress(psutil.NoSuchProcess):
        return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
    return []


def filter_running(processes):
    """Return the `processes` that are alive and not zombies."""
    running_processes = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            running_processes += [process] * (
                process.is_running() and process.status() != psutil.STATUS_ZOMBIE
            )
    return running_processes


@contextmanager
def run_process(command, log_file, **popen_options):
    with log_file.open("w") as output:
        process = subprocess.Popen(
            list(map(str, command)), stdout=output, stderr=output, start_new_session=True, **popen_options
        )
    try:
        yield process
    finally:
        for tree_process in list_process_tree(process):
            with suppress(psutil.NoSuchProcess):
                tree_process.send_signal(signal.SIGKILL)
        process.wait()


class S3:
    """SeaweedFS, with a `writer` and a `reader`."""

    def __init__(self, directory):
        self.directory, self.ports, self._stack = directory, find_free_ports(8), ExitStack()
        self.weed_executable = shutil.which("weed") or pytest.skip("SeaweedFS's `weed` is not on PATH.")
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports[-2]}",
            "AWS_ACCESS_KEY_ID": "writer",
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.fs = fsspec.filesystem(
            "s3",
            key="writer",
            secret=SECRET,
            endpoint_url=self.env["AWS_ENDPOINT_URL"],
            use_listings_cache=False,
        )

    def start_server(self):
        permissions = {"writer": ["Admin", "Read", "List", "Write"], "reader": ["Read", "List"]}
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": SECRET}], "actions": actions}
            for name, actions in permissions.items()
        ]
        (config := self.directory / "identities.json").write_text(json.dumps({"identities": identities}))
        port_options = [
            f"{component}.port{suffix}"
            for component in ("master", "volume", "filer", "s3")
            for suffix in ("", ".grpc")
        ]
        command = [
            *(
                self.weed_executable,
                "server",
                f"-dir={self.directory}",
                "-ip=127.0.0.1",
                "-master.telemetry=false",
            ),
            *("-s3", f"-s3.config={config}", "-s3.port.iceberg=0", "-master.raftHashicorp"),
            *("-master.volumeSizeLimitMB=1024", "-volume.max=32"),
            *(f"-{component}={port}" for component, port in zip(port_options, self.ports, strict=True)),
        ]
        self.process = self._stack.enter_context(
            run_process(command, self.directory / "log", cwd=self.directory)
        )
        wait_until(self._accepts_writes, self.process)

    def _accepts_writes(self):
        with suppress(OSError):
            socket.create_connection(("127.0.0.1", self.ports[-2])).close()
            self.fs.makedirs("news", exist_ok=True)
            return self.fs.pipe_file("news/ready", bytes(10_000)) or True

    def stop_server(self):
        self._stack.close()

    def create_url(self):
        return f"s3://news/{uuid.uuid4().hex}"


@contextmanager
def start_ray_cluster(env):
    """Start a cluster with two workers. Yield its head process, address and client environment."""
    if sys.version_info >= (3, 15):
        pytest.skip("Ray has no build for Python 3.15.")
    # Not pytest's directory: the path of a socket must be short.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as directory_name:
        directory, (port,) = Path(directory_name), find_free_ports(1)
        # Without this file in its home, Ray's head asks the clouds' metadata services where it is.
        (directory / "ray_bootstrap_config.yaml").write_text("{}")
        loopback_environment = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_TMPDIR": directory_name}
        loopback_environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": SECRET}
        model_cache = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
        command = [
            *(BIN / "ray", "start", "--head", "--block", f"--port={port}", "--node-ip-address=127.0.0.1"),
            *("--num-cpus=2", "--object-store-memory=200000000", "--include-dashboard=false"),
            "--disable-usage-stats",
        ]
        variables = {
            **os.environ,
            **env,
            **loopback_environment,
            "HOME": directory_name,
            "HF_HOME": model_cache,
            "PYTHONUNBUFFERED": "1",
        }
        with run_process(
            command, log_file := directory / "log", env=variables, cwd=directory
        ) as head_process:
            wait_until(
                lambda: "Ray runtime started" in log_file.read_text() or head_process.poll() is not None
            )
            assert head_process.poll() is None, log_file.read_text()
            yield head_process, f"127.0.0.1:{port}", loopback_environment
