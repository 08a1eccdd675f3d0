"""The `user:password` credential of the servers that Rolecall starts."""

import os
import secrets
from pathlib import Path

from rolecall.utils.atomic_files import write_atomically

CREDENTIAL_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"


def generate_credential() -> str:
    return f"rolecall:{secrets.token_urlsafe(24)}"


def write_private_file(path: Path, text: str) -> None:
    """Writes `path` atomically, with mode 0600."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with write_atomically(path) as partial_path:
        Path(partial_path).touch(mode=0o600, exist_ok=False)
        Path(partial_path).write_text(text, encoding="utf-8", errors="backslashreplace")


def prepare_credential_file(prefect_home: Path, temporary_directory: Path) -> Path:
    """Return the path of the credential file, writing it if necessary.

    A generated credential persists in `prefect_home`. The user's is stored in `temporary_directory`.
    """
    if credential := os.environ.get(CREDENTIAL_VARIABLE):
        write_private_file(path := temporary_directory / "credential", credential)
    elif not (path := prefect_home / "rolecall" / "credential").is_file() or not path.read_bytes().strip():
        write_private_file(path, generate_credential())
    return path
