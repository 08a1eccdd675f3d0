"""Reads binary and text files, with errors that name the file."""

import codecs
from pathlib import Path

from bs4 import UnicodeDammit

from rolecall.errors import RolecallError

RUN_RECORD_FILENAME = "run.json"

MAX_FILE_BYTES = 1 << 30
ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "cp1252")


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise RolecallError(f"{path.name} is larger than the limit of {limit >> 20} MB. Split it.")
        if not path.is_file():
            raise RolecallError(f"{path} is not a regular file.")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise RolecallError(f"{path} can't be read: {getattr(error, 'strerror', error)}.") from error


def decode_text(content: bytes, name: str) -> str:
    """Decode `content` by its byte order mark, else as UTF-8, else as Windows-1252.

    Statistical detection is not used, since it misreads short texts. `name` appears in the error message.
    """
    if not content.removeprefix(codecs.BOM_UTF8):
        return ""
    decoder = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = decoder.unicode_markup or ""
    # Exported text may contain a few NULs. Binary data and UTF-16 without a BOM have many control codes.
    is_binary = "\0" in text and sum(map(text.count, map(chr, range(9)))) > 1 + len(text) // 50
    if decoder.original_encoding not in ENCODINGS or is_binary:
        raise RolecallError(
            f"{name} is not UTF-8, Windows-1252, or UTF-16 with a byte order mark. Save it as UTF-8."
        )
    return text


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, limit), path.name)


def read_raw_lines(path: Path) -> list[bytes]:
    """Return the undecoded lines of `path`, so that an invalid byte affects only its own line."""
    content = read_bytes(path)
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return (decode_text(content, path.name).encode() if is_utf16 else content).splitlines()
