"""Deletion of cached files. It needs no lock, because a run recomputes any shard that is missing."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pydantic import ByteSize, TypeAdapter, ValidationError
from rich.filesize import decimal

from rolecall.cache.inventory import CachedFile, list_cached_tables
from rolecall.cache.shard_index import ShardIndex
from rolecall.cache.store import Store
from rolecall.errors import RolecallError
from rolecall.utils.formatting import format_count
from rolecall.utils.terminal import format_table

# A partial file that is younger than this may belong to a running flow.
PARTIAL_FILE_TTL = timedelta(days=1)
UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def parse_age(text: str) -> timedelta:
    if not (match := re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?(h|d|w|hours?|days?|weeks?)", text.strip().lower())):
        raise RolecallError(f"--older-than {text!r} is not a duration. Write it as 12h, 30d or 8w.")
    return timedelta(**{UNITS[match[2][0]]: float(match[1])})


def parse_size(text: str) -> int:
    # Require a unit: "5" probably means gigabytes, and parsing it as bytes would empty the store.
    if text == "0" or text.strip()[-1:].isalpha():
        with suppress(ValidationError):
            return int(TypeAdapter(ByteSize).validate_python(text))
    raise RolecallError(f"--max-size {text!r} is not a size. Use 500MB or 2GB, or 0 to delete all.")


def prune_store(
    store: Store,
    *,
    older_than: timedelta | None,
    max_size: int | None,
    dry_run: bool,
    delete_replies: bool = False,
) -> str:
    """Delete cached files, least recently used first, and return a summary."""
    if older_than is None and max_size is None:
        raise RolecallError("Specify a limit, such as --older-than 30d or --max-size 2GB.")
    tables = list_cached_tables(store)
    files = [file for table in tables for file in table.files]
    if not files:
        return f"The store {store.url} has no cached files."
    reply_files = {file for table in tables if table.has_endpoint_replies for file in table.files}
    protected_files = set() if delete_replies else {file for file in reply_files if not file.is_partial}
    files_to_delete = _select_files_to_delete(files, protected_files, older_than, max_size)
    deleted_shards: dict[str, set[str]] = defaultdict(set)
    for file in () if dry_run else files_to_delete:
        table, _, shard = file.name.rpartition("/")
        deleted_shards[table].add(shard)
        try:
            with suppress(FileNotFoundError):
                store.fs.rm_file(f"{store.root}/{file.name}")
        except OSError as error:
            raise RolecallError(
                f"{store.url}/{file.name} can't be deleted: {error}. Check its permissions."
            ) from error
    for table, shards in deleted_shards.items():
        ShardIndex(store, table).drop_shards(shards)
    summary = _format_summary(store, files, files_to_delete, dry_run)
    if protected_files:
        summary += (
            "\nEndpoint replies may have been paid for, so they "
            f"are kept: {decimal(_sum_sizes(protected_files))} "
            f"in {format_count(len(protected_files), 'file')}. To prune them too, add --delete-replies."
        )
    return summary


def _select_files_to_delete(
    files: list[CachedFile],
    protected_files: set[CachedFile],
    older_than: timedelta | None,
    max_size: int | None,
) -> list[CachedFile]:
    now, remaining_size, files_to_delete = datetime.now(UTC), _sum_sizes(files), []
    # A file without a timestamp never exceeds `older_than`, and is the last to be deleted for `max_size`.
    for age, file in sorted(((now - (file.last_used or now), file) for file in files), reverse=True):
        if file in protected_files:
            continue
        exceeds_age = older_than is not None and age > older_than
        exceeds_size = max_size is not None and remaining_size > max_size
        if age > PARTIAL_FILE_TTL if file.is_partial else exceeds_age or exceeds_size:
            files_to_delete.append(file)
            remaining_size -= file.size
    return files_to_delete


def _sum_sizes(files: Iterable[CachedFile]) -> int:
    return sum(file.size for file in files)


def _format_summary(
    store: Store, files: list[CachedFile], files_to_delete: list[CachedFile], dry_run: bool
) -> str:
    files_by_stage = {
        stage: [file for file in files_to_delete if file.stage == stage]
        for stage in sorted({file.stage for file in files_to_delete})
    }
    rows = [
        {"stage": stage, "files": len(stage_files), "size": decimal(_sum_sizes(stage_files))}
        for stage, stage_files in files_by_stage.items()
    ]
    freed_text = (
        f"{'Would free' if dry_run else 'Freed'} "
        f"{decimal(_sum_sizes(files_to_delete))} in {format_count(len(files_to_delete), 'file')}"
    )
    lines = [format_table(rows)] if rows else []
    remaining_size = _sum_sizes(files) - _sum_sizes(files_to_delete)
    lines.append(f"{freed_text}, leaving {decimal(remaining_size)} cached in {store.url}")
    if undated_count := sum(file.last_used is None for file in files):
        lines.append(
            f"This store has no modification time for {format_count(undated_count, 'file')}. Use --max-size."
        )
    return "\n".join(lines)
