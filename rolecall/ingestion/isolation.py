"""Article parsing in a subprocess, so that a parser that crashes or exceeds a limit does not end the run."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from rolecall.core.photos import PIXEL_LIMIT
from rolecall.errors import RolecallError
from rolecall.ingestion.content import ArticleContent
from rolecall.ingestion.context import describe_error
from rolecall.ingestion.file_types import get_reader

MAX_MEMORY_BYTES = 2 << 30
MAX_CPU_SECONDS = 300

_worker_lock = threading.Lock()


def read_in_subprocess(file: Path) -> ArticleContent:
    with _worker_lock:
        if _get_worker().poll() is not None:
            _stop_worker()
        worker = _get_worker()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((file, MAX_MEMORY_BYTES, MAX_CPU_SECONDS), worker.stdin)
            worker.stdin.flush()
            response: ArticleContent | str = pickle.load(worker.stdout)
        except EOFError, OSError, pickle.UnpicklingError:
            _stop_worker()
            response = (
                f"The file is corrupt, or parsing it exceeds the limit of {MAX_MEMORY_BYTES >> 20:,} MB "
                f"or {MAX_CPU_SECONDS} seconds. Split it, or save it again."
            )
        except BaseException:
            # After Ctrl-C, the pending response must not be read as the response for the next file.
            _stop_worker()
            raise
    if isinstance(response, str):
        raise RolecallError(response)
    return response


@cache
def _get_worker() -> subprocess.Popen[bytes]:
    # -P keeps modules in the working directory from shadowing installed packages.
    command = [sys.executable, "-P", "-m", "rolecall.ingestion.isolation"]
    atexit.register(_stop_worker)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _stop_worker() -> None:
    with suppress(OSError), _get_worker() as worker:
        worker.kill()
    _get_worker.cache_clear()
    atexit.unregister(_stop_worker)


@PIXEL_LIMIT
def _serve_requests() -> None:
    """Parse each file requested on standard input until EOF, which occurs when the parent exits."""
    response_stream, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        file, *limits = pickle.load(sys.stdin.buffer)
        threading.Thread(
            target=_monitor_resources, args=[done := threading.Event(), *limits], daemon=True
        ).start()
        try:
            response = get_reader(file)(file)
        except Exception as error:
            response = describe_error(error)
        done.set()
        pickle.dump(response, response_stream)
        response_stream.flush()


def _monitor_resources(done: threading.Event, max_memory_bytes: int, max_cpu_seconds: int) -> None:
    deadline = time.process_time() + max_cpu_seconds
    while not done.wait(0.05):
        if psutil.Process().memory_info().rss > max_memory_bytes or time.process_time() > deadline:
            os._exit(1)


if __name__ == "__main__":
    _serve_requests()
