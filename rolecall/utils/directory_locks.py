"""Directories that a process locks while it uses them. The OS releases the lock of a killed process."""

import os
import shutil
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import BaseFileLock, FileLock

LOCK_NAME = "owner.lock"
CONTENT_NAME = "content"


class LockedDirectory:
    """Creates and locks `root`, with mode 0700. `name` is the path of a subdirectory for the owner's files.

    `root` is removed by `cleanup`, at the end of a `with` block, on garbage collection or at exit.
    """

    def __init__(self, root: Path) -> None:
        root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        root.mkdir(mode=0o700, exist_ok=True)
        self._lock = FileLock(root / LOCK_NAME, thread_local=False)
        self._lock.acquire()
        self.cleanup = weakref.finalize(self, _remove_directory, root, self._lock, os.getpid())
        # It is created after the lock is acquired, so a content directory with a free lock has no owner.
        (root / CONTENT_NAME).mkdir(mode=0o700, exist_ok=True)
        self.name = str(root / CONTENT_NAME)

    def __enter__(self) -> str:
        return self.name

    def __exit__(self, *_: object) -> None:
        self.cleanup()

    def release_lock(self) -> None:
        """Release the lock and keep the directory, so that `find_orphaned_directories` reports it."""
        self.cleanup.detach()
        self._lock.release()


def find_orphaned_directories(candidates: Iterable[Path]) -> Iterator[Path]:
    """Yield each of `candidates` that is the root of a `LockedDirectory` without a live owner."""
    for root in list(candidates):
        if (root / CONTENT_NAME).is_dir():
            try:
                with FileLock(root / LOCK_NAME, blocking=False):
                    pass
            except OSError:  # This includes filelock.Timeout, which means that the owner is alive.
                continue
            yield root


def remove_orphaned_directories(candidates: Iterable[Path]) -> None:
    """Remove each of `candidates` that has no live owner."""
    for root in find_orphaned_directories(candidates):
        shutil.rmtree(root, ignore_errors=True)


def _remove_directory(root: Path, lock: BaseFileLock, owner_pid: int) -> None:
    # A forked child inherits the finalizer, but does not own the directory.
    if os.getpid() == owner_pid:
        shutil.rmtree(root / CONTENT_NAME, ignore_errors=True)
        # Windows can't delete an open lock file.
        lock.release()
        shutil.rmtree(root, ignore_errors=True)
