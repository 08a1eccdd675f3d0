"""Invalid input produces one message with the value, the cause and the fix, and modifies no file."""

import pytest

from rolecall.config.ontology import load_ontology
from rolecall.config.settings import list_builtin_recipes, load_settings
from rolecall.errors import RolecallError
from rolecall.outputs.writer import check_output, read_run_record, write_output


def assert_contains_all(message, *expected_substrings):
    assert [substring for substring in expected_substrings if substring not in str(message)] == [], message


def assert_command_failed(process, *expected_substrings):
    assert (process.returncode, process.stdout) == (1, "")
    assert process.stderr.startswith("Error: ")
    assert process.stderr.count("\n") == 1, process.stderr
    assert_contains_all(process.stderr, *expected_substrings)


@pytest.mark.parametrize(
    ("options", "expected_substrings"),
    [
        (["--set", "role_treshold=0.5"], ["'role_treshold'", "not a setting", "'role_threshold'?"]),
        (["--set", "role_threshold=7"], ["role_threshold = '7'", "less than or equal to 1"]),
        (["--set", "detector=owl"], ["'owl'", "'transformers' or 'yolo'"]),
        (["--set", "detector"], ["'detector'", "no value", "detector=VALUE"]),
        (["--recipe", "papre"], ["'papre'", "not a file", "'paper'?"]),
        (["--ontology", "missing.yaml"], ["missing.yaml", "No such file"]),
        (["--store", "memory://anna:hunter2@store"], ["password", "environment"]),
    ],
)
def test_extract_command_rejects_invalid_options(cli, tmp_path, options, expected_substrings):
    assert_command_failed(
        cli("extract", "a.txt", "--out", "out", *options, cwd=tmp_path), *expected_substrings
    )
    assert list(tmp_path.iterdir()) == []


def test_extract_command_fails_when_no_input_is_readable(cli, prefect, tmp_path):
    (tmp_path / "empty.txt").touch()
    env = {"PREFECT_API_URL": prefect}
    process = cli("extract", "empty.txt", "missing.txt", "--out", "out", cwd=tmp_path, env=env)
    assert_command_failed(
        process, "Nothing could be read", "empty.txt", "no `text`", "missing.txt", "no such file"
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("content", "expected_substrings"),
    [
        ("", ["events", "required", "docs/ontology.md"]),
        ("events: {}", ["events", "at least 1"]),
        ("events:\n  Buy:\n    template: [Buyer] bought it.", ["line 3", '"quotes"']),
        ("events:\n  Buy: {template: '[A] buys'}\n  Buy: {template: '[B] buys'}", ["line 3", "duplicate"]),
        ("events: {Buy: {description: A sale.}}", ["Buy.template", "required"]),
        ("events: {Buy: {template: 'A sale.'}}", ["'A sale.'", "names no role", "as [Role]"]),
        ("events: {Buy: {template: '[Buyer buys [It]'}}", ["[Buyer buys", "unmatched", "as [Role]"]),
        ("events: {Buy: {template: '[Buyer] buys', roles: {Byer: x}}}", ["'Byer'", "template", "'Buyer'?"]),
        ("events: {Buy: {template: '[Buyer] buys', trigers: [buy]}}", ["trigers", "'triggers'?"]),
    ],
)
def test_invalid_ontology_error_names_value_cause_and_fix(tmp_path, content, expected_substrings):
    (tmp_path / "custom.yaml").write_text(content)
    with pytest.raises(RolecallError) as error_info:
        load_ontology(tmp_path / "custom.yaml")
    assert_contains_all(error_info.value, "custom.yaml", *expected_substrings)


@pytest.mark.parametrize(
    ("options", "expected_substrings"),
    [
        ({"given": "event"}, ["'event'", "no kind of label", "'events'?"]),
        ({"model": "/no/heads"}, ["/no/heads", "model.json", "rolecall train"]),
        ({"settings": {"text_layers": 3}}, ["text_layers = 3", "trained with", "--model"]),
        ({"settings": {"image_roles": "mmutf"}}, ["'mmutf'", "not trained on photos", "image_roles=rules"]),
    ],
)
def test_extract_validates_options_before_creating_the_store(prefect, tmp_path, options, expected_substrings):
    from rolecall import extract

    (tmp_path / "a.txt").write_text("Police arrested a man.")
    with pytest.raises(RolecallError) as error_info:
        extract(tmp_path / "a.txt", store=tmp_path / "store", **options)
    assert_contains_all(error_info.value, *expected_substrings)
    assert not (tmp_path / "store").exists()


def test_set_overrides_a_recipe_which_overrides_the_defaults(tmp_path):
    (tmp_path / "custom.yaml").write_text("role_threshold: 0.1\nbox_threshold: 0.2")
    settings = load_settings(str(tmp_path / "custom.yaml"), {"box_threshold": "0.3"})
    assert (settings.role_threshold, settings.box_threshold) == (0.1, 0.3)
    assert settings.link_threshold == load_settings().link_threshold


@pytest.mark.parametrize("recipe", sorted(list_builtin_recipes()))
def test_builtin_recipes_are_valid_and_only_default_equals_the_defaults(recipe):
    assert (load_settings(recipe).model_dump() == load_settings().model_dump()) == (recipe == "default")


@pytest.mark.parametrize("name", ["report.html", "run.json", "events.parquet"])
def test_extract_does_not_overwrite_user_files(prefect, tmp_path, name):
    from rolecall import extract

    (tmp_path / "a.txt").write_text("Police arrested a man.")
    (tmp_path / name).write_text("{}")
    with pytest.raises(RolecallError, match=f"{name} that Rolecall didn't write. Choose another"):
        extract(tmp_path / "a.txt", out=tmp_path, store=tmp_path / "store")
    assert {file.name for file in tmp_path.iterdir()} == {"a.txt", name}
    assert (tmp_path / name).read_text() == "{}"


def test_write_output_replaces_previous_outputs_and_keeps_user_files(tmp_path):
    (tmp_path / "notes.txt").write_text("Mine.")
    write_output(tmp_path, {"flow": "extract"}, {"kept": b"old", "dropped": b"old"})
    write_output(tmp_path, {"flow": "extract"}, {"kept": b"new"})
    assert {file.name for file in tmp_path.iterdir()} == {"notes.txt", "kept", "run.json"}
    assert ((tmp_path / "kept").read_text(), (tmp_path / "notes.txt").read_text()) == ("new", "Mine.")
    assert read_run_record(tmp_path)["complete"]


def test_check_output_rejects_a_file_path_and_another_flows_directory(tmp_path):
    write_output(tmp_path, {"flow": "train"}, {"model.json": b"{}"})
    with pytest.raises(RolecallError, match="results of `train`"):
        check_output(tmp_path, "extract", [])
    with pytest.raises(RolecallError, match="is no directory"):
        check_output(tmp_path / "model.json" / "out", "extract", [])


def test_outputs_in_the_input_directory_are_not_ingested(extract, tmp_path):
    (tmp_path / "news").mkdir()
    (tmp_path / "news" / "a.txt").write_text("This story is invented for the Rolecall demo.")
    for _ in range(2):
        result = extract(tmp_path / "news", out=tmp_path / "news")
        assert (list(result.documents.doc_id), len(result.problems)) == (["a"], 0)
