"""`phrase`, `name` and `count` in the output of `extract`."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.results import get_computed_counts

import rolecall

TEXTS = {
    "bound": "The blast killed at least 12 people in the market.",
    "family": "A man and his two sons were killed in the attack.",
    "parts": "The blast killed 12 people, including three children.",
    "vague": "Police arrested dozens of students on Monday.",
    "pronoun": "Tom Vale owns a bakery. He was arrested on Monday.",
    "surname": "Tom Vale owns a bakery. Police arrested Vale on Monday.",
    "copy": "Tom Vale owns a bakery. Police arrested Vale on Monday.",
    "description": "Police named the bank robber as Tom Vale. The suspect was arrested on Monday.",
    "no_event": "Bakers sold fewer loaves in May.",
}
ONTOLOGY = """
events:
  Dismissal:
    template: "[Employer] fired [Employee]."
    triggers: [fired, dismissed, sacked]
"""


def write_documents(file, documents):
    file.write_text("".join(json.dumps(document) + "\n" for document in documents))
    return file


def build_labelled_document(text, event_type, trigger, mentions):
    def find_span(words):
        return {"start": text.rindex(words), "end": text.rindex(words) + len(words)}

    events = [{"type": event_type, **find_span(trigger)}]
    return {"id": "labelled", "text": text, "events": events, "mentions": list(map(find_span, mentions))}


def read_participants(result, roles, doc_id="labelled"):
    return [
        (row["phrase"], row["name"], row["count"])
        for row in pq.read_table(result.folder / "arguments.parquet").to_pylist()
        if row["doc_id"] == doc_id and row["role"] in roles
    ]


@pytest.fixture(scope="module")
def input_file(tmp_path_factory):
    documents = [{"id": doc_id, "text": text} for doc_id, text in TEXTS.items()]
    return write_documents(tmp_path_factory.mktemp("participants") / "news.jsonl", documents)


@pytest.fixture(scope="module")
def result(prefect, input_file):
    return rolecall.extract(input_file, store=input_file.parent / "store")


@pytest.mark.parametrize(
    ("doc_id", "expected_participant"),
    [
        ("bound", ("at least 12 people", None, 12)),
        ("vague", ("dozens of students", None, None)),
        ("pronoun", ("He", "Tom Vale", 1)),
        ("surname", ("Vale", "Tom Vale", 1)),
        ("copy", ("Vale", "Tom Vale", 1)),
        ("description", ("The suspect", "Tom Vale", 1)),
    ],
)
def test_argument_has_phrase_name_and_count(result, doc_id, expected_participant):
    assert read_participants(result, ("Victim", "Person"), doc_id) == [expected_participant]


@pytest.mark.parametrize(("doc_id", "expected_total"), [("family", 3), ("parts", 12)])
def test_counts_of_victims_sum_to_the_total(result, doc_id, expected_total):
    assert sum(count or 0 for *_, count in read_participants(result, ("Victim",), doc_id)) == expected_total


def test_count_column_is_int64(result):
    assert pq.read_schema(result.folder / "arguments.parquet").field("count").type == pa.int64()


def test_each_distinct_document_with_arguments_is_computed_once(result):
    expected_texts = {TEXTS[doc_id] for doc_id in result.arguments.doc_id}
    assert TEXTS["no_event"] not in expected_texts
    assert get_computed_counts(result.run)["resolve_participants"] == len(expected_texts)


def test_higher_thresholds_compute_nothing(result, input_file):
    settings = {"role_threshold": 0.7, "trigger_threshold": 0.6}
    strict_result = rolecall.extract(input_file, store=input_file.parent / "store", settings=settings)
    assert get_computed_counts(strict_result.run) == {}
    assert len(strict_result.arguments) > 0
    assert strict_result.arguments.phrase.notna().all()


def test_given_event_takes_a_name_from_a_sentence_without_events(prefect, tmp_path):
    document = build_labelled_document(TEXTS["pronoun"], "Justice:Arrest-Jail", "arrested", ["He"])
    result = rolecall.extract(write_documents(tmp_path / "labelled.jsonl", [document]), given="events")
    assert read_participants(result, ("Person",)) == [("He", "Tom Vale", 1)]


def test_count_of_an_updated_total_is_its_new_value(prefect, tmp_path):
    document = build_labelled_document("The number of people killed rose to 40.", "Life:Die", "killed", [])
    result = rolecall.extract(write_documents(tmp_path / "labelled.jsonl", [document]), given="events")
    assert [count for *_, count in read_participants(result, ("Victim",))] == [40]


def test_columns_are_filled_for_another_ontology(prefect, tmp_path):
    text = "Ida Finch joined the bank in May. The bank fired Finch on Monday."
    file = write_documents(
        tmp_path / "labelled.jsonl", [build_labelled_document(text, "Dismissal", "fired", ["Finch"])]
    )
    (tmp_path / "ontology.yaml").write_text(ONTOLOGY)
    result = rolecall.extract(file, ontology=tmp_path / "ontology.yaml", given="events,mentions")
    assert read_participants(result, ("Employee",)) == [("Finch", "Ida Finch", 1)]


def test_columns_are_null_for_boxes(demo):
    rows = pq.read_table(demo.out / "arguments.parquet").to_pylist()
    assert {(row["phrase"], row["name"], row["count"]) for row in rows if row["box"]} == {(None, None, None)}
    assert all(row["text"] in row["phrase"] for row in rows if not row["box"])
