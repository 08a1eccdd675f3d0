"""Content hashes, for cache keys."""

import hashlib
import json
from io import BufferedReader
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from upath import UPath


def hash_json(*parts: object) -> str:
    """Return the digest of the JSON values in `parts`."""
    return hash_bytes(json.dumps(parts, sort_keys=True).encode())


def hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def hash_file(path: "Path | UPath") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(cast(BufferedReader, file), "sha256").hexdigest()[:32]
