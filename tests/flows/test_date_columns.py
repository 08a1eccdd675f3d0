"""`event_date` and `date_text` in the output of `extract`."""

import json
import re

import pyarrow.parquet as pq
import pytest
from PIL import Image
from support.results import get_computed_counts

import rolecall

ONTOLOGY = """
events:
  Occurrence:
    template: "[Agent] did something."
    triggers: [did]
"""
# Each trigger is written as [word|expected date]. The documents are dated Thursday, 14 March 2024.
MARKED_TEXTS = {
    "clauses": "Gunmen [attacked|2024-03-12] a bus late Tuesday, [killing|2024-03-12] five people.",
    "two_dates": "Police on Monday [arrested|2024-03-11] a man who [bombed|2019] a hotel in 2019.",
    "report": "Officials said on Wednesday that rebels [shelled|2024-03-10] the town on Sunday.",
    "report_only": "Officials said on Wednesday that rebels had [shelled|2024-03] the town.",
    "future": "The two presidents will [meet|2024-03-18] on Monday.",
    "background": "A court on Monday sentenced a man for the [murder|] of a judge.",
    "era": "Ministers [met|2024-03-13] yesterday. Rebels [seized|] the province in the 1990s.",
    "narrative": "A bomb [exploded|2024-03-11] in Lima on Monday. Two guards [died|2024-03-11] at the gate.",
    "anaphor": "He was [arrested|2020-02-29] on February 29, 2020. He [escaped|2020-03-01] the next day.",
    "caption": "FILE - Soldiers [detain|2016-07-25] an officer in Marmaris, Turkey, July 25, 2016.",
    "nonsense": "Rebels [attacked|] the base on February 30.",
    "dateline": "SAN SALVADOR, 3 JAN 90 (ACAN-EFE) -- GUERRILLAS [ATTACKED|1990-01-02] A FARM LAST NIGHT.",
}
TRIGGER = re.compile(r"\[(\w+)\|([\d-]*)\]")


def build_document(doc_id, document_date="2024-03-14"):
    marked_text, events = MARKED_TEXTS[doc_id], []
    for match in TRIGGER.finditer(marked_text):
        start = len(TRIGGER.sub(r"\1", marked_text[: match.start()]))
        events.append({"type": "Occurrence", "start": start, "end": start + len(match[1])})
    return {"id": doc_id, "date": document_date, "text": TRIGGER.sub(r"\1", marked_text), "events": events}


def extract_documents(directory, documents):
    (directory / "ontology.yaml").write_text(ONTOLOGY)
    (directory / "news.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    return rolecall.extract(directory / "news.jsonl", given="events", ontology=directory / "ontology.yaml")


def read_column(result, doc_id, column):
    rows = pq.read_table(result.folder / "events.parquet").to_pylist()
    return [row[column] for row in rows if row["doc_id"] == doc_id]


@pytest.fixture(scope="module")
def result(prefect, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dates")
    Image.new("RGB", (64, 64)).save(directory / "photo.png")
    image = {
        "path": "photo.png",
        "caption": "A rally in Lima, Feb. 9, 2016.",
        "event": {"type": "Occurrence"},
    }
    return extract_documents(
        directory, [*map(build_document, MARKED_TEXTS), {"id": "photo", "images": [image]}]
    )


@pytest.mark.parametrize("doc_id", MARKED_TEXTS)
def test_each_event_has_its_own_date(result, doc_id):
    expected_dates = [event_date or None for _, event_date in TRIGGER.findall(MARKED_TEXTS[doc_id])]
    assert read_column(result, doc_id, "event_date") == expected_dates


def test_date_text_has_the_articles_words(result):
    assert read_column(result, "clauses", "date_text") == ["late Tuesday"] * 2
    assert read_column(result, "nonsense", "date_text") == [None]


def test_a_photo_takes_its_captions_date(result):
    assert read_column(result, "photo", "event_date") == ["2016-02-09"]


def test_another_document_date_changes_the_dates_and_computes_no_parse(result, tmp_path):
    undated_result = extract_documents(tmp_path, [build_document("two_dates", None)])
    assert read_column(undated_result, "two_dates", "event_date") == [None, "2019"]
    assert "resolve_dates" not in get_computed_counts(undated_result.run)


def test_unresolved_weekdays_separate_incidents(prefect):
    text = "Gunmen attacked a market in Kano on Monday. Gunmen attacked a market in Kano on Friday."
    assert list(rolecall.extract(text).incidents.event_count) == [1, 1]
