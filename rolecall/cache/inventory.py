"""Listing of cached files. A file is listed only if its name and directory match what the cache writes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from rolecall.cache.run_history import read_run_history
from rolecall.cache.store import FORMAT, Store, compute_table_id
from rolecall.utils.files import RUN_RECORD_FILENAME
from rolecall.utils.rows import Row

CHECKPOINTS = "checkpoints"
_HASH = "[0-9a-f]{32}"
_PARTIAL_SUFFIX = rf"(\.{_HASH}\.partial)?"
SHARD_PATTERN = re.compile(rf"{_HASH}\.parquet{_PARTIAL_SUFFIX}")
CHECKPOINT_PATTERN = re.compile(rf"(triggers|mentions|matcher on [a-z ]+)\.safetensors{_PARTIAL_SUFFIX}")


class CachedFile(NamedTuple):
    name: str
    size: int
    # The time of the last write or lookup. It is None if the file system records no modification times.
    last_used: datetime | None

    @property
    def stage(self) -> str:
        return self.name.partition("/")[0]

    @property
    def is_partial(self) -> bool:
        return self.name.endswith(".partial")


class CachedTable(NamedTuple):
    """A stage's table, or the checkpoints of one training run."""

    id: str
    cache_parameters: Row
    files: list[CachedFile]

    @property
    def has_endpoint_replies(self) -> bool:
        return "url" in self.cache_parameters


def list_cached_tables(store: Store) -> list[CachedTable]:
    with store.translate_storage_errors():
        last_used_times: dict[str, datetime] = {}
        for run in read_run_history(store):
            last_used_times |= {shard: run.time for shard in run.shards if shard not in last_used_times}
        directories = [
            f"{stage}/{name}"
            for stage in _list_entries(store, "", "directory")
            if re.fullmatch("[a-z0-9_]+", stage) and stage != "history"
            for name in _list_entries(store, stage, "directory")
            if re.fullmatch(_HASH, name)
        ]
        return [
            table
            for directory in sorted(directories)
            if (table := _read_cached_table(store, directory, last_used_times))
        ]


def _read_cached_table(
    store: Store, directory: str, last_used_times: dict[str, datetime]
) -> CachedTable | None:
    entries = _list_entries(store, directory, "file")
    cache_parameters: Row | None
    if directory.startswith(f"{CHECKPOINTS}/"):
        pattern, cache_parameters = CHECKPOINT_PATTERN, None if RUN_RECORD_FILENAME in entries else {}
    else:
        pattern, cache_parameters = SHARD_PATTERN, _read_cache_parameters(store, directory)
    if cache_parameters is None:
        return None
    cache_entries = {
        f"{directory}/{name}": entry for name, entry in entries.items() if pattern.fullmatch(name)
    }
    files = list(_list_cached_files(store, cache_entries, last_used_times))
    return CachedTable(directory, cache_parameters, files) if files else None


def _list_cached_files(
    store: Store, entries: dict[str, Any], last_used_times: dict[str, datetime]
) -> Iterator[CachedFile]:
    for name, entry in entries.items():
        # A concurrent run may have renamed the file after it was listed.
        with suppress(FileNotFoundError):
            timestamps = filter(None, (_get_modified_time(store, entry), last_used_times.get(name)))
            yield CachedFile(name, entry["size"], max(timestamps, default=None))


def _get_modified_time(store: Store, entry: dict[str, Any]) -> datetime | None:
    if isinstance(entry.get("mtime"), int | float):
        return datetime.fromtimestamp(entry["mtime"], UTC)
    try:
        modified_time: datetime = store.fs.modified(entry["name"])
    except NotImplementedError:
        return None
    return modified_time if modified_time.tzinfo else modified_time.replace(tzinfo=UTC)


def _read_cache_parameters(store: Store, directory: str) -> Row | None:
    """Return the parameters in `table.json`, or None unless their hash is the name of `directory`.

    The hash check excludes directories that other programs wrote.
    """
    try:
        description = json.loads(store.get(f"{directory}/table.json"))
    except (FileNotFoundError, ValueError):
        return None
    if not isinstance(description, dict) or description.pop("format", None) != FORMAT:
        return None
    return description if compute_table_id(directory.partition("/")[0], description) == directory else None


def _list_entries(store: Store, directory: str, entry_type: str) -> dict[str, Any]:
    """Return the entries of `entry_type` by name. Skip symlinks, whose targets are outside the store."""
    try:
        entries = store.fs.ls(f"{store.root}/{directory}".rstrip("/"), detail=True)
    except FileNotFoundError:
        return {}
    matching_entries = (entry for entry in entries if entry["type"] == entry_type and not entry.get("islink"))
    return {entry["name"].rstrip("/").rpartition("/")[2]: entry for entry in matching_entries}
