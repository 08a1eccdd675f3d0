"""The values that `texts=` accepts, and patterns that must run in linear time on any text."""

import subprocess
import sys

import pandas
import pyarrow as pa
import pytest

from rolecall.errors import RolecallError
from rolecall.ingestion.values import convert_inputs

TEXTS_BY_ID = {"a": "Police arrested a man.", "b": "/"}
COLUMNS = {"id": list(TEXTS_BY_ID), "text": list(TEXTS_BY_ID.values())}
LARGE_INPUT_PROGRAM = """
from rolecall.models.genearl.questions import Question
from rolecall.models.genearl.replies import parse_choices
from rolecall.utils.urls import redact_url
from rolecall.ingestion.language import find_non_english_sentences
from rolecall.ingestion.pdf_layout import _COMPOUND_HEAD
from rolecall.core.words import find_words
from rolecall.utils.yaml_syntax import _ENTRY

size = 1_000_000
assert find_non_english_sentences(["the " + "a" * size]) == ("", [])
assert parse_choices(Question("", choices=("Agent",), answer_count=1), " " * size + "\\n1: Agent") == [0]
for url in ("http://" + "a://" * size, "s3://" + "a://b:" * size, "s3://a/" + "?" * size):
    assert url.startswith(redact_url(url))
assert len(list(find_words(chr(0x1F1E6) * size))) == size // 2
assert not _COMPOUND_HEAD.fullmatch("." * size)
assert _ENTRY.fullmatch("key: a" + " " * size + "b")
"""


@pytest.mark.parametrize(
    "texts", [TEXTS_BY_ID, pandas.Series(TEXTS_BY_ID), pandas.DataFrame(COLUMNS), pa.table(COLUMNS)]
)
def test_mapping_or_table_yields_ids_and_texts(texts):
    (sheet,) = convert_inputs([], texts, None)
    assert {record.fields["id"]: record.fields["text"] for record in sheet.records} == TEXTS_BY_ID


def test_arrow_column_yields_texts():
    (sheet,) = convert_inputs([], pa.table(COLUMNS)["text"], None)
    assert [record.fields["text"] for record in sheet.records] == COLUMNS["text"]


@pytest.mark.parametrize("texts", [b"Text.", 7, None, [b"Text."], ["Text.", None], COLUMNS, [COLUMNS]])
def test_a_value_that_is_not_text_is_rejected(texts):
    with pytest.raises(RolecallError, match=r"texts.* has type"):
        convert_inputs([], texts, None)


def test_very_long_tokens_do_not_time_out():
    subprocess.run([sys.executable, "-c", LARGE_INPUT_PROGRAM], check=True, timeout=120)
