"""Writes an output directory. It holds the files of one run, and no user's file is ever replaced."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from upath import UPath

from rolecall.cache.storage import require_bucket
from rolecall.errors import RolecallError
from rolecall.outputs.locks import lock_directory
from rolecall.utils.files import RUN_RECORD_FILENAME
from rolecall.utils.hashing import hash_file, hash_json
from rolecall.utils.urls import is_url, reject_url_secrets, strip_file_scheme

FORMAT = 1
# The subdirectory for photos that were extracted from other files or downloaded.
PHOTOS_DIRECTORY = "extracted-photos"
PARTIAL_PREFIX = ".rolecall-partial-"
Destination = Path | UPath


def read_run_record(directory: Destination) -> dict[str, Any]:
    """Return the `run.json` of `directory`, or an empty dict if Rolecall did not write one."""
    try:
        record = json.loads((directory / RUN_RECORD_FILENAME).read_bytes())
    except OSError, ValueError:
        return {}
    return record if isinstance(record, dict) and record.get("program") == "rolecall" else {}


def list_written_files(directory: Destination) -> set[str]:
    """Return the files that `run.json` lists, restricted to `directory` and its photos subdirectory."""
    record = read_run_record(directory)
    paths = [Path(name) for name in record.get("files", [])]
    return (
        {
            RUN_RECORD_FILENAME,
            *(f"{PHOTOS_DIRECTORY}/" * (path.parent.name == PHOTOS_DIRECTORY) + path.name for path in paths),
        }
        if record
        else set()
    )


def parse_output_directory(name: str) -> Destination:
    if not is_url(name := strip_file_scheme(name)):
        return Path(name).expanduser().absolute()
    with translate_write_errors(reject_url_secrets(name)):
        directory = UPath(name, use_listings_cache=False)
        directory.fs.invalidate_cache()
    return directory


@contextmanager
def translate_write_errors(directory: Destination | str) -> Iterator[None]:
    try:
        yield
    except RolecallError:
        raise
    except Exception as error:  # Each file system has errors of its own.
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise RolecallError(f"--out {directory} can't be written: {cause}.") from error


def _list_replaceable_files(directory: Destination) -> dict[str, list[str]]:
    """Return the checksum of each file that Rolecall wrote and that has not been modified since."""
    record = read_run_record(directory)
    return {
        name: [checksum]
        for name in list_written_files(directory)
        if (checksum := _get_unmodified_checksum(directory, name, record))
    }


def _get_unmodified_checksum(directory: Destination, name: str, record: Mapping[str, Any]) -> str | None:
    """Return the checksum of the regular file `name`, unless `record` lists only other checksums for it."""
    if not (directory / name).is_file() or _is_symlinked(directory, name):
        return None
    checksum = hash_file(directory / name)
    return checksum if checksum in record.get("checksums", {}).get(name, [checksum]) else None


def _is_symlinked(directory: Destination, name: str) -> bool:
    return isinstance(directory, Path) and (directory / name).resolve() != directory.resolve() / name


def check_output(directory: Destination, flow: str, names: Iterable[str]) -> None:
    """Raise if `flow` could not write the files `names` to `directory`. Call it before computing them."""
    with translate_write_errors(directory):
        if isinstance(directory, Path):
            existing_parent = next(path for path in (directory, *directory.parents) if path.exists())
            if not existing_parent.is_dir() or not os.access(existing_parent, os.W_OK):
                raise RolecallError(
                    f"--out {directory} can't be written: {existing_parent} is no directory, or is read-only."
                )
        else:
            require_bucket(directory.fs, directory.path)
        with lock_directory(directory):
            _list_files_to_replace(directory, flow, names)


def _list_files_to_replace(directory: Destination, flow: str, names: Iterable[str]) -> dict[str, list[str]]:
    if (other_flow := read_run_record(directory).get("flow", flow)) != flow:
        raise RolecallError(
            f"--out {directory} holds the results of `{other_flow}`. Choose another directory."
        )
    replaceable_files = _list_replaceable_files(directory)
    for name in sorted({RUN_RECORD_FILENAME, *names} - replaceable_files.keys()):
        if _is_symlinked(directory, name) or (directory / name).exists():
            cause = (
                "was changed after Rolecall wrote it"
                if name in list_written_files(directory)
                else "Rolecall didn't write"
            )
            raise RolecallError(f"--out {directory} holds a {name} that {cause}. Choose another directory.")
    return {name: checksums for name, checksums in replaceable_files.items() if name != RUN_RECORD_FILENAME}


def build_run_record(
    record: Mapping[str, Any], checksums: Mapping[str, list[str]], *, is_complete: bool
) -> dict[str, Any]:
    """Return the content of `run.json`: `record` with the format number and the files in `checksums`."""
    header = {"program": "rolecall", "format": FORMAT, "complete": is_complete, "files": sorted(checksums)}
    return {**header, **record, "checksums": checksums}


def write_output(
    directory: Destination, record: Mapping[str, Any], files: Mapping[str, bytes | Path]
) -> None:
    """Replace the output in `directory`. All old files are removed before the first new file is added."""
    with _open_transaction(directory) as transaction:
        old_checksums = _list_files_to_replace(directory, record["flow"], files)
        new_checksums = {name: [transaction.stage_file(name, content)] for name, content in files.items()}
        # During the replacement, run.json is marked incomplete and lists both checksums of each file.
        checksums = {
            name: old_checksums.get(name, []) + new_checksums.get(name, [])
            for name in old_checksums | new_checksums
        }
        transaction.write_record(build_run_record(record, checksums, is_complete=False))
        for name in old_checksums:
            transaction.remove_file(name)
        for name in files:
            transaction.publish_file(name)
        transaction.write_record(build_run_record(record, new_checksums, is_complete=True))


def rebuild_output_file(directory: Destination, name: str, build_content: Callable[[], bytes]) -> None:
    """Replace the file `name` of an existing output. `build_content` runs while `directory` is locked."""
    with _open_transaction(directory) as transaction:
        content, record = build_content(), read_run_record(directory)
        old_checksum = name in list_written_files(directory) and _get_unmodified_checksum(
            directory, name, record
        )
        if not old_checksum and (_is_symlinked(directory, name) or (directory / name).exists()):
            raise RolecallError(
                f"{directory / name} is not the file that Rolecall wrote. Move or delete it, then run again."
            )
        checksum, checksums = transaction.stage_file(name, content), record.get("checksums", {})
        record["files"] = sorted({*record["files"], name})
        # Either version of the file is recognized if the process is killed between these steps.
        old_checksums = [old_checksum] if old_checksum else []
        transaction.write_record(record | {"checksums": checksums | {name: [*old_checksums, checksum]}})
        transaction.publish_file(name)
        transaction.write_record(record | {"checksums": checksums | {name: [checksum]}})


@dataclass
class _Transaction:
    """The changes to a locked output directory. `check_lock` raises if the lock may have expired."""

    directory: Destination
    staging_directory: Path
    check_lock: Callable[[], None]

    def stage_file(self, name: str, content: bytes | Path) -> str:
        """Write or copy `content` to the staging directory, and return its checksum."""
        file = self.staging_directory / hash_json(name)
        if isinstance(content, Path):
            shutil.copyfile(content, file)
        else:
            file.write_bytes(content)
        return hash_file(file)

    def publish_file(self, name: str) -> None:
        self.check_lock()
        _move_file(self.staging_directory / hash_json(name), self.directory / name)

    def remove_file(self, name: str) -> None:
        self.check_lock()
        (self.directory / name).unlink(missing_ok=True)

    def write_record(self, record: Mapping[str, Any]) -> None:
        self.stage_file(RUN_RECORD_FILENAME, json.dumps(record, indent=2).encode())
        self.publish_file(RUN_RECORD_FILENAME)


@contextmanager
def _open_transaction(directory: Destination) -> Iterator[_Transaction]:
    with (
        translate_write_errors(directory),
        lock_directory(directory) as check_lock,
        _create_staging_directory(directory) as staging_directory,
    ):
        yield _Transaction(directory, staging_directory, check_lock)


@contextmanager
def _create_staging_directory(directory: Destination) -> Iterator[Path]:
    """Yield a directory inside a local `directory`, so that a full disk fails before any file is removed."""
    if local_directory := directory if isinstance(directory, Path) else None:
        local_directory.mkdir(parents=True, exist_ok=True)
        for abandoned in local_directory.glob(f"{PARTIAL_PREFIX}*"):
            shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL_PREFIX, dir=local_directory) as staging_directory:
        yield Path(staging_directory)


def _move_file(file: Path, target: Destination) -> None:
    if isinstance(target, Path):
        target.parent.mkdir(exist_ok=True)
        file.replace(target)
    else:
        target.fs.put_file(str(file), target.path)
