"""`extract` in bounded batches, its dry run, and rebuilding the report from the output directory."""

import json
import shutil

import pandas
import pyarrow.parquet as pq
from support.commands import run_command
from support.results import get_computed_counts, read_run


def test_tables_do_not_depend_on_the_batch_size(demo, extract, tmp_path):
    rows = [
        {"id": "a", "text": "Police arrested a thief.", "likes": 1},
        {"id": "b", "text": "La police a arrêté un voleur dans le port, selon le maire.", "likes": 2.5},
        {"id": "a", "text": "Police arrested a thief.", "region": "north"},
    ]
    (file := tmp_path / "posts.jsonl").write_text("\n".join(map(json.dumps, rows)))
    expected = extract(demo.inputs, file)
    batched = extract(demo.inputs, file, settings={"batch_documents": 1})
    assert len(expected.events) and len(expected.problems)
    assert pq.read_metadata(batched.folder / "documents.parquet").num_row_groups == len(expected.documents)
    for name, table in expected.items():
        pandas.testing.assert_frame_equal(batched[name], table, obj=name)
    assert batched.run["summary"][:2] == expected.run["summary"][:2]
    assert get_computed_counts(batched.run) == {}


def test_dry_run_lists_missing_items_and_writes_nothing(demo, cli, prefect, warm_store, tmp_path):
    def run_dry(*inputs):
        options = ("--out", tmp_path / "out", "--store", warm_store, "--dry-run")
        process = cli("extract", *inputs, *options, env={"PREFECT_API_URL": prefect})
        assert process.returncode == 0, process.stderr
        return process.stdout

    (file := tmp_path / "added.txt").write_text("Police arrested a thief.")
    stored_files = set(warm_store.rglob("*"))
    assert "Would compute: nothing" in run_dry(demo.inputs)
    assert "Would compute: ingest 1," in run_dry(demo.inputs, file)
    assert set(warm_store.rglob("*")) == stored_files
    assert not (tmp_path / "out").exists()


def test_report_is_rebuilt_without_the_inputs_or_the_store(demo, extract, warm_store, tmp_path):
    inputs = shutil.copytree(demo.inputs, tmp_path / "inputs")
    extract(inputs, out=tmp_path / "out")
    shutil.rmtree(inputs)
    shutil.rmtree(warm_store)
    output_directory = (tmp_path / "out").rename(tmp_path / "moved")
    report, record = output_directory / "report.html", read_run(output_directory)
    expected = report.read_text()
    assert "data:image/jpeg" in expected
    report.unlink()
    run_command("report", output_directory)
    assert report.read_text() == expected
    assert read_run(output_directory) == record
