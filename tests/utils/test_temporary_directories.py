"""Temporary copies of inputs are private, and don't outlive a killed process."""

import os
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager

import pytest

PROGRAM = """
import sys
from rolecall.ingestion.fetch import fetch_path
import fsspec
fsspec.filesystem("memory").pipe_file("/inputs/article.txt", b"Private text.")
print(fetch_path("memory://inputs/article.txt"), flush=True)
sys.stdin.read()
"""


@contextmanager
def hold_input_copy(temporary_root):
    with subprocess.Popen(
        [sys.executable, "-c", PROGRAM],
        env=os.environ | {"TMPDIR": str(temporary_root)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        path = temporary_root / process.stdout.readline().strip()
        assert path.read_text() == "Private text."
        yield process, path


@pytest.mark.parametrize("signal_number", [signal.SIGHUP, signal.SIGKILL])
def test_next_use_removes_only_copies_of_terminated_processes(tmp_path, signal_number):
    with hold_input_copy(tmp_path) as (_, live_path):
        with hold_input_copy(tmp_path) as (process, orphaned_path):
            process.send_signal(signal_number)
            assert process.wait() == -signal_number
        assert orphaned_path.exists()
        with hold_input_copy(tmp_path):
            assert not orphaned_path.exists()
            assert live_path.exists()
            assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()} == {0o700}
    assert not list(tmp_path.iterdir())
