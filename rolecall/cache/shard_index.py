"""An index from keys to a table's shards, so that a lookup neither lists nor opens the shards.

The index is a directory of immutable Parquet files, each sorted by key. Each new shard adds one file.
`FILES_TO_MERGE` files are merged into one or, above `MAX_ROWS` rows, partitioned by the next character of the
keys. A file's name starts with the common prefix of its keys. New files are written before old ones are
deleted, so concurrent runs can share the index without a lock.
"""

import json
import re
import uuid
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rolecall.cache.storage import CorruptFileError, Storage

FILES_TO_MERGE = 8
MAX_ROWS = 1 << 18
ROWS_PER_GROUP = 2048
MAX_CONCURRENT_REQUESTS = 16
MAX_KEY = "\uffff"
SHARD_NAME = r"[0-9a-f]{32}\.parquet"
SCHEMA = pa.schema(
    {"key": pa.string(), "position": pa.int32(), "name": pa.string()}
    | {"size": pa.int64(), "rows": pa.int32(), "seconds": pa.float64()}
)


class Shard(NamedTuple):
    name: str
    size: int
    rows: int
    # The time spent computing the shard.
    seconds: float


# A shard and a row index within it.
RowLocation = tuple[Shard, int]


class ShardIndex:
    def __init__(self, storage: Storage, table: str) -> None:
        self.storage, self.table, self.directory = storage, table, f"{table}/index"

    def find_rows(self, keys: Collection[str]) -> dict[str, RowLocation]:
        """Return the location of each of `keys` whose shard exists and has the recorded size."""
        entries = self._lookup_entries(sorted(keys))
        rows_by_shard: dict[Shard, list[tuple[str, int]]] = defaultdict(list)
        for key, position, *shard in zip(*entries.to_pydict().values(), strict=True):
            rows_by_shard[Shard(*shard)].append((key, position))
        with ThreadPoolExecutor(MAX_CONCURRENT_REQUESTS) as executor:
            complete_flags = list(executor.map(self._is_complete, shards := sorted(rows_by_shard)))
        return {
            key: (shard, position)
            for shard, is_complete in zip(shards, complete_flags, strict=True)
            for key, position in (rows_by_shard[shard] if is_complete else ())
        }

    def add_shard(self, shard: Shard, keys: Sequence[str]) -> None:
        shard_columns = [pa.repeat(value, len(keys)) for value in shard]
        self._write_entries("", pa.table([keys, range(len(keys)), *shard_columns], schema=SCHEMA))
        self._merge_files("")

    def drop_shards(self, shards: Collection[str]) -> None:
        """Remove the index entries of the deleted `shards`."""
        for prefix, files in self._list_files().items():
            for file in files:
                with suppress(CorruptFileError):
                    entries = self._read_entries(file)
                    remaining_entries = entries.filter(~pc.field("name").isin(list(shards)))
                    if len(remaining_entries) < len(entries):
                        self._write_entries(prefix, remaining_entries)
                        self.storage.remove_file(file)

    def _is_complete(self, shard: Shard) -> bool:
        if not re.fullmatch(SHARD_NAME, shard.name):
            return False
        if (size := self.storage.get_size(name := f"{self.table}/{shard.name}")) not in (None, shard.size):
            self.storage.remove_file(name)
        return size == shard.size

    def _list_files(self) -> dict[str, list[str]]:
        """Return the names of the index files, grouped by key prefix."""
        files = defaultdict(list)
        for name in self.storage.list_names(self.directory, ".parquet"):
            if match := re.fullmatch(rf".*/index/(\w*)_{SHARD_NAME}", name):
                files[match[1]].append(name)
        return files

    def _lookup_entries(self, keys: list[str]) -> pa.Table:
        if not (files := self._list_files()) and self.storage.list_names(self.table, ".parquet"):
            # An empty file counts as corrupt, so it triggers a rebuild and remains until one completes.
            self.storage.write_file(self._generate_filename(""), b"")
            files = self._list_files()
        entries_by_file, corrupt_files, is_rebuilt = {}, set(), False
        while unread_files := [
            (file, prefix_keys)
            for prefix, prefix_files in files.items()
            if (prefix_keys := _select_key_range(keys, prefix, prefix + MAX_KEY))
            for file in prefix_files
            if file not in entries_by_file and file not in corrupt_files
        ]:
            for file, prefix_keys in unread_files:
                try:
                    entries_by_file[file] = self._read_entries(file, prefix_keys)
                except CorruptFileError:
                    corrupt_files.add(file)
                    # A missing file has been merged into a new one, and needs no rebuild.
                    if self.storage.get_size(file) is not None:
                        if not is_rebuilt:
                            self._rebuild_index()
                        is_rebuilt = True
                        self.storage.remove_file(file)
                    files = self._list_files()
                    break
        return pa.concat_tables([SCHEMA.empty_table(), *entries_by_file.values()])

    def _read_entries(self, name: str, keys: list[str] | None = None) -> pa.Table:
        """Return the entries of file `name` for the sorted `keys`, or all of them if `keys` is None."""
        with self.storage.open_file(name, in_memory=keys is None) as source:
            file = pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
            # Parquet statistics are not used, because Arrow aborts the process if they are corrupt.
            first_keys = json.loads(file.schema_arrow.metadata[b"first keys"])
            bounds = enumerate(pairwise([*first_keys, MAX_KEY]))
            row_groups = [
                index
                for index, (first_key, last_key) in bounds
                if not keys or _select_key_range(keys, first_key, last_key)
            ]
            entries = file.read_row_groups(row_groups, use_threads=False).cast(SCHEMA).drop_null()
            return entries.filter(pc.is_in(entries["key"], pa.array(keys))) if keys else entries

    def _write_entries(self, prefix: str, entries: pa.Table) -> None:
        if len(entries):
            entries = entries.sort_by("key")
            first_keys = json.dumps([key.as_py() for key in entries["key"][::ROWS_PER_GROUP]])
            pq.write_table(
                entries.replace_schema_metadata({"rolecall.format": "1", "first keys": first_keys}),
                buffer := pa.BufferOutputStream(),
                row_group_size=ROWS_PER_GROUP,
                compression="zstd",
                use_dictionary=list(Shard._fields),
                write_statistics=False,
                write_page_checksum=True,
            )
            self.storage.write_file(self._generate_filename(prefix), buffer.getvalue().to_pybytes())

    def _generate_filename(self, prefix: str) -> str:
        return f"{self.directory}/{prefix}_{uuid.uuid4().hex}.parquet"

    def _merge_files(self, prefix: str) -> None:
        if len(files := self._list_files()[prefix]) < FILES_TO_MERGE:
            return
        entries_by_file = {}
        for file in files:
            # Skip a file that another run has merged, or a corrupt one, which the next lookup rebuilds.
            with suppress(CorruptFileError):
                entries_by_file[file] = self._read_entries(file)
        entries = pa.concat_tables([SCHEMA.empty_table(), *entries_by_file.values()])
        # Two runs may have merged the same files.
        entries = entries.group_by(SCHEMA.names, use_threads=False).aggregate([]).cast(SCHEMA)
        key_prefixes = pc.utf8_slice_codeunits(entries["key"], 0, len(prefix) + (len(entries) > MAX_ROWS))
        for key_prefix in (distinct_prefixes := pc.unique(key_prefixes).to_pylist()):
            self._write_entries(key_prefix, entries.filter(pc.equal(key_prefixes, key_prefix)))
        for file in entries_by_file:
            self.storage.remove_file(file)
        for key_prefix in set(distinct_prefixes) - {prefix}:
            self._merge_files(key_prefix)

    def _rebuild_index(self) -> None:
        """Rebuild the index from the key column of every shard."""
        for name in self.storage.list_names(self.table, ".parquet"):
            with suppress(CorruptFileError):
                with self.storage.open_file(name) as source:
                    file = pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
                    keys = file.read(["key"], use_threads=False)["key"].cast(pa.string()).to_pylist()
                    size = source.seek(0, 2)
                self.add_shard(Shard(name.rpartition("/")[2], size, len(keys), 0.0), keys)


def _select_key_range(keys: list[str], first_key: str, last_key: str) -> list[str]:
    return keys[bisect_left(keys, first_key) : bisect_left(keys, f"{last_key}\0")]
