"""The store: Parquet shards of results on any fsspec URL, keyed by the content hash of each item."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq

from rolecall.cache.shard_index import RowLocation, Shard, ShardIndex
from rolecall.cache.storage import CorruptFileError, Storage
from rolecall.errors import RolecallError
from rolecall.utils.hashing import hash_bytes, hash_json
from rolecall.utils.rows import Row
from rolecall.utils.urls import reject_url_secrets

FORMAT = 1
ROW_GROUP_BYTES = 1 << 19
FULL_READ_FRACTION = 1 / 8


def compute_table_id(stage: str, cache_parameters: Mapping[str, object]) -> str:
    return f"{stage}/{hash_json(FORMAT, cache_parameters)}"


def resolve_store_url(url: str | None) -> str:
    """Return `url`, else ROLECALL_STORE, else `artifacts/` in a checkout, else the user data directory."""
    if url := url or os.environ.get("ROLECALL_STORE"):
        reject_url_secrets(url)
        return url if "://" in url else str(Path(url).expanduser().absolute())
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "artifacts").is_dir() and (checkout / "prefect.yaml").is_file():
        return str(checkout / "artifacts")
    return str(platformdirs.user_data_path("rolecall") / "store")


class CorruptShardError(RolecallError):
    """A shard was corrupt or missing. Running its stage again recomputes its rows."""


class Store(Storage):
    def __init__(self, url: str | None = None) -> None:
        super().__init__(resolve_store_url(url))
        self._tables: dict[str, Table] = {}
        # The shards that this run wrote or looked up. Pruning treats them as recently used.
        self.used_shards: set[str] = set()

    def __reduce__(self) -> tuple[object, ...]:
        # Pickle only the URL, so that a worker opens the store with its own credentials.
        return Store, (self.url,)

    def get_table(self, stage: str, cache_parameters: Mapping[str, object]) -> "Table":
        """Return the table of `stage` for the code, settings and models in `cache_parameters`."""
        table_id = compute_table_id(stage, cache_parameters)
        if table_id not in self._tables:
            self._tables[table_id] = Table(self, table_id, cache_parameters)
        return self._tables[table_id]

    def clear_shard_cache(self) -> None:
        """Clear the cached `row_locations` of every table.

        Pruning deletes many shards at once, and detecting them one by one would cost a retry per shard.
        """
        for table in self._tables.values():
            table.row_locations.clear()


class Table:
    """A lazy reference to one stage's results. Keys are looked up and rows are read on demand."""

    def __init__(self, store: Store, table_id: str, cache_parameters: Mapping[str, object]) -> None:
        self.store, self.id, self.cache_parameters = store, table_id, cache_parameters
        self.index = ShardIndex(store, table_id)
        self.row_locations: dict[str, RowLocation] = {}
        self._has_description = False

    def find_missing_keys(self, keys: Collection[str]) -> list[str]:
        if unknown_keys := {key for key in keys if key not in self.row_locations}:
            locations = self.index.find_rows(unknown_keys)
            self.row_locations |= locations
            shards = {shard for shard, _ in locations.values()}
            self.store.used_shards.update(f"{self.id}/{shard.name}" for shard in shards)
        return [key for key in keys if key not in self.row_locations]

    def write(self, rows: Mapping[str, Row], seconds: float = 0, schema: pa.Schema | None = None) -> None:
        if not self._has_description:
            description = json.dumps({"format": FORMAT, **self.cache_parameters}, indent=2)
            self.store.write_file(f"{self.id}/table.json", description.encode())
            self._has_description = True
        keyed_schema = schema and schema.insert(0, pa.field("key", pa.string()))
        table = pa.Table.from_pylist([{"key": key, **row} for key, row in rows.items()], keyed_schema)
        # Dictionary encoding and compression are disabled, because they don't shrink feature vectors.
        pq.write_table(
            table,
            buffer := pa.BufferOutputStream(),
            row_group_size=max(1, len(rows) * ROW_GROUP_BYTES // table.nbytes),
            compression="none",
            use_dictionary=False,
            write_statistics=False,
            write_page_checksum=True,
        )
        content = buffer.getvalue().to_pybytes()
        shard = Shard(f"{hash_bytes(content)}.parquet", len(content), len(rows), seconds)
        # Write the index first: an entry without a shard is ignored, but an unindexed shard is never found.
        self.index.add_shard(shard, list(rows))
        self.store.write_file(name := f"{self.id}/{shard.name}", content)
        self.store.used_shards.add(name)
        self.row_locations.update((key, (shard, position)) for position, key in enumerate(rows))

    def read(self, keys: Iterable[str], columns: list[str] | None = None) -> dict[str, Row]:
        if missing_keys := self.find_missing_keys(distinct_keys := dict.fromkeys(keys)):
            self.store.clear_shard_cache()
            raise CorruptShardError(
                f"{self.store.url}/{self.id} is missing key {missing_keys[0]}. Run again to restore it."
            )
        positions_by_shard: dict[Shard, dict[str, int]] = defaultdict(dict)
        for key in distinct_keys:
            shard, position = self.row_locations[key]
            positions_by_shard[shard][key] = position
        rows: dict[str, Row] = {}
        for shard, positions in positions_by_shard.items():
            try:
                rows.update(zip(positions, self._read_rows(shard, positions, columns), strict=True))
            except CorruptFileError as error:
                self.store.remove_file(name := f"{self.id}/{shard.name}")
                self.store.clear_shard_cache()
                raise CorruptShardError(
                    f"{self.store.url}/{name} is corrupt or missing. Run again to restore it."
                ) from error
        return rows

    def get_compute_seconds(self, key: str) -> float:
        """Return the mean compute time per row of the shard that holds `key`."""
        shard, _ = self.row_locations[key]
        return shard.seconds / shard.rows

    def _read_rows(self, shard: Shard, positions: Mapping[str, int], columns: list[str] | None) -> list[Row]:
        """Read the rows at `positions`, verified by the content hash or, if partial, by page checksums."""
        name = f"{self.id}/{shard.name}"
        is_full_read = shard.size <= 4 * ROW_GROUP_BYTES or len(positions) >= FULL_READ_FRACTION * shard.rows
        with self.store.open_file(name, in_memory=is_full_read) as source:
            if is_full_read and shard.name != f"{hash_bytes(source.getvalue())}.parquet":
                raise ValueError("the content hash differs from the shard's name")
            file = pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
            group_size = file.metadata.row_group(0).num_rows
            groups = sorted({position // group_size for position in positions.values()})
            group_offsets = {group: index * group_size for index, group in enumerate(groups)}
            selected_rows = file.read_row_groups(
                groups, columns and ["key", *columns], use_threads=False
            ).take(
                [
                    group_offsets[position // group_size] + position % group_size
                    for position in positions.values()
                ]
            )
            if selected_rows["key"].to_pylist() != list(positions):
                raise ValueError("the shard's keys differ from the index")
            rows: list[Row] = (selected_rows.select(columns) if columns else selected_rows).to_pylist()
            return rows
