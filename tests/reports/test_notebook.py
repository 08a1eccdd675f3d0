"""The representation of an extraction in a notebook, and the run's summary lines."""

import re

from support.factories import ATTACK, DIE, NEWS, write_fake_output, write_fake_siege_output
from support.results import read_tables

from rolecall.outputs.reader import OutputReader
from rolecall.outputs.status_counts import EventCounts
from rolecall.reports.notebook import render_overview

UNCOUNTED_LINE = "Not counted as happened: 1 negated, 1 planned"


def test_notebook_shows_names_and_lists_other_statuses_apart(tmp_path):
    html = render_overview(read_tables(write_fake_siege_output(tmp_path)), "Summary")
    counted, uncounted = html.split(UNCOUNTED_LINE)
    assert re.findall("<mark>(.*?)</mark>", counted) == ["attacked", "killed"]
    assert "<b>Attacker</b>: Tom Vale<br><b>Target</b>: a convoy" in counted
    assert re.findall(r"<b>\((\w+)\)</b>", uncounted) == ["negated", "planned"]


def test_notebook_shows_only_the_summary_without_events(tmp_path):
    write_fake_output(NEWS[2:], tmp_path / "out")
    assert render_overview(read_tables(tmp_path / "out"), "Summary").endswith("<p>Summary</p></div>")


def test_run_summary_counts_only_events_that_happened(tmp_path):
    reader, counts = OutputReader(write_fake_siege_output(tmp_path)), EventCounts()
    counts.record_batch({name: reader.read(name).to_pylist() for name in reader.tables})
    assert counts.format_lines() == [
        "1 document: 2 events in text, 0 in photos, 6 arguments, 0 links",
        f"Events: {ATTACK} 1; {DIE} 1",
        UNCOUNTED_LINE,
    ]
