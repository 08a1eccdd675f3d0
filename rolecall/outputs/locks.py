"""Mutual exclusion between the writers of an output directory."""

import errno
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

import platformdirs
from filelock import FileLock
from upath import UPath

from rolecall.errors import RolecallError
from rolecall.utils.hashing import hash_json

LEASE_FILENAME = ".rolecall-writing.json"
RENEW_SECONDS = 2.0
# The holder stops writing `LEASE_TTL_SECONDS / 2` after its last renewal. That exceeds the 15 seconds for
# which a newly started SeaweedFS server blocks writes.
LEASE_TTL_SECONDS = 90.0
# s3fs raises these for a failed precondition on servers other than Amazon's, and for simultaneous writes.
CONFLICT_ERRNOS = (errno.EINVAL, errno.EBUSY, errno.EIO)


@contextmanager
def lock_directory(output_directory: Path | UPath) -> Iterator[Callable[[], None]]:
    """Lock `output_directory`, and yield a function that raises if the lock may have expired."""
    if isinstance(output_directory, Path):
        lock_root = platformdirs.user_cache_path("rolecall", ensure_exists=True)
        with FileLock(lock_root / f"{hash_json(str(output_directory.resolve()))[:2]}.lock"):
            yield lambda: None
    else:
        with Lease(output_directory / LEASE_FILENAME) as lease:
            yield lease.require_held


class Lease:
    """A lock in an object store: `file` is created conditionally, and its holder rewrites it periodically."""

    def __init__(self, file: UPath) -> None:
        self.file, self._renewal_time, self._stop_event = file, 0.0, threading.Event()
        self._renewal_thread = threading.Thread(target=self._renew_lease, daemon=True)

    def __enter__(self) -> Self:
        previous_content, change_time = b"", time.monotonic()
        while conflict := self._acquire_lease():
            is_expired, content = time.monotonic() - change_time > LEASE_TTL_SECONDS, b""
            with suppress(FileNotFoundError):
                content = self.file.fs.cat_file(self.file.path)
            if content != previous_content:
                previous_content, change_time = content, time.monotonic()
            elif is_expired and content:
                self.file.fs.rm_file(self.file.path)
            elif is_expired:
                raise conflict
            time.sleep(RENEW_SECONDS / 10)
        self._renewal_thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self._renewal_thread.join()
        if self._is_held():
            self.file.fs.rm_file(self.file.path)

    def require_held(self) -> None:
        if not self._is_held():
            raise RolecallError(
                f"--out {self.file.parent} was unreachable for so long that another run may have taken it "
                "over. Run again."
            )

    def _is_held(self) -> bool:
        # This uses the wall clock, since the monotonic clock stops during system suspend.
        return time.time() - self._renewal_time < LEASE_TTL_SECONDS / 2

    def _acquire_lease(self) -> OSError | None:
        try:
            self._write_lease("create")
        except OSError as error:
            if isinstance(error, FileExistsError) or error.errno in CONFLICT_ERRNOS:
                return error
            raise
        return None

    def _renew_lease(self) -> None:
        while not self._stop_event.wait(RENEW_SECONDS) and self._is_held():
            with suppress(Exception):
                self._write_lease("overwrite")

    def _write_lease(self, mode: str) -> None:
        start_time = time.time()
        self.file.fs.pipe_file(self.file.path, f'"{uuid.uuid4().hex}"'.encode(), mode=mode)
        self._renewal_time = start_time
