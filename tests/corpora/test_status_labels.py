"""The readers of status labels."""

import json

import pytest

from rolecall.core.documents import Document, Event
from rolecall.core.statuses import NON_FACTUAL_STATUSES
from rolecall.corpora.it_happened import POSITIVE_STATUSES, read_it_happened
from rolecall.corpora.status_labels import read_status_markup, read_status_offsets
from rolecall.errors import RolecallError


def get_labelled_words(sentence):
    return [(sentence.text[label.start : label.end], label.statuses) for label in sentence.labels]


def test_it_happened_reader_skips_uncertain_ratings(tmp_path):
    ratings = {1: 1.5, 5: -1.5, 7: 1.4}
    targets = [{"span1": [index, index + 1], "label": rating} for index, rating in ratings.items()]
    records = [
        {"text": "She said he did n't go or stay .", "targets": targets},
        {"text": "Go", "targets": [{"span1": [0, 1], "label": 0}]},
    ]
    path = tmp_path / "dev.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    [sentence] = read_it_happened(path)
    assert sentence.text == "She said he didn't go or stay."
    assert get_labelled_words(sentence) == [("said", POSITIVE_STATUSES), ("go", NON_FACTUAL_STATUSES)]


@pytest.mark.parametrize("line", ["He {left|hapened}.", "He left.", "He {left|happened} and {ran."])
def test_invalid_markup_is_reported_with_its_line_number(tmp_path, line):
    path = tmp_path / "sentences.txt"
    path.write_text(f"# comment\n{line}\n")
    with pytest.raises(RolecallError, match="line 2"):
        read_status_markup(path)


def test_offsets_must_match_a_trigger_of_the_corpus(tmp_path):
    document = Document(id="a", text="It rained. He may go.", events=[Event(type="Go", start=18, end=20)])
    path = tmp_path / "labels.csv"
    path.write_text("document_id,start,end,status\na,18,20,possible\n")
    [sentence] = read_status_offsets(path, [document])["a"]
    assert get_labelled_words(sentence) == [("go", ("possible",))]
    path.write_text("document_id,start,end,status\na,17,20,possible\n")
    with pytest.raises(RolecallError, match="document 'a'"):
        read_status_offsets(path, [document])
