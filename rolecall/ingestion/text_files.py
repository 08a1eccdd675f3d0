"""Reads a large text file line by line, with the result that `read_text` gives for the whole file."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from rolecall.errors import RolecallError
from rolecall.utils.files import MAX_FILE_BYTES, decode_text, read_raw_lines, read_text

CHUNK_CHARACTERS = 1 << 20
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def open_text(path: Path) -> TextIO:
    """Open `path` without newline translation. Only a file that no encoding fits is read into memory."""
    if (prefix := _read_prefix(path)) is not None:
        for encoding in _list_encodings(prefix):
            with suppress(UnicodeError, RolecallError):
                _check_encoding(path, encoding)
                return path.open(encoding=encoding, newline="")
    return io.StringIO(read_text(path), newline="")


def iterate_raw_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines of `read_raw_lines(path)`, one at a time."""
    if (prefix := _read_prefix(path)) is None:
        yield from read_raw_lines(path)
        return
    is_utf16 = prefix.startswith(_UTF16_MARKS)
    # Latin-1 maps each byte to one character, so encoding a line restores its bytes.
    with open_text(path) if is_utf16 else path.open(encoding="latin-1", newline="") as lines:
        for line in lines:
            yield line.rstrip("\r\n").encode("utf-8" if is_utf16 else "latin-1")


def _read_prefix(path: Path) -> bytes | None:
    """Return the bytes that may hold a byte order mark, or None if `read_bytes` would reject `path`."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
            with path.open("rb") as file:
                return file.read(4)
    return None


def _list_encodings(prefix: bytes) -> list[str]:
    if prefix in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE):
        return []
    if prefix.startswith(_UTF16_MARKS):
        return ["utf-16"]
    return ["utf-8-sig"] if prefix.startswith(codecs.BOM_UTF8) else ["utf-8", "cp1252"]


def _check_encoding(path: Path, encoding: str) -> None:
    """Raise `UnicodeError` if `path` is not valid in `encoding`, and `RolecallError` if it is binary."""
    with path.open(encoding=encoding, newline="") as file:
        for chunk in iter(partial(file.read, CHUNK_CHARACTERS), ""):
            if "\0" in chunk:
                decode_text(chunk.encode(), path.name)
