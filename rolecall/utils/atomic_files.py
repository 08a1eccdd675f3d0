"""Atomic file replacement: readers see the previous content or the complete new content."""

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def write_atomically(
    target: str | Path,
    *,
    move: Callable[[str, str], object] = os.replace,
    remove: Callable[[str], object] = os.unlink,
) -> Iterator[str]:
    """Yield an unused path beside `target`. On success, move that file to `target`; otherwise remove it.

    `move` and `remove` are the operations of the file system that contains `target`.
    """
    partial_path = f"{target}.{uuid.uuid4().hex}.partial"
    try:
        yield partial_path
        move(partial_path, str(target))
    except BaseException:
        with suppress(Exception):
            remove(partial_path)
        raise
