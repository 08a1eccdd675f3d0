"""Times the report in Chromium, and inspect, export and prune, on synthetic results. Prints Markdown.

Usage: python benchmarks/inspection.py [DIRECTORY]

If DIRECTORY is given, the results are kept there.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import psutil
from harness import measure_seconds, print_row
from PIL import Image
from playwright.sync_api import sync_playwright

from rolecall.cache.store import Store
from rolecall.reports.extraction import render_extraction_page

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support.factories import build_text_event, write_fake_output

# The number of text events, events per document, and photos.
SIZES = [(10, 5, 1), (10_000, 5, 0), (10_000, 5, 500), (10_000, 10_000, 0), (50_000, 5, 0)]
EVENT_TEMPLATES = [
    ("Conflict:Attack", "attacked", "Attacker", "Target"),
    ("Justice:Arrest-Jail", "arrested", "Agent", "Person"),
    ("Life:Die", "killed", "Agent", "Victim"),
    ("Transaction:Transfer-Money", "paid", "Giver", "Recipient"),
]
PEOPLE = ["police", "rebels", "soldiers", "dockers", "students", "guards", "farmers", "traders", "drivers"]
LOCATIONS = ["Valdoria", "Port Anselm", "Kestria", "Northgate", "Lower Marn", "Ostrava Bay", "Tilbrook"]
FILLER = "Officials gave no further details, and it was not possible to confirm what residents had said. " * 3
SQL_QUERY = "SELECT Attacker, Target, Place, count(*) FROM event_rows GROUP BY ALL"


def generate_document(index, event_count, photo_path, rng):
    text, events = "", []
    for _ in range(event_count):
        (event_type, verb, agent_role, patient_role), location = (
            rng.choice(EVENT_TEMPLATES),
            rng.choice(LOCATIONS),
        )
        agent, patient = rng.sample(PEOPLE, 2)
        line = (
            f"Witnesses said that {agent} {verb} {rng.randrange(2, 99)} {patient} in {location}. {FILLER}\n"
        )
        events.append(
            build_text_event(
                line,
                event_type,
                verb,
                rng.uniform(0.7, 1),
                **{agent_role: agent, patient_role: patient},
                Place=location,
            )
        )
        for span in (events[-1], *events[-1]["arguments"]):
            span.update(start=span["start"] + len(text), end=span["end"] + len(text))
        text += line
    day = date(2024, 1, 1) + timedelta(rng.triangular(0, 700, 500))
    document = {"id": f"article-{index}", "title": f"Report {index}", "date": str(day), "text": text}
    if photo_path:
        # Noise at this resolution compresses to a thumbnail of the same size as a real photo's.
        Image.frombytes("RGB", (80, 60), rng.randbytes(14_400)).resize((640, 480)).save(photo_path)
        box_argument = {
            "role": agent_role,
            "box": [60, 80, 300, 440],
            "label": "person",
            "description": "A man in a helmet.",
        }
        document["images"] = [
            {"path": photo_path.name, "event": {"type": event_type, "arguments": [box_argument]}}
        ]
        events[-1]["images"] = [photo_path.name]
    return {**document, "events": events}


def profile_command(*arguments):
    """Return the command's duration and peak memory as text.

    Memory is sampled, because a child's `ru_maxrss` starts at its parent's.
    """
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, "-m", "rolecall", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"rolecall {arguments} failed.")
    return f"{time.perf_counter() - start_time:.1f} s, {peak_bytes / 1e6:.0f} MB"


def run_until_rendered(page, action, selector):
    action()
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def measure_page(browser, file):
    """Return the seconds taken to render the first events, to search, and to open a document."""
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        return [
            measure_seconds(
                run_until_rendered,
                page,
                lambda: page.goto(f"{file.as_uri()}#view=events", wait_until="commit"),
                ".event",
            ),
            measure_seconds(run_until_rendered, page, lambda: page.fill("#search", "witnesses in"), ".event"),
            measure_seconds(
                run_until_rendered, page, lambda: page.dispatch_event(".open", "click"), "mark.current"
            ),
        ]


def main(root_directory):
    rng, output_directories = random.Random(0), {}
    print_row("events", "documents", "photos", "MB", "written", "usable", "a search", "a document opens")
    for count, events_per_document, photo_count in SIZES:
        documents = [
            generate_document(
                index, events_per_document, index < photo_count and root_directory / f"{index}.jpg", rng
            )
            for index in range(count // events_per_document)
        ]
        report = write_fake_output(
            documents, output_directory := root_directory / f"{count}-{events_per_document}-{photo_count}"
        )
        output_directories.setdefault(count, output_directory)
        size_mb, render_seconds = (
            (output_directory / "report.html").stat().st_size / 1e6,
            measure_seconds(render_extraction_page, *report),
        )
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            timings = [measure_page(browser, output_directory / "report.html") for _ in range(3)]
        median_seconds = [f"{statistics.median(step):.2f}" for step in zip(*timings, strict=True)]
        print_row(
            f"{count + photo_count:,}",
            f"{len(documents):,}",
            photo_count,
            f"{size_mb:.1f}",
            f"{render_seconds:.2f}",
            *median_seconds,
        )

    print()
    print_row("command", *(f"{count:,} events" for count in output_directories))
    for name, *options in [
        ["inspect"],
        ["inspect", "--table", "events"],
        ["inspect", "--document", "article-1"],
        ["inspect", "--sql", SQL_QUERY],
        *(
            ["export", "--force", "--out", root_directory / f"export.{suffix}"]
            for suffix in ("csv", "xlsx", "jsonl", "json")
        ),
    ]:
        label = " ".join(
            [name, *(getattr(option, "suffix", option) for option in options if option != SQL_QUERY)]
        )
        print_row(
            label,
            *(
                profile_command(name, output_directory, *options)
                for output_directory in output_directories.values()
            ),
        )

    print()
    print_row("shards", "inspect", "prune --max-size 0")
    for count in (10, 10_000):
        store = Store(str(root_directory / f"store-{count}"))
        for index in range(count):
            store.get_table("encode_text", {"layers": index % 10}).write({str(index): {"value": index}})
        print_row(
            f"{count:,}",
            profile_command("inspect", "--store", store.url),
            profile_command("prune", "--max-size", 0, "--store", store.url),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary_directory).absolute())
