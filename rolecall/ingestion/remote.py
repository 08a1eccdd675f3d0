"""Local copies of HTTP URLs, other fsspec URLs and standard input."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import fsspec

from rolecall.core.documents import Document
from rolecall.errors import RolecallError
from rolecall.ingestion.archives import MAX_MEMBERS, MAX_UNPACKED_BYTES
from rolecall.ingestion.context import IngestionContext, InputFile
from rolecall.ingestion.file_types import SUFFIXES, detect_suffix, is_visible
from rolecall.ingestion.streams import copy_with_limit, read_chunks
from rolecall.utils.files import MAX_FILE_BYTES
from rolecall.utils.urls import build_loopback_mounts, is_http_url, is_url, redact_url

STANDARD_INPUT = "-"
HTTP_TIMEOUT_SECONDS = 30
MAX_CONCURRENT_COPIES = 16
ERROR_CAUSES: dict[type, str] = {
    PermissionError: "access is denied",
    FileNotFoundError: "no such file, directory or bucket",
}


def copy_standard_input(context: IngestionContext) -> InputFile:
    if sys.stdin is None or sys.stdin.isatty():
        raise RolecallError("Nothing is piped to standard input.")
    local_copy = context.allocate_path("<stdin>", "stdin")
    copy_with_limit(read_chunks(sys.stdin.buffer), local_copy.path, MAX_FILE_BYTES)
    return _add_detected_suffix(local_copy, context)


def copy_url(url: str, context: IngestionContext) -> InputFile:
    """Download `url` to a file or, if it is a directory or a glob, to a directory."""
    redacted_url = redact_url(url)
    if is_http_url(url):
        name = PurePosixPath(unquote(urlsplit(redacted_url).path).replace("\\", "/")).name.lstrip(".")
        local_copy = context.allocate_path(redacted_url, name[-100:] or "index")
        return _add_detected_suffix(
            local_copy._replace(url=download_file(url, local_copy.path, MAX_FILE_BYTES)), context
        )
    with _redact_errors():
        try:
            filesystem, pattern = fsspec.core.url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise RolecallError(
                f"The URL can't be opened: {error if url == redacted_url else 'no such protocol'}."
            ) from None
        # Discard cached listings, so that a later run in this process sees new files.
        filesystem.invalidate_cache()
        if is_file := filesystem.isfile(pattern):
            root, files = pattern, {pattern: filesystem.info(pattern)}
        else:
            root = get_glob_prefix(pattern)
            entries = (
                filesystem.glob(pattern, detail=True)
                if root != pattern
                else filesystem.find(pattern, detail=True)
            )
            files = {name: entry for name, entry in entries.items() if entry["type"] == "file"}
    if not files:
        raise RolecallError("There is no such file or directory.")
    if len(files) > MAX_MEMBERS or sum(entry["size"] or 0 for entry in files.values()) > MAX_UNPACKED_BYTES:
        raise RolecallError(
            f"The URL exceeds the limit of {MAX_MEMBERS:,} files or {MAX_UNPACKED_BYTES >> 30} GB. "
            "Split the input, or copy it to this machine."
        )
    local_copy = context.allocate_path(
        redacted_url if is_file else get_glob_prefix(redacted_url).rstrip("/"),
        Path(redacted_url).name * is_file,
    )
    local_copy.root.mkdir(exist_ok=True)
    relative_paths = {name: name.lstrip("/").removeprefix(root.strip("/")).lstrip("/") for name in files}
    local_paths = {
        name: local_copy.path / relative_path
        for name, relative_path in relative_paths.items()
        if is_visible(relative_path)
    }
    _copy_files(filesystem, local_paths, context)
    return _add_detected_suffix(local_copy, context) if local_copy.path.is_file() else local_copy


def copy_referenced_photos(
    table: InputFile, documents: Sequence[Document], context: IngestionContext
) -> None:
    """Download the photos that `documents` reference from the remote directory of `table`.

    Missing photos are reported later.
    """
    if not is_url(source_url := context.get_display_name(table.path)) or is_http_url(source_url):
        return
    files = {
        Path(os.path.normpath(document.resolve_file(image)))
        for document in documents
        for image in document.images
    }
    if missing_files := [
        file for file in files if file.is_relative_to(table.path.parent) and not file.exists()
    ]:
        filesystem, name = fsspec.core.url_to_fs(source_url)
        remote_directory = name.rpartition("/")[0]
        local_paths = {
            f"{remote_directory}/{file.relative_to(table.path.parent).as_posix()}": file
            for file in missing_files
        }
        _copy_files(filesystem, local_paths, context, FileNotFoundError)


def _copy_files(
    filesystem: Any,
    local_paths: Mapping[str, Path],
    context: IngestionContext,
    *ignored_errors: type[OSError],
) -> None:
    def copy_file(name: str) -> str:
        try:
            with _redact_errors(), suppress(*ignored_errors), filesystem.open(name) as content:
                copy_with_limit(read_chunks(content), local_paths[name], MAX_FILE_BYTES)
        except RolecallError as error:
            return str(error)
        return ""

    # A synchronous file system may share one connection, so it gets one thread.
    with ThreadPoolExecutor(MAX_CONCURRENT_COPIES if filesystem.async_impl else 1) as pool:
        for name, error_message in zip(local_paths, pool.map(copy_file, local_paths), strict=True):
            if error_message:
                context.record_problem(local_paths[name], error_message)


def get_glob_prefix(pattern: str) -> str:
    """Return the directories of `pattern` that precede its first wildcard."""
    wildcard_index = min((pattern.index(wildcard) for wildcard in "*?[" if wildcard in pattern), default=None)
    return pattern if wildcard_index is None else pattern[: pattern.rfind("/", 0, wildcard_index) + 1]


def download_file(url: str, file: Path, max_bytes: int) -> str:
    """Download at most `max_bytes` from `url` to `file`, and return the final URL after redirects."""
    import httpx

    with (
        _redact_errors(),
        httpx.Client(mounts=build_loopback_mounts(url), timeout=HTTP_TIMEOUT_SECONDS) as client,
        client.stream("GET", url, follow_redirects=True) as response,
    ):
        if not response.is_success:
            raise RolecallError(f"The URL can't be fetched: HTTP status {response.status_code}.")
        copy_with_limit(response.iter_bytes(), file, max_bytes)
        return str(response.url)


@contextmanager
def _redact_errors() -> Iterator[None]:
    """Suppress library error messages and httpx's log, which contain the unredacted URL."""
    (log := logging.getLogger("httpx")).addFilter(log_filter := logging.Filter("nothing"))
    try:
        yield
    except RolecallError:
        raise
    except Exception as error:
        cause = ERROR_CAUSES.get(type(error), type(error).__name__)
        raise RolecallError(f"The URL can't be fetched ({cause}). Check it and your access to it.") from None
    finally:
        log.removeFilter(log_filter)


def _add_detected_suffix(local_copy: InputFile, context: IngestionContext) -> InputFile:
    if local_copy.suffix in SUFFIXES:
        return local_copy
    with local_copy.path.open("rb") as file:
        renamed_copy = context.allocate_path(
            local_copy.path, local_copy.path.name + detect_suffix(file.read(8192))
        )
    local_copy.path.rename(renamed_copy.path)
    return renamed_copy._replace(url=local_copy.url)
