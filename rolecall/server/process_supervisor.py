"""Runs a command until standard input closes, and then terminates it and all its descendants.

Standard input is a pipe from the parent process, so the command also ends when the parent is killed.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

TIMEOUT_SECONDS = 8


def main(command: list[str]) -> None:
    received_signals: list[int] = []
    # Installed first, or an early signal would orphan the command. A signal handler must not acquire a lock.
    signal.signal(signal.SIGTERM, lambda signal_number, _: received_signals.append(signal_number))
    stdin_reader = threading.Thread(target=os.read, args=(sys.stdin.fileno(), 1), daemon=True)
    stdin_reader.start()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while not received_signals and stdin_reader.is_alive() and child.poll() is None:
        stdin_reader.join(0.2)
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(descendants, timeout=TIMEOUT_SECONDS)[1]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    # The children of a command that has died are reparented, but stay in this process group.
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1:])
