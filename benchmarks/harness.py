"""Shared benchmark helpers: input generation, timing and Markdown output."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

DATA = Path(os.environ.get("ROLECALL_DATA", "../shared/data")).absolute()
ROLECALL = [sys.executable, "-m", "rolecall"]
SENTENCES_PER_ARTICLE = 25
# RAMS has under 7,000 sentences. Each prefix gives every sentence a new cache key.
SENTENCE_PREFIXES = ("", "Reportedly, ", "Meanwhile, ", "However, ", "Still, ", "Indeed, ")


class Measurement(NamedTuple):
    seconds: float
    # The total over the command and its child processes, such as the Prefect server.
    peak_gb: float
    output: str


def measure_command(*command):
    with tempfile.TemporaryFile("w+") as log:
        start_time, peak_bytes = time.perf_counter(), 0
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak_bytes = max(
                    peak_bytes,
                    sum(member.memory_info().rss for member in (parent, *parent.children(recursive=True))),
                )
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        log.seek(0)
        if process.returncode:
            raise RuntimeError(log.read())
        return Measurement(time.perf_counter() - start_time, peak_bytes / 1e9, log.read())


@cache
def measure_empty_flow():
    command = (sys.executable, "-c", "import prefect; prefect.flow(lambda: None)()")
    # The first start in a new home creates Prefect's database.
    return min(measure_command(*command).seconds for _ in range(3))


def run_benchmarks(benchmarks):
    """Run the `benchmarks` named in `sys.argv`, or all, with a temporary Prefect home and store."""
    selected_benchmarks = [benchmarks[name] for name in sys.argv[1:] or benchmarks]
    # Delete the directory at exit, because this process's Prefect server uses it until then.
    atexit.register(shutil.rmtree, work_directory := tempfile.mkdtemp(), ignore_errors=True)
    os.environ.update(PREFECT_HOME=f"{work_directory}/prefect", ROLECALL_STORE=f"{work_directory}/store")
    os.environ.pop("PREFECT_API_URL", None)
    measure_empty_flow()
    for benchmark in selected_benchmarks:
        benchmark(Path(work_directory))


def measure_seconds(function, *arguments):
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_heading(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


@cache
def load_news_sentences():
    from rolecall.corpora import rams

    distinct_sentences = dict.fromkeys(
        sentence
        for document in rams.read_corpus(DATA / "rams").documents
        for sentence in document.text.split("\n\n")
    )
    return [prefix + sentence for prefix in SENTENCE_PREFIXES for sentence in distinct_sentences]


def write_articles(output_directory, start, stop):
    output_directory.mkdir(exist_ok=True)
    for offset in range(start, stop, SENTENCES_PER_ARTICLE):
        sentences = load_news_sentences()[offset : min(offset + SENTENCES_PER_ARTICLE, stop)]
        (output_directory / f"{offset:06}.txt").write_text("\n\n".join(sentences))
    return output_directory


def copy_photos(output_directory, count):
    """Copy `count` photos, evenly spaced in the dataset, whose file names are sorted by source."""
    files = sorted((DATA / "photos" / "unlabelled").iterdir())
    output_directory.mkdir()
    for index in range(count):
        shutil.copy(files[index * len(files) // count], output_directory)
    return output_directory
