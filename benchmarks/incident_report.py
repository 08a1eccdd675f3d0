"""Times the report's view of incidents in Chromium, on synthetic results. Prints Markdown.

Usage: python benchmarks/incident_report.py [DIRECTORY]

If DIRECTORY is given, the results are kept there. It must be new.
"""

import random
import shutil
import statistics
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import measure_seconds, print_row
from inspection import generate_document, run_until_rendered
from playwright.sync_api import sync_playwright
from support.incident_outputs import build_participants, build_place, write_incident_output

INCIDENT_COUNTS = (100, 10_000)
EVENTS_PER_INCIDENT, INCIDENTS_PER_DOCUMENT, INCIDENTS_PER_TOWN = 2, 2, 5
# The code, latitude and longitude of the countries around which towns are scattered.
COUNTRIES = [("NG", 9, 8), ("SD", 15, 30), ("IN", 22, 79), ("CO", 4, -73), ("UA", 49, 32), ("MM", 21, 96)]


def generate_output(incident_count, output_directory, rng):
    towns = [
        build_place(f"Town {index}", None, code, rng.gauss(latitude, 2), rng.gauss(longitude, 2))
        for index, (code, latitude, longitude) in enumerate(
            rng.choices(COUNTRIES, k=incident_count // INCIDENTS_PER_TOWN)
        )
    ]
    documents, incidents = [], {}
    for index in range(incident_count // INCIDENTS_PER_DOCUMENT):
        documents.append(
            document := generate_document(index, EVENTS_PER_INCIDENT * INCIDENTS_PER_DOCUMENT, None, rng)
        )
        for event_index, event in enumerate(document["events"]):
            event["incident"] = f"{index}-{event_index // EVENTS_PER_INCIDENT}"
            names = {argument["role"]: argument["text"] for argument in event["arguments"]}
            incidents[event["incident"]] = rng.choice(towns) | {
                "summary": f"{event['type']} ({'; '.join(names.values())}).",
                "event_date": document["date"],
                "participants": build_participants(**names),
                "death_count": rng.randrange(30),
            }
    return write_incident_output(documents, incidents, output_directory) / "report.html"


def measure_page(browser, file):
    """Return the seconds taken to render table, map and timeline, to sort, to search and to zoom the map.

    The last item is the renderer process's CPU time for the first step, which other processes affect less.
    """
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        actions = [
            partial(page.goto, file.as_uri(), wait_until="commit"),
            partial(page.dispatch_event, "[data-sort=deaths] button", "click"),
            partial(page.fill, "#search", "witnesses in"),
            partial(page.dispatch_event, ".marker", "click"),
        ]
        timings = (measure_seconds(run_until_rendered, page, action, ".marker") for action in actions)
        load_seconds = next(timings)
        (session := context.new_cdp_session(page)).send("Performance.enable")
        metrics = {item["name"]: item["value"] for item in session.send("Performance.getMetrics")["metrics"]}
        return [load_seconds, *timings, metrics["ProcessTime"]]


def main(root_directory):
    print_row("incidents", "events", "MB", "usable", "a sort", "a search", "the map zooms", "usable, CPU")
    for count in INCIDENT_COUNTS:
        file = generate_output(count, root_directory / str(count), random.Random(0))
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            timings = [measure_page(browser, file) for _ in range(3)]
        print_row(
            f"{count:,}",
            f"{count * EVENTS_PER_INCIDENT:,}",
            f"{file.stat().st_size / 1e6:.1f}",
            *(f"{statistics.median(step):.2f}" for step in zip(*timings, strict=True)),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary_directory).absolute())
