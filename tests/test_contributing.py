"""Applies the code of docs/contributing.md to a copy of the package, and runs `extract` from that copy."""

import csv
import re
import shutil
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.commands import query_rows, run_command

PROJECT_DIRECTORY = Path(__file__).resolve().parents[1]
SUBTITLES = "1\n00:00:01,000 --> 00:00:03,000\nPolice arrested a man\nin Valdoria.\n"


@pytest.fixture(scope="module")
def modified_project(tmp_path_factory):
    directory = tmp_path_factory.mktemp("contributing")
    package = shutil.copytree(PROJECT_DIRECTORY / "rolecall", directory / "rolecall")
    page = (PROJECT_DIRECTORY / "docs" / "contributing.md").read_text()
    stage, stage_registration, reader, reader_registration = re.findall(r"(?s)```python\n(.*?)```", page)
    (package / "tasks" / "count_words.py").write_text(stage)
    with (package / "tasks" / "annotators.py").open("a") as registry:
        registry.write(stage_registration)
    (package / "ingestion" / "subtitles.py").write_text(reader)
    file_types, opening_line = package / "ingestion" / "file_types.py", "ARTICLE_READERS = {\n"
    file_types.write_text(file_types.read_text().replace(opening_line, opening_line + reader_registration))
    (directory / "news.srt").write_text(SUBTITLES)
    return directory


@pytest.fixture(scope="module")
def run_extract(modified_project, cli, prefect):
    environment = {"PYTHONPATH": modified_project, "PREFECT_API_URL": prefect}
    return partial(cli, "extract", "news.srt", cwd=modified_project, env=environment)


@pytest.fixture(scope="module")
def output_directory(modified_project, run_extract):
    process = run_extract("--out", "results")
    assert process.returncode == 0, process.stderr
    return modified_project / "results"


def test_added_reader_provides_the_document_text(output_directory):
    (document,) = query_rows(output_directory, "--table", "documents")
    assert document["text"] == "Police arrested a man in Valdoria."


def test_added_column_appears_in_parquet_inspect_sql_and_export(output_directory, tmp_path):
    column = pq.read_table(output_directory / "events.parquet")["word_count"]
    assert (column.type, column.to_pylist()) == (pa.int64(), [6])
    assert "word_count" in run_command("inspect", output_directory, "--table", "events")
    assert "word_count: 6" in run_command("inspect", output_directory, "--document", "news")
    for table in ("events", "event_rows"):
        assert query_rows(output_directory, "--sql", f"SELECT word_count FROM {table}") == [{"word_count": 6}]
    run_command("export", output_directory, "--out", file := tmp_path / "events.csv")
    assert [row["word_count"] for row in csv.DictReader(file.read_text().splitlines())] == ["6"]


def test_added_stage_is_listed_by_a_dry_run(run_extract):
    process = run_extract("--out", "unused", "--dry-run")
    assert process.returncode == 0, process.stderr
    assert "count_words" in process.stdout
