"""Grids: their cells, their reuse and their failures."""

import json

import pytest
from support.results import get_computed_counts, read_tables

from rolecall.config.grids import Grid, list_builtin_grids
from rolecall.config.ontology import load_ontology
from rolecall.corpora.inline_markup import parse_line
from rolecall.errors import RolecallError
from rolecall.models.hub import resolve_model

LINE = "{%s|1:Agent} {arrested|1=Arrest-Jail} the {%s|1:Person} near the {bank}."
GRID = """
data: [train.jsonl]
test: test.jsonl
settings: {text_encoder: google-t5/t5-small, text_layers: 2, width: 32, fewest_steps: 40}
seeds: [0, 1]
variants:
  base:
  missing model: {text_encoder: /no/such/model}
"""
ADDED_VARIANTS = "  high threshold: {role_threshold: 1}\n  no attention: {cross_attention: false}\n"


@pytest.fixture
def grid(tmp_path):
    # A dry run downloads nothing.
    resolve_model("google-t5/t5-small", "text_encoder")
    for name, pairs in (("train", [("Police", "man"), ("Guards", "thief")]), ("test", [("Police", "thief")])):
        documents = [parse_line(LINE % pair, pair[0], load_ontology()).model_dump() for pair in pairs]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, documents)))
    (file := tmp_path / "grid.yaml").write_text(GRID)
    return file


def test_a_grid_continues_after_a_failed_cell_and_an_extended_grid_runs_only_its_new_cells(
    prefect, grid, tmp_path, page
):
    from rolecall.flows.ablate import ablate

    def run_grid(**options):
        return ablate(str(grid), str(tmp_path / "out"), store=str(tmp_path / "store"), **options)

    assert "would compute encode_text (2 of 2)" in run_grid(dry_run=True)["summary"][0]
    assert not (tmp_path / "store").exists() and not (tmp_path / "out").exists()
    first_record = run_grid()
    assert (
        get_computed_counts(first_record)["run_cell"],
        get_computed_counts(first_record)["encode_text"],
    ) == (2, 3)
    assert any("missing model" in line and "/no/such/model" in line for line in first_record["summary"])

    grid.write_text(GRID + ADDED_VARIANTS)
    dry_run_lines = dict(line.split(": ", 1) for line in run_grid(dry_run=True)["summary"])
    assert dry_run_lines["base, seed 1"] == "cached"
    assert dry_run_lines["missing model, seed 0"].startswith("would try to download")
    assert dry_run_lines["no attention, seed 0"].startswith("would compute train_heads")
    computed_counts = get_computed_counts(run_grid())
    assert (
        computed_counts["run_cell"],
        computed_counts["train_heads"],
        computed_counts.get("encode_text"),
    ) == (4, 2, None)

    cells = read_tables(tmp_path / "out")["ablation"].query("protocol != 'strict'").groupby("variant")
    assert cells.cached.all().to_dict() == {
        "base": True,
        "high threshold": False,
        "no attention": False,
        "missing model": False,
    }
    assert cells.saved_seconds.min()[["base", "high threshold", "no attention"]].gt(0).all()
    base_f1, high_threshold_f1 = cells.f1.mean()[["base", "high threshold"]]
    assert base_f1 == 100 > high_threshold_f1
    page.goto((tmp_path / "out" / "report.html").as_uri())
    assert f"{high_threshold_f1 - base_f1:+.1f}" in page.locator("tr", has_text="high threshold").inner_text()
    assert "/no/such/model" in page.locator("li").inner_text()


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("  typo: {cross_atention: false}\n", "variant 'typo'.*Did you mean 'cross_attention'"),
        ("seed: [1]\n", "Did you mean 'seeds'"),
        ("photos: nowhere.jsonl\n", "nowhere.jsonl, which does not exist"),
        ("vary: {width: []}\n", "empty list"),
    ],
)
def test_an_invalid_grid_is_rejected_before_any_cell_runs(grid, addition, message):
    grid.write_text(GRID + addition)
    with pytest.raises(RolecallError, match=message):
        Grid(grid, None, {})


def test_a_grid_with_a_file_in_both_data_and_test_is_rejected(grid):
    from rolecall.flows.pipelines.ablation import Experiment

    grid.write_text(GRID.replace("[train.jsonl]", "[train.jsonl, test.jsonl]"))
    with pytest.raises(RolecallError, match="more than one of"):
        Experiment(Grid(grid, None, {}))


def test_the_builtin_grids_expand_and_their_folds_cover_each_photo_once(shared_data, monkeypatch):
    from rolecall.flows.pipelines.ablation import split_fold
    from rolecall.ingestion.jsonl import read_labelled_documents

    monkeypatch.setenv("ROLECALL_DATA", str(shared_data))
    cell_counts = {name: len(Grid(file, None, {}).cells) for name, file in list_builtin_grids().items()}
    mmutf_counts = {"table2": 12, "table3": 12, "table4": 6, "table6": 21, "table7": 18, "pooling": 15}
    genearl_counts = {
        "table1": 5,
        "table2": 7,
        "table3": 3,
        "table4": 4,
        "table5": 4,
        "table8": 2,
        "ideas": 4,
    }
    assert cell_counts == mmutf_counts | {f"genearl-{name}": size for name, size in genearl_counts.items()}
    photos = read_labelled_documents(shared_data / "photos" / "labelled.jsonl")
    labelled_ids = sorted(document.id for document in photos if document.images[0].event)
    splits = [split_fold(photos, 3, seed) for seed in range(3)]
    assert sorted(document.id for _, test_documents in splits for document in test_documents) == labelled_ids
    assert all(
        sorted(document.id for document in training_documents + test_documents) == labelled_ids
        for training_documents, test_documents in splits
    )


def test_an_explicit_image_roles_setting_changes_the_cell_key(grid):
    from rolecall.cache.store import Store
    from rolecall.flows.pipelines.ablation import Experiment
    from rolecall.runtime.context import RunContext

    grid.write_text(GRID + "  rules: {image_roles: rules}\n")
    experiment = Experiment(loaded_grid := Grid(grid, None, {}))
    cells = [cell for cell in loaded_grid.cells if cell.variant != "missing model"]
    assert len({experiment.compute_key(cell, RunContext(cell.settings, Store())) for cell in cells}) == 4
