"""`rolecall inspect`, on output directories and on the store."""

import json
import re
import shutil
import uuid

import pytest
from support.commands import query_rows, run_command
from support.factories import (
    ATTACK,
    PORT,
    build_text_event,
    write_fake_news_output,
    write_fake_output,
    write_fake_siege_output,
)
from support.results import read_run

from rolecall.cache.run_history import save_run_history
from rolecall.cache.store import Store
from rolecall.errors import RolecallError


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """An output directory whose path contains SQL and glob metacharacters."""
    return write_fake_news_output(tmp_path_factory.mktemp("it's [new]"))


def parse_cells(output):
    return [re.split(r"\s{2,}", line.strip()) for line in output.splitlines()]


def test_overview_lists_files_stages_and_inputs(output_directory):
    output = run_command("inspect", output_directory)
    assert "Made from: news" in output
    size = (output_directory / "events.parquet").stat().st_size
    assert ["events.parquet", "5", f"{size / 1000:.1f} kB"] in parse_cells(output)
    assert ["ingest", "4", "0"] in [cells[:3] for cells in parse_cells(output)]


def test_table_view_reports_truncation(output_directory):
    assert run_command("inspect", output_directory, "--table", "events", "--limit", 2).endswith(
        "first 2 rows. --limit 0 shows all.\n"
    )
    assert run_command("inspect", output_directory, "--table", "events.parquet", "--limit", 5).endswith(
        "\n5 rows\n"
    )
    assert query_rows(output_directory, "--table", "documents")[0]["text"] == PORT


def test_document_view_lists_events_and_arguments(output_directory):
    lines = run_command("inspect", output_directory, "--document", "port").splitlines()
    assert {
        "title: Trouble at the port",
        "Police arrested the rebels in Kestria.",
        f"{ATTACK}: attacked [9:17], score 0.95, status: happened",
        "  Attacker: Rebels [2:8], score 0.80",
        "  Target: box [5, 5, 60, 40], score 0.80, A burnt lorry.",
    } <= set(lines)
    assert run_command("inspect", output_directory, "--document", "weather").endswith(
        "It rained.\n\nNo events found.\n"
    )


def test_views_list_other_statuses_apart(tmp_path):
    output_directory = write_fake_siege_output(tmp_path)
    heading = "Not counted as happened: 1 negated, 1 planned"
    assert f"Events: 2 happened\n{heading}\n" in run_command("inspect", output_directory)
    counted, uncounted = run_command("inspect", output_directory, "--document", "siege").split(heading)
    assert "Tom Vale attacked a convoy at Kestria." in counted and "Ada Roe" not in counted
    assert "Did not happen: Arrest-Jail (Agent: Police; Person: Ada Roe)." in uncounted


def test_sql_supports_joins_and_role_columns(output_directory):
    query = (
        "SELECT Attacker, Target, Place FROM event_rows WHERE attacker ILIKE 'rebels' ORDER BY score DESC;"
    )
    assert parse_cells(run_command("inspect", output_directory, "--sql", query))[2:-1] == [
        ["rebels", "police", "São Brás"],
        ["Rebels", "convoy", "Kestria"],
    ]
    join = "SELECT e.text, a.text FROM Events e JOIN arguments a USING (event_id) WHERE role = 'Agent'"
    assert [list(row.values()) for row in query_rows(output_directory, "--sql", join)] == [
        ["arrested", "Police"]
    ]
    assert {"events", "event_rows"} < {
        row["name"] for row in query_rows(output_directory, "--sql", "SHOW TABLES")
    }


def test_sql_cannot_access_files_or_extensions(output_directory, tmp_path):
    (tmp_path / "a.csv").write_text("a\n1\n")
    original_bytes = (output_directory / "events.parquet").read_bytes()
    for sql in (
        f"FROM read_csv('{tmp_path}/a.csv')",
        f"COPY events TO '{tmp_path}/b.csv'",
        f"INSTALL excel FROM '{tmp_path}'",
        "SET enable_external_access = true",
        "DELETE FROM events",
    ):
        with pytest.raises(RolecallError, match=r"may read only the tables|locked|base table"):
            run_command("inspect", output_directory, "--sql", sql)
    assert [file.name for file in tmp_path.iterdir()] == ["a.csv"]
    assert (output_directory / "events.parquet").read_bytes() == original_bytes
    settings_query = "SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"
    assert query_rows(output_directory, "--sql", settings_query) == 2 * [{"value": "false"}]


def test_document_text_cannot_inject_sql_or_terminal_escapes(tmp_path):
    special_text = "'; DROP TABLE events; -- [bold]x[/] :smile: \x1b[2J\u202e"
    text = f"Rebels attacked {special_text}"
    write_fake_output(
        [
            {
                "id": special_text,
                "text": text,
                "events": [build_text_event(text, ATTACK, "attacked", Target=special_text)],
            }
        ],
        tmp_path / "out",
    )
    for options in (
        ["--document", special_text],
        ["--table", "arguments"],
        ["--sql", "SELECT Target FROM event_rows"],
    ):
        output = run_command("inspect", tmp_path / "out", *options)
        assert r"'; DROP TABLE events; -- [bold]x[/] :smile: \x1b[2J\u202e" in output
        assert not {"\x1b", "\u202e"} & set(output)
    assert query_rows(tmp_path / "out", "--table", "arguments")[0]["text"] == special_text


@pytest.mark.parametrize("backend", ["local", "memory"])
def test_store_view_lists_runs_and_cache_parameters(backend, output_directory, tmp_path):
    url = str(tmp_path) if backend == "local" else f"memory://{uuid.uuid4().hex}"
    assert "is empty" in run_command("inspect", "--store", url)
    store = Store(url)
    features = store.get_table("encode_text", {"layers": 8})
    features.write({"a": {"vector": b"1234"}})
    store.get_table("predict_triggers", {"features": features.id}).write({"a": {"score": 0.5}})
    for day in ("01", "02"):
        save_run_history(
            store, {**read_run(output_directory), "time": f"2026-05-{day}T12:00:00+00:00"}, f"/out/{day}"
        )
    output_rows = parse_cells(run_command("inspect", "--store", url))
    assert [line[1:] for line in output_rows if "extract" in line] == [
        ["extract", f"/out/{day}", "news", "4", "0"] for day in ("02", "01")
    ]
    name = features.id[: len("encode_text/") + 8]
    assert [line[-1] for line in output_rows if line[0].startswith(("encode", "predict"))] == [
        "layers=8",
        f"features={name}",
    ]
    size = len(store.get(store.list_names(features.id, ".parquet")[0]))
    assert query_rows(
        "--store", url, "--sql", "SELECT min(bytes) FILTER (stage = 'encode_text') n FROM stages"
    ) == [{"n": size}]
    assert ["a", "(4 bytes)"] in parse_cells(run_command("inspect", "--store", url, "--table", name))
    assert query_rows("--store", url, "--sql", f'SELECT key FROM "{name}"') == [{"key": "a"}]


def test_unwritable_or_unreadable_run_history_logs_a_warning(output_directory, tmp_path, caplog):
    (tmp_path / "file").touch()
    save_run_history(Store(str(tmp_path / "file")), read_run(output_directory), str(output_directory))
    assert "won't list this run" in caplog.text
    save_run_history(store := Store(str(tmp_path)), read_run(output_directory), str(output_directory))
    store.write_file("runs/20990101T000000-0123abcd.json", b'{"format": 2}')
    assert [row["out"] for row in query_rows("--store", tmp_path, "--table", "runs")] == [
        str(output_directory)
    ]
    assert "newer Rolecall" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--table", "event"], "Did you mean 'events'"),
        (["--document", "prot"], "include: 'port'"),
        (["--sql", "SELECT end FROM events"], "double quotes"),
        (["--sql", ""], "SELECT"),
        (["--sql", "FROM events", "--table", "events"], "only one"),
        (["--json"], "Add --table"),
    ],
)
def test_invalid_options_raise_an_error_with_the_fix(output_directory, options, message):
    with pytest.raises(RolecallError, match=message):
        run_command("inspect", output_directory, *options)


def test_incomplete_corrupt_or_newer_output_is_rejected(output_directory, tmp_path):
    with pytest.raises(RolecallError, match="--out"):
        run_command("inspect", tmp_path)
    copy = shutil.copytree(output_directory, tmp_path / "copy")
    (copy / "events.parquet").write_text("cut")
    with pytest.raises(RolecallError, match=r"events\.parquet is missing or corrupt"):
        run_command("inspect", copy, "--sql", "FROM events")
    for change, message in (({"complete": False}, "interrupted"), ({"format": 2}, "newer Rolecall")):
        (copy / "run.json").write_text(json.dumps(read_run(output_directory) | change))
        with pytest.raises(RolecallError, match=message):
            run_command("inspect", copy)


def test_the_command_imports_neither_prefect_nor_torch(cli, output_directory):
    process = cli(
        "inspect",
        output_directory,
        "--sql",
        "SELECT count(*) FROM event_rows",
        env={"PYTHONPROFILEIMPORTTIME": 1},
    )
    assert process.stdout.split()[-3:] == ["5", "1", "row"]
    assert not re.search(r"\| +(prefect|torch)$", process.stderr, re.MULTILINE)
