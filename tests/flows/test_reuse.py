"""What a run computes when the store already holds the demo's results, and what Prefect shows of it."""

import json
import re
import shutil
import time

import pytest
from support.results import assert_same_predictions, get_computed_counts, read_run, read_tables
from support.serving import create_client

from rolecall.templates import TEMPLATES

PHOTO_STAGES = {"encode_images", "predict_scenes", "detect_objects", "encode_crops", "label_roles"}


def test_a_second_run_computes_nothing_and_imports_no_torch_even_after_renaming(
    demo, cli, prefect, warm_store, tmp_path
):
    input_directory = shutil.copytree(demo.inputs, tmp_path / "renamed", copy_function=shutil.copyfile)
    for file in list(input_directory.iterdir()):
        file.rename(input_directory / f"new-{file.name}")
    env = {"PREFECT_API_URL": prefect, "PYTHONPROFILEIMPORTTIME": 1}
    process = cli("extract", input_directory, "--out", tmp_path / "out", "--store", warm_store, env=env)
    assert process.returncode == 0, process.stderr[-2000:]
    assert "Computed: nothing" in process.stdout
    assert get_computed_counts(read_run(tmp_path / "out")) == {}
    imported = set(re.findall(r"^import time:.*\| +(\w+)", process.stderr, re.MULTILINE))
    assert "pyarrow" in imported
    assert not imported & {"torch", "transformers", "stanza", "ultralytics"}
    for name in ("events", "arguments", "links"):
        assert list(read_tables(tmp_path / "out")[name].score) == list(read_tables(demo.out)[name].score)


def test_adding_one_article_computes_only_its_items(demo, extract, tmp_path):
    (tmp_path / "added.txt").write_text(
        "Police arrested a thief. This story is invented for the Rolecall demo."
    )
    result = extract(demo.inputs, tmp_path / "added.txt")
    stages = [
        "ingest",
        "check_language",
        "encode_text",
        "predict_triggers",
        "find_mentions",
        "fill_templates",
        "classify_status",
        "describe_triggers",
        "resolve_dates",
        "resolve_places",
        "resolve_participants",
    ]
    assert get_computed_counts(result.run) == dict.fromkeys(stages, 1)
    assert (
        result.run["stages"]["encode_text"]["reused"]
        == get_computed_counts(read_run(demo.out))["encode_text"]
    )
    assert_same_predictions(
        # A null in an added row makes pandas read an integer column as floats.
        {
            name: rows.query("doc_id != 'added'").convert_dtypes()
            for name, rows in result.items()
            if "doc_id" in rows
        },
        {name: rows.convert_dtypes() for name, rows in read_tables(demo.out).items()},
    )


def test_another_role_threshold_computes_nothing(demo, extract):
    strict, lenient = (
        extract(demo.inputs, settings={"role_threshold": threshold}) for threshold in (0.95, 0.01)
    )
    assert get_computed_counts(strict.run) == get_computed_counts(lenient.run) == {}
    assert len(strict.arguments) < len(read_tables(demo.out)["arguments"]) < len(lenient.arguments)


def test_a_changed_template_matches_only_its_events_again(demo, extract, tmp_path):
    news = (TEMPLATES / "ontologies" / "news.yaml").read_text()
    (tmp_path / "news.yaml").write_text(news.replace("arrested by [Agent]", "detained by [Agent]"))
    result = extract(demo.inputs, ontology=tmp_path / "news.yaml")
    assert get_computed_counts(result.run) == {"encode_ontology": 1, "fill_templates": 1}


def test_batch_and_shard_size_change_neither_keys_nor_results(demo, extract, warm_store):
    settings = {"batch_tokens": 1, "shard_size": 3}
    assert get_computed_counts(extract(demo.inputs, settings=settings).run) == {}
    for stage in warm_store.iterdir():
        if stage.name not in {*PHOTO_STAGES, "encode_ontology", "encode_phrases"}:
            shutil.rmtree(stage)
    result = extract(demo.inputs, settings=settings)
    assert result.run["stages"]["encode_text"]["reused"] == 0
    # Features are rounded to 16 bits, and another summation order can change the last bit.
    assert_same_predictions(result, read_tables(demo.out), tolerance=0.002)


def flip_one_bit(shard):
    content = bytearray(shard.read_bytes())
    content[len(content) // 2] ^= 0x40
    shard.write_bytes(content)


def test_corrupt_shards_are_recomputed(demo, extract, warm_store):
    corruptions = {
        "encode_text": flip_one_bit,
        "predict_triggers": lambda shard: shard.write_bytes(shard.read_bytes()[:-20]),
        "link_events": lambda shard: shard.unlink(),
    }
    for stage, corrupt_shard in corruptions.items():
        for shard in (warm_store / stage).rglob("*.parquet"):
            corrupt_shard(shard)
    result = extract(demo.inputs)
    assert get_computed_counts(result.run) == {
        stage: get_computed_counts(read_run(demo.out))[stage] for stage in corruptions
    }
    assert_same_predictions(result, read_tables(demo.out))
    assert get_computed_counts(extract(demo.inputs).run) == {}


def test_a_store_in_memory_is_reused(demo, extract, warm_store, tmp_path):
    import fsspec

    url = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").put(str(warm_store), url, recursive=True)
    (tmp_path / "a.txt").write_text("Police arrested a thief.")
    first, second = (extract(demo.inputs, tmp_path / "a.txt", store=url) for _ in range(2))
    assert (get_computed_counts(first.run)["encode_text"], get_computed_counts(second.run)) == (1, {})
    assert_same_predictions(second, first)


def test_the_store_holds_no_pickles(demo):
    suffixes = {file.suffix for file in demo.store.rglob("*") if file.is_file()}
    assert suffixes == {".parquet", ".json"}


@pytest.fixture
def query_api(prefect):
    with create_client(prefect) as client:
        yield (
            lambda resource, **query: client.post(f"/{resource}/filter", json=query).raise_for_status().json()
        )


def test_prefect_shows_cached_stages_and_a_summary(demo, extract, warm_store, query_api):
    shutil.rmtree(warm_store / "link_events")
    result = extract(demo.inputs)
    (flow_run,) = query_api("flow_runs", sort="START_TIME_DESC", limit=1)
    flow_run_filter = {"flow_runs": {"id": {"any_": [flow_run["id"]]}}}
    expected = {(stage, "Cached") for stage in result.run["stages"].keys() - {"link_events"}}
    expected.add(("link_events", "Completed"))
    # Prefect records task runs asynchronously.
    for _ in range(600):
        states = {
            (task_run["name"].rpartition("-")[0], task_run["state_name"])
            for task_run in query_api("task_runs", **flow_run_filter)
        }
        if states == expected:
            break
        time.sleep(0.1)
    assert states == expected
    artifacts = {artifact["key"]: artifact["data"] for artifact in query_api("artifacts", **flow_run_filter)}
    assert artifacts.keys() == {"rolecall-extract", "rolecall-incidents"}
    assert "\n".join(result.run["summary"]) in artifacts["rolecall-extract"]
    incidents = result.incidents.query("status == 'happened'").fillna({"country_code": "unknown"})
    counts = incidents.groupby(["event_type", "country_code"]).size().to_dict()
    rows = json.loads(artifacts["rolecall-incidents"])
    assert {(row.pop("event_type"), row.pop("country_code")): row for row in rows} == {
        key: {"incident_count": count} for key, count in counts.items()
    }
