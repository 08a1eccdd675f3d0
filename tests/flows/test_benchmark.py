"""The benchmark: its settings, its report, its history and its schedule."""

import json
import shutil
import time

import pandas
import pytest
from support.results import get_computed_counts, read_run, read_tables
from support.serving import TIMEOUT_SECONDS, start_server

from rolecall.cache.store import Store
from rolecall.cli.demo import get_demo_photo
from rolecall.config.ontology import load_ontology
from rolecall.corpora.inline_markup import parse_line
from rolecall.errors import RolecallError
from rolecall.evaluation.history import History, HistoryEntry
from rolecall.evaluation.reliability import compute_calibration_error

SENTENCES = [
    "{Police|1:Agent} {arrested|1=Arrest-Jail} two {men|1:Person} in {Leeds|1:Place}.",
    "{Rebels|1:Attacker} {attacked|1=Attack} the {convoy|1:Target} with {rockets|1:Instrument}.",
    # Labels that no model would give, for the errors to show: a trigger, and a role.
    "The <b>sky</b> was {blue|1=Meet} above the {town|1:Place}.",
    "{Soldiers|1:Victim} {killed|1=Die} a {farmer|1:Agent}.",
]
BUS = {"box": [17, 231, 801, 768], "label": "bus"}


@pytest.fixture
def data(tmp_path):
    documents = [
        parse_line(line, str(index), load_ontology()).model_dump() for index, line in enumerate(SENTENCES)
    ]
    image_event = {"type": "Movement:Transport", "arguments": [{"role": "Vehicle", "box": BUS["box"]}]}
    documents += [
        {"id": name, "images": [{"path": f"{name}.jpg", "boxes": [BUS], "event": image_event}]}
        for name in ("bus", "absent")
    ]
    shutil.copyfile(get_demo_photo(), tmp_path / "bus.jpg")
    (file := tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, documents)))
    return file


@pytest.fixture
def run_benchmark(prefect, data, warm_store, tmp_path):
    from rolecall.flows.benchmark import benchmark

    return lambda **options: benchmark(
        str(data), str(tmp_path / "out"), "mine", store=str(warm_store), **options
    )


def test_each_setting_is_scored_and_an_absent_photo_is_not_a_false_negative(run_benchmark, tmp_path, page):
    record = run_benchmark()
    tables = read_tables(tmp_path / "out")
    strict_scores = tables["scores"].query("protocol == 'strict'").set_index(["setting", "modality", "task"])
    assert strict_scores.gold.to_dict() == {
        ("raw input", "text", "event"): 4,
        ("raw input", "text", "argument"): 9,
        ("raw input", "image", "event"): 1,
        ("raw input", "image", "argument"): 1,
        ("gold mentions, predicted triggers", "text", "event"): 4,
        ("gold mentions, predicted triggers", "text", "argument"): 9,
        ("gold mentions, gold triggers", "text", "argument"): 9,
        ("gold events, detected boxes", "image", "argument"): 1,
        ("gold events, gold boxes", "image", "argument"): 2,
    }
    assert strict_scores.f1["gold events, gold boxes", "image", "argument"] == 100
    assert any("1 of 2 photos are absent" in line for line in record["summary"])

    missed_errors = tables["errors"].query(
        "setting == 'raw input' and error == 'missed' and modality == 'text'"
    )
    assert set(zip(missed_errors.doc_id, missed_errors.stage, strict=True)) == {
        ("2", "trigger"),
        ("3", "role"),
    }
    assert len(missed_errors) == sum(strict_scores.loc["raw input"].loc["text"].eval("gold - correct"))

    page.goto((tmp_path / "out" / "report.html").as_uri())
    page.get_by_text("Text, trigger stage: 1 missed event").first.click()
    assert page.locator("details[open] .text").inner_text() == "The <b>sky</b> was blue above the town."
    assert page.locator("details[open] mark.wrong").inner_text() == "blue"
    assert (
        page.locator("img.plot").evaluate_all("plots => plots.map(plot => plot.naturalWidth > 0)")
        == [True] * 2
    )
    assert not page.locator(".quoted").count()


def test_a_worse_model_fails_its_run_and_does_not_become_the_baseline(run_benchmark, warm_store, tmp_path):
    from safetensors.torch import save_file

    from rolecall.extraction.heads import Heads
    from rolecall.models.weights import read_head

    degraded_heads = shutil.copytree(Heads().directory, tmp_path / "worse")
    state, arguments = read_head(Heads().weights["matcher"])
    state["queries.mapping.3.weight"] *= 0
    state["queries.mapping.3.bias"] *= 0
    for member in degraded_heads.glob("matcher*"):
        save_file(state, member, {"arguments": json.dumps(arguments)})

    series = run_benchmark()["history"].removeprefix("history/")
    for _ in range(2):
        with pytest.raises(RolecallError, match="strict text argument decreased from"):
            run_benchmark(model=str(degraded_heads))
    assert read_run(tmp_path / "out")["regressions"]
    assert not get_computed_counts(run_benchmark())
    run_benchmark(model=str(degraded_heads), accept=True)
    outcomes = [
        (entry.accepted, bool(entry.regressions)) for entry in History(Store(str(warm_store)), series).entries
    ]
    assert outcomes == [(True, False), (False, True), (False, True), (False, False), (True, False)]


def test_cumulative_decreases_and_missing_scores_are_regressions(tmp_path):
    history = History(Store(str(tmp_path)), "series")
    for f1 in (50, 49.4, 48.8, None):
        score = {"setting": "raw input", "protocol": "strict", "modality": "text", "task": "event", "f1": f1}
        entry = HistoryEntry(
            commit=None, settings={}, models={}, scores=[{**score, "gold": 9}] if f1 else [], seconds=1
        )
        history.find_regressions(entry, 1, accept=False)
        history.save_entry(entry)
    loaded_entries = History(Store(str(tmp_path)), "series").entries
    assert [entry.regressions for entry in loaded_entries] == [
        [],
        [],
        ["raw input: strict text event decreased from 50.0 to 48.8"],
        ["raw input: strict text event is scored on 0 gold items, not 9"],
    ]


def test_the_schedule_starts_runs_and_the_second_run_is_fully_cached(data, store, tmp_path):
    data.write_text("\n".join(data.read_text().splitlines()[:2]))
    with start_server("--benchmark", data, "--every", 15, home=tmp_path / "home") as served:

        def send_post_request(path, **body):
            return served.send_request("POST", path, **body)

        deadline, finished_runs = time.monotonic() + TIMEOUT_SECONDS, []
        while len(finished_runs) < 2 and time.monotonic() < deadline:
            time.sleep(1)
            runs = send_post_request("flow_runs/filter", sort="START_TIME_ASC")
            finished_runs = [run for run in runs if run["state_type"] in ("COMPLETED", "FAILED", "CRASHED")]
        assert [(run["auto_scheduled"], run["state_type"]) for run in finished_runs[:2]] == [
            (True, "COMPLETED")
        ] * 2
        artifacts = send_post_request(
            "artifacts/filter", artifacts={"flow_run_id": {"any_": [finished_runs[1]["id"]]}}
        )
    artifacts_by_type = {artifact["type"]: artifact["data"] for artifact in artifacts}
    assert "Computed: nothing" in artifacts_by_type["markdown"]
    assert json.loads(artifacts_by_type["table"])[0]["f1"] == 100
    series = read_run(tmp_path / "home" / "rolecall-benchmark")["history"].removeprefix("history/")
    assert [entry.accepted for entry in History(Store(str(store)), series).entries[:2]] == [True, False]


def test_the_builtin_heads_reach_the_minimum_f1_scores(prefect, shared_data, tmp_path, page):
    from rolecall.flows.benchmark import benchmark

    min_f1_scores = {
        ("raw input", "strict", "text", "event"): 50,
        ("raw input", "strict", "text", "argument"): 28,
        ("gold mentions, gold triggers", "paper", "text", "argument"): 60,
        ("gold mentions, published triggers", "paper", "text", "argument"): 40,
    }
    benchmark(str(shared_data / "m2e2"), str(tmp_path), recipe="m2e2")
    scores = read_tables(tmp_path)["scores"].set_index(["setting", "protocol", "modality", "task"])
    assert {
        score_key: scores.f1[score_key]
        for score_key, min_f1 in min_f1_scores.items()
        if scores.f1[score_key] < min_f1
    } == {}
    assert scores.gold["gold events, published boxes", "strict", "image", "argument"] == 697
    reliability_bins = pandas.read_parquet(tmp_path / "reliability.parquet").query(
        "setting == 'raw input' and task == 'event'"
    )
    assert compute_calibration_error(reliability_bins.to_dict("records")) < 6
    page.goto((tmp_path / "report.html").as_uri())
    assert "Quoted, measured on the whole benchmark" in page.locator(".quoted", has_text="38.2").inner_text()
