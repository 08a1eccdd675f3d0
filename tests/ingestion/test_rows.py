"""Each table row is read as a document, in every table format."""

import csv
import io
import json
from datetime import datetime

import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import samples
from support.samples import build_workbook, read_inputs, read_single_document, save_file

from rolecall.ingestion.dates import parse_iso_dates

HEADER = ["Post ID", "Headline", "Body", "Published", "kind"]
ROWS = [
    ["007", "A raid", 'Police arrested Zoë; she said, "no".\r\nIt cost €5.', "2024-03-05", "text"],
    ["8", "A march", "=Dockers protested.", "2024-03-06", "post"],
]
EXPECTED = [(*row[:4], {"kind": row[4]}) for row in ROWS]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def format_delimited(rows, separator=","):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue()


def read_document_fields(file, **options):
    documents, problems = read_inputs([file], **options)
    assert problems == []
    return [
        (document.id, document.title, document.text, document.date, document.columns)
        for document in documents
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "preamble_rows", [[], [["Posts, March; all"], [], ["Description", "An export"]], [["Text"]], [["sep=;"]]]
)
def test_documents_are_independent_of_separator_encoding_and_preamble(
    tmp_path, encoding, separator, preamble_rows
):
    content = format_delimited(
        [*preamble_rows, HEADER, ROWS[0], [""] * 5, HEADER, ROWS[1]], separator
    ).encode(encoding)
    assert read_document_fields(save_file(tmp_path / "a.csv", content)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", json.dumps({"status": "ok", "description": "Posts", "articles": RECORDS})),
        ("a.json", pandas.DataFrame(RECORDS).to_json()),
        ("a.json", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl", json.dumps(RECORDS, indent=2)),
        ("a.parquet", pandas.DataFrame(RECORDS, index=[5, 2]).to_parquet()),
    ],
    ids=["list", "wrapped", "by columns", "lines in .json", "lines", "list in .jsonl", "parquet"],
)
def test_json_and_parquet_yield_same_documents(tmp_path, name, content):
    assert read_document_fields(save_file(tmp_path / name, content)) == EXPECTED


def test_workbook_cells_are_converted_to_displayed_values(tmp_path):
    header = [None, "id", "Text", "date", "likes"]
    content = build_workbook(
        March=[["Posts in March"], [], header, [None, 7.0, "One._x000D_\nTwo.", datetime(2024, 3, 5), 3]],
        Empty=[],
        April=[header, [None, None, 1984, 45383.5, 0.5]],
        Totals=[["month", "count"], ["March", 1]],
    )
    documents, (problem,) = read_inputs([save_file(tmp_path / "a.xlsx", content)])
    assert [
        (document.id, document.text, document.date, document.columns, document.source.rpartition("/")[2])
        for document in documents
    ] == [
        ("7", "One.\r\nTwo.", "2024-03-05", {"likes": 3}, "a.xlsx:March:4"),
        ("a:2", "1984", "2024-04-01T12:00:00", {"likes": 0.5}, "a.xlsx:April:2"),
    ]
    assert problem.source.endswith("a.xlsx:Totals")
    assert "Its columns: month; count." in problem.reason


@given(
    st.lists(st.text('a é😀,;\t"\r\n|').map("x{}".format), min_size=1, max_size=4), st.sampled_from(",;\t")
)
def test_cell_text_is_preserved_exactly(tmp_path_factory, texts, separator):
    content = format_delimited([["n", "text"], *enumerate(texts)], separator)
    assert [
        row[2] for row in read_document_fields(save_file(tmp_path_factory.mktemp("csv") / "a.csv", content))
    ] == texts


def test_unrecognized_text_column_requires_text_column_option(tmp_path):
    file = save_file(tmp_path / "a.csv", "Nr;Beitrag\n1;Police came, at last.\n")
    documents, (problem,) = read_inputs([file])
    assert documents == []
    assert "text_column). Its columns: Nr; Beitrag." in problem.reason
    assert read_document_fields(file, text_column="beitrag") == [
        ("a:1", None, "Police came, at last.", None, {"Nr": "1"})
    ]


def test_event_export_is_read_only_with_text_column_option(tmp_path):
    file = save_file(
        tmp_path / "a.csv", "doc_id,event_id,event_type,modality,sentence\na,a#1,Life:Die,text,He died."
    )
    documents, (problem,) = read_inputs([file])
    assert documents == []
    assert "events that Rolecall found" in problem.reason
    assert read_single_document(file, text_column="sentence").text == "He died."


def test_whitespace_is_stripped_from_id_and_title(tmp_path):
    document = read_single_document(save_file(tmp_path / "a.csv", "id , title , text\n7 , A\u00a0raid , So."))
    assert (document.id, document.title, document.text) == ("7", "A raid", "So.")


def test_a_single_column_needs_no_quotes(tmp_path):
    assert (
        read_single_document(save_file(tmp_path / "a.csv", "text\nOn Monday, police came.\n")).text
        == "On Monday, police came."
    )


def test_malformed_row_is_reported_and_other_rows_are_read(tmp_path):
    file = save_file(
        tmp_path / "a.csv", 'id,text\n1,"Never closed\n2,Whole.\n3,Cut, in two\n4,"Also whole."\n'
    )
    documents, problems = read_inputs([file])
    assert [document.text for document in documents] == ["Whole.", "Also whole."]
    assert "stray quote" in samples.get_reasons(problems)["a.csv:2"]
    assert "more cells" in samples.get_reasons(problems)["a.csv:4"]


def test_quotes_in_unquoted_tsv_are_literal(tmp_path):
    assert (
        read_single_document(save_file(tmp_path / "a.tsv", 'id\ttext\n1\t"Go," he said.\n')).text
        == '"Go," he said.'
    )


def test_duplicate_ids_and_column_names_are_preserved(tmp_path):
    assert read_document_fields(
        save_file(tmp_path / "a.csv", "id,text,tag,tag\n1,One.,a,b\n1,Two.,c,\n")
    ) == [
        ("1", None, "One.", None, {"tag": "a", "tag_2": "b"}),
        ("1~2", None, "Two.", None, {"tag": "c", "tag_2": None}),
    ]


@pytest.mark.parametrize("value", [7, {"a": 1}, [1], True, None, "half \ud83d"])
def test_document_is_read_with_title_or_date_of_any_type(tmp_path, value):
    from rolecall.ingestion.jsonl import read_labelled_documents

    file = save_file(
        tmp_path / "a.jsonl", json.dumps({"id": "a", "text": "So.", "title": value, "date": value})
    )
    for (document,) in (read_inputs([file])[0], read_labelled_documents(file)):
        assert (document.id, document.text) == ("a", "So.")


def test_non_label_mentions_and_images_are_kept_as_columns(tmp_path):
    post = {"text": "So.", "mentions": ["@ana"], "images": ["https://post.invalid/a.jpg"]}
    document = read_single_document(save_file(tmp_path / "a.jsonl", json.dumps(post)))
    assert document.columns == {"mentions": '["@ana"]', "images": '["https://post.invalid/a.jpg"]'}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["5 March 2024", "Mar 5, 2024", "2024/03/05", "05.03.2024", 20240305, 45356], ["2024-03-05"] * 6),
        (["05/03/2024", "25/03/2024"], ["2024-03-05", "2024-03-25"]),
        (["03/05/24 2:30 PM", "3/25/24"], ["2024-03-05T14:30:00", "2024-03-25"]),
        ([1709632800, "1709632800000", "Tue Mar 05 10:00:00 +0000 2024"], ["2024-03-05T10:00:00+00:00"] * 3),
        (["05/03/2024", "March 2024", "5 March", 2024, "soon", "", None], [None] * 7),
    ],
)
def test_dates_are_converted_to_iso_unless_ambiguous(values, expected):
    assert parse_iso_dates(values) == expected


def test_ambiguous_date_is_reported_and_kept_as_column(tmp_path):
    (document,), (problem,) = read_inputs([save_file(tmp_path / "a.csv", "text,date\nSo.,05/03/2024\n")])
    assert (document.date, document.columns) == (None, {"date": "05/03/2024"})
    assert "'05/03/2024' at a.csv:2" in problem.reason


def test_row_with_nul_character_is_read(tmp_path):
    content = "id,text\n1,Police came.\n2,They\0 left.\n"
    assert [row[2] for row in read_document_fields(save_file(tmp_path / "a.csv", content))] == [
        "Police came.",
        "They\0 left.",
    ]
    documents, ((_, reason),) = read_inputs([save_file(tmp_path / "b.csv", content.encode("utf-16-le"))])
    assert documents == []
    assert "Save it as UTF-8" in reason


def test_data_row_containing_column_keyword_is_not_the_header(tmp_path):
    file = save_file(tmp_path / "a.csv", "id,kind,words\n1,comment,Police came.\n2,post,They left.\n")
    documents, ((_, reason),) = read_inputs([file])
    assert documents == []
    assert reason.endswith("text_column). Its columns: id; kind; words.")


def test_duplicate_column_suffix_does_not_collide(tmp_path):
    document = read_single_document(save_file(tmp_path / "a.csv", "text,a,a,a_2\nPolice came.,1,2,3\n"))
    assert document.columns == {"a": "1", "a_2": "2", "a_2_2": "3"}


def test_unbalanced_quotes_in_tsv_do_not_merge_rows(tmp_path):
    texts = ['"We will march, he said.', "They left.", 'The gap was 2"']
    content = "id\ttext\n" + "".join(f"{index}\t{text}\n" for index, text in enumerate(texts))
    assert [row[2] for row in read_document_fields(save_file(tmp_path / "a.tsv", content))] == texts


@pytest.mark.parametrize(
    ("images", "expected"),
    [([{"url": "https://a.invalid/b.jpg"}], '[{"url": "https://a.invalid/b.jpg"}]'), (2, 2), ("", "")],
)
def test_images_field_without_paths_is_kept_as_column(tmp_path, images, expected):
    document = read_single_document(
        save_file(tmp_path / "a.jsonl", json.dumps({"text": "Police came.", "images": images}))
    )
    assert (document.text, document.columns) == ("Police came.", {"images": expected})


def test_blank_lines_log_no_encoding_warning(tmp_path, caplog):
    document = read_single_document(save_file(tmp_path / "a.jsonl", '\ufeff\n{"text": "Police came."}\n\n'))
    assert (document.text, caplog.messages) == ("Police came.", [])
