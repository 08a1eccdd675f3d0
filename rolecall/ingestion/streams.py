"""Copying a stream of unknown length to a file."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from rolecall.errors import RolecallError


def read_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(1 << 20), b"")


def copy_with_limit(chunks: Iterable[bytes], output_path: Path, max_bytes: int) -> None:
    output_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with output_path.open("wb") as output_stream:
            for chunk in chunks:
                output_stream.write(chunk)
                if output_stream.tell() > max_bytes:
                    raise RolecallError(f"The file exceeds the limit of {max_bytes >> 20} MB. Split it.")
    except BaseException:
        output_path.unlink(missing_ok=True)
        raise
