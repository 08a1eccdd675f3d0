"""Measures the peak memory of `extract` on a small and on a ten times larger JSON Lines file.

Usage: python benchmarks/memory.py [SMALL_DOCUMENT_COUNT]
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from harness import ROLECALL, load_news_sentences, measure_command, print_heading, print_row

SENTENCE_COUNT = 1000
SIZE_FACTOR = 10
MAX_MEMORY_RATIO = 1.3


def write_documents(file, document_count):
    """Write documents with distinct ids, each with one of `SENTENCE_COUNT` sentences as its text."""
    sentences = load_news_sentences()[:SENTENCE_COUNT]
    with file.open("w") as lines:
        for index in range(document_count):
            document = {"id": f"post-{index}", "text": sentences[index % SENTENCE_COUNT], "likes": index}
            print(json.dumps(document | {"date": f"2024-03-{index % 28 + 1:02}"}), file=lines)
    return file


def measure_memory(directory, small_count):
    """Print each run's cost, and return whether all memory ratios are at most `MAX_MEMORY_RATIO`."""
    document_counts = (small_count, SIZE_FACTOR * small_count)
    peaks = {"empty": [], "cached": []}
    print_heading("documents", "store", "peak GB", "seconds")
    for document_count in document_counts:
        file = write_documents(directory / f"{document_count}.jsonl", document_count)
        options = ("--out", directory / "out", "--store", directory / f"store-{document_count}")
        for store_state, store_peaks in peaks.items():
            cost = measure_command(*ROLECALL, "extract", file, *options)
            store_peaks.append(cost.peak_gb)
            print_row(f"{document_count:,}", store_state, f"{cost.peak_gb:.2f}", f"{cost.seconds:.0f}")
    ratios = {store_state: large_peak / small_peak for store_state, (small_peak, large_peak) in peaks.items()}
    print_heading("store", "memory ratio")
    for store_state, ratio in ratios.items():
        print_row(store_state, f"{ratio:.2f}")
    return max(ratios.values()) <= MAX_MEMORY_RATIO


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        os.environ["PREFECT_HOME"] = f"{temporary_directory}/prefect"
        os.environ.pop("PREFECT_API_URL", None)
        is_bounded = measure_memory(Path(temporary_directory), int(sys.argv[1]) if sys.argv[1:] else 50_000)
    sys.exit(not is_bounded)
