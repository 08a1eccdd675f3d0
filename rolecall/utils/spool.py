"""A sequence that is stored in a temporary file, so that memory does not grow with its length."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from rolecall.errors import RolecallError

# A smaller spool creates no file.
MAX_MEMORY_BYTES = 1 << 20


class TemporaryFileError(RolecallError):
    """A temporary file can't be written. It ends the run, since any later input would be lost too."""


@contextmanager
def translate_temporary_file_errors(*error_types: type[Exception]) -> Iterator[None]:
    """Raise `TemporaryFileError` in place of an `OSError` or one of `error_types`."""
    translated_types: tuple[type[Exception], ...] = (OSError, *error_types)
    try:
        yield
    except translated_types as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise TemporaryFileError(
            f"The temporary directory {tempfile.gettempdir()} can't be written: {cause}. "
            "Free some space, or set TMPDIR to another directory."
        ) from error


class Spool[Item]:
    """An append-only sequence. Each iteration yields new copies of the items, in order.

    Items are pickled `chunk_size` at a time, so an item must not be modified after it is appended. The file
    has no name, so no other process can change the pickles and a killed process leaves nothing behind.
    """

    def __init__(self, items: Iterable[Item] = (), chunk_size: int = 128) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, _discard_file, self._file)
        self._chunk: list[Item] = []
        self._chunk_size, self._item_count, self._end_offset = chunk_size, 0, 0
        self.extend(items)

    def append(self, item: Item) -> None:
        self._chunk.append(item)
        self._item_count += 1
        if len(self._chunk) == self._chunk_size:
            self._write_chunk()

    def extend(self, items: Iterable[Item]) -> None:
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return self._item_count

    def __iter__(self) -> Iterator[Item]:
        if self._chunk:
            self._write_chunk()
        offset = 0
        while offset < self._end_offset:
            self._file.seek(offset)
            chunk = pickle.load(self._file)
            offset = self._file.tell()
            yield from chunk

    def _write_chunk(self) -> None:
        content = pickle.dumps(self._chunk, pickle.HIGHEST_PROTOCOL)
        with translate_temporary_file_errors():
            self._file.seek(self._end_offset)
            self._file.write(content)
            self._file.flush()
        self._end_offset += len(content)
        self._chunk.clear()


def _discard_file(file: IO[bytes]) -> None:
    # After a failed write, `close` tries to flush the same bytes again.
    with suppress(OSError):
        file.close()
