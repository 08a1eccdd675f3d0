"""The PHEE reader, on sentences written for these tests."""

import json

import pytest

from rolecall.config.ontology import load_ontology
from rolecall.corpora.datasets import read_corpus
from rolecall.errors import RolecallError

WORDS = ["An", "old", "sailor", "got", "a", "rash", "from", "oral", "zedomycin", "."]
EVENT = [[3, 3, "Adverse_event"], [0, 2, "Subject"], [4, 5, "Effect"], [8, 8, "Treatment.Drug"]]


def format_record(document_id, event=EVENT):
    return json.dumps({"sentence": WORDS, "s_start": 0, "event": [event], "id": document_id}) + "\n"


@pytest.fixture
def corpus_directory(tmp_path):
    (tmp_path / "train.json").write_text(format_record("train-0"))
    (tmp_path / "dev.json").write_text(format_record("dev-0"), encoding="utf-16")
    return tmp_path


def test_directory_reads_the_train_split_with_phrase_arguments(corpus_directory):
    corpus = read_corpus(corpus_directory, load_ontology())
    [document] = corpus.documents
    [event] = document.events
    assert (document.id, document.mentions) == ("train-0", [])
    assert document.text[event.start : event.end] == "got"
    assert {argument.role: document.text[argument.start : argument.end] for argument in event.arguments} == {
        "Subject": "An old sailor",
        "Effect": "a rash",
        "Treatment.Drug": "zedomycin",
    }
    assert list(corpus.ontology.events) == ["Adverse_event", "Potential_therapeutic_event"]


def test_dev_split_is_read_by_file_path(corpus_directory):
    assert [
        document.id for document in read_corpus(corpus_directory / "dev.json", load_ontology()).documents
    ] == ["dev-0"]


@pytest.mark.parametrize(
    ("second_line", "expected_message"),
    [
        (
            format_record("b", [[3, 3, "Adverse_event"], [0, 2, "Subjekt"]]),
            "line 2: .*Did you mean 'Subject'",
        ),
        (format_record("b", [[3, 10, "Adverse_event"]]), "line 2: .*outside the 10 tokens"),
        (format_record("a"), "the id 'a' is used twice"),
    ],
    ids=["role", "span", "id"],
)
def test_invalid_record_reports_the_cause(corpus_directory, second_line, expected_message):
    (corpus_directory / "train.json").write_text(format_record("a") + second_line)
    with pytest.raises(RolecallError, match=expected_message):
        read_corpus(corpus_directory, load_ontology())
