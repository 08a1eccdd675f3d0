"""Times lookups in a table of many items, against reading the keys of all its shards. Prints Markdown.

Usage: python benchmarks/lookup.py [ITEMS] [STORE]
"""

import random
import sys
import tempfile
from functools import partial

import psutil
import pyarrow.parquet as pq
from harness import measure_seconds, print_heading, print_row

from rolecall.cache.store import Store
from rolecall.utils.hashing import hash_json

ITEMS_PER_SHARD = 1000


def main(item_count, url):
    def open_table():
        return Store(url).get_table("lookup", {"items": item_count})

    def write_items(table):
        for start in range(0, item_count, ITEMS_PER_SHARD):
            table.write(
                {hash_json(index): {"number": index} for index in range(start, start + ITEMS_PER_SHARD)}
            )

    def read_all_keys(store):
        for shard in store.list_names(open_table().id, ".parquet"):
            with store.open_file(shard) as file:
                pq.ParquetFile(file).read(["key"])["key"].to_pylist()

    def print_measurement(name, function):
        initial_bytes = psutil.Process().io_counters().read_chars
        seconds = measure_seconds(function)
        print_row(
            name, f"{seconds:.2f}", f"{(psutil.Process().io_counters().read_chars - initial_bytes) / 1e6:.1f}"
        )

    print_heading(f"{item_count:,} items", "seconds", "MB read")
    print_measurement("writing them", lambda: write_items(open_table()))
    for count in (1, 30, 3000):
        keys = [hash_json(index) for index in random.Random(0).sample(range(2 * item_count), count)]
        print_measurement(
            f"looking up {count:,}, half of them absent", partial(open_table().find_missing_keys, keys)
        )
    print_measurement("reading every shard's keys", partial(read_all_keys, Store(url)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store_directory:
        main(
            int(sys.argv[1]) if sys.argv[1:] else 1_000_000, sys.argv[2] if sys.argv[2:] else store_directory
        )
