"""Local copies of labelled data, heads, ontologies and results that are specified by URL."""

from contextlib import suppress
from pathlib import Path

from rolecall.errors import RolecallError
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.jsonl import read_labelled_documents
from rolecall.ingestion.remote import copy_referenced_photos, copy_url
from rolecall.models.hub import resolve_local_model
from rolecall.utils.directory_locks import LockedDirectory
from rolecall.utils.temporary_directories import create_temporary_directory
from rolecall.utils.urls import is_url, reject_url_secrets

_local_paths: dict[tuple[str, str], Path] = {}
# These references keep the directories alive: each is deleted when it is garbage-collected.
_directories: list[LockedDirectory] = []


def fetch_path(name: str) -> Path:
    """Return `name` if it is a local path, else a downloaded copy that lasts until the process exits."""
    if not is_url(name):
        return Path(name)
    directory = create_temporary_directory()
    _directories.append(directory)
    context = IngestionContext(Path(directory.name))
    with context.record_failures(reject_url_secrets(name)):
        local_copy = copy_url(name, context)
        if local_copy.suffix == ".jsonl":
            # The caller parses the file again and reports its errors.
            with suppress(RolecallError):
                copy_referenced_photos(local_copy, read_labelled_documents(local_copy.path), context)
    for source, reason in context.problems:
        raise RolecallError(f"{source}: {reason}")
    # Reuse the path of identical content, because loaded heads are cached by path.
    if (cache_key := (name, resolve_local_model(local_copy.root).revision)) in _local_paths:
        directory.cleanup()
    elif local_copy.path.is_dir():
        # A corpus takes its name from its directory.
        _local_paths[cache_key] = local_copy.path.rename(context.temporary_directory / Path(name).name)
    else:
        _local_paths[cache_key] = local_copy.path
    return _local_paths[cache_key]
