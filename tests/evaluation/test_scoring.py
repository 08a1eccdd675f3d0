"""The rules of docs/scoring.md."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.results import read_tables

from rolecall.config.ontology import load_ontology
from rolecall.core.documents import Document
from rolecall.corpora.datasets import get_unlabelled_types
from rolecall.corpora.m2e2 import M2E2, MARKER, load_m2e2_ontology
from rolecall.errors import RolecallError
from rolecall.evaluation.labels import get_document_labels
from rolecall.evaluation.metrics import ScoreCounts, remove_ambiguous_boxes
from rolecall.evaluation.predictions import read_predictions
from rolecall.ingestion.jsonl import read_labelled_documents

ARREST, ATTACK = "Justice:Arrest-Jail", "Conflict:Attack"
TEXT = "Police arrested and jailed a man. Later they arrested a woman."
POLICE, ARRESTED, JAILED, MAN, LATER_ARRESTED = (0, 6), (7, 15), (20, 26), (29, 32), (45, 53)


def build_event(trigger, *arguments, event_type=ARREST, images=()):
    argument_records = [{"role": role, "start": start, "end": end} for role, (start, end) in arguments]
    return {
        "type": event_type,
        "start": trigger[0],
        "end": trigger[1],
        "arguments": argument_records,
        "images": list(images),
    }


def build_photo(path, *arguments, event_type=ARREST):
    return {
        "path": path,
        "event": {"type": event_type, "arguments": [{"role": role, "box": box} for role, box in arguments]},
    }


def build_document(*events, images=(), document_id="a"):
    return {"id": document_id, "text": TEXT, "events": list(events), "images": list(images)}


def create_score_counts(gold_documents, predicted_documents, sample_count=0):
    return ScoreCounts(
        *(
            get_document_labels(map(Document.model_validate, documents))
            for documents in (gold_documents, predicted_documents)
        ),
        sample_count,
    )


def count_matches(gold_documents, predicted_documents):
    return {
        (row["protocol"], row["modality"], row["task"]): (row["correct"], row["predicted"], row["gold"])
        for row in create_score_counts(gold_documents, predicted_documents).compute_scores()
    }


def test_argument_on_another_trigger_matches_only_under_the_paper_protocol():
    gold_document = build_document(build_event(ARRESTED, ("Agent", POLICE), ("Person", MAN)))
    counts = count_matches([gold_document], [build_document(build_event(JAILED, ("Person", MAN)))])
    assert counts["strict", "text", "argument"] == (0, 1, 2)
    assert counts["paper", "text", "argument"] == (1, 1, 2)
    assert counts["paper", "text", "event"] == (0, 1, 1)


def test_gold_argument_is_matched_once_across_triggers():
    predicted_document = build_document(
        build_event(ARRESTED, ("Person", MAN)), build_event(JAILED, ("Person", MAN))
    )
    counts = count_matches([build_document(build_event(ARRESTED, ("Person", MAN)))], [predicted_document])
    assert counts["paper", "text", "argument"] == (1, 2, 1)


@pytest.mark.parametrize(
    ("boxes", "expected_counts"),
    [
        ([("Agent", [0, 0, 10, 5])], (1, 1, 1)),
        ([("Agent", [0, 0, 10, 4.9])], (0, 1, 1)),
        ([("Person", [0, 0, 10, 10])], (0, 1, 1)),
        ([("Agent", [0, 0, 10, 10]), ("Agent", [0, 0, 10, 9])], (1, 2, 1)),
    ],
)
def test_box_match_requires_same_role_and_half_iou_and_is_one_to_one(boxes, expected_counts):
    gold_document = build_document(images=[build_photo("1.jpg", ("Agent", [0, 0, 10, 10]))])
    counts = count_matches([gold_document], [build_document(images=[build_photo("1.jpg", *boxes)])])
    assert counts["strict", "image", "argument"] == expected_counts


def test_box_assignment_maximizes_the_match_count():
    gold_photo = build_photo("1.jpg", ("Agent", [0, 0, 10, 10]), ("Agent", [0, 3, 10, 13]))
    predicted_photo = build_photo("1.jpg", ("Agent", [0, 1, 10, 11]), ("Agent", [0, 0, 10, 6]))
    counts = count_matches([build_document(images=[gold_photo])], [build_document(images=[predicted_photo])])
    assert counts["strict", "image", "argument"] == (2, 2, 2)


def test_multimedia_match_requires_both_events_if_strict_and_either_if_paper():
    images = [build_photo("1.jpg", ("Agent", [0, 0, 9, 9]))]
    gold_document = build_document(build_event(ARRESTED, images=["1.jpg"]), images=images)
    counts = count_matches(
        [gold_document], [build_document(build_event(LATER_ARRESTED, images=["1.jpg"]), images=images)]
    )
    assert (counts["strict", "multimedia", "event"], counts["paper", "multimedia", "event"]) == (
        (0, 1, 1),
        (1, 1, 1),
    )
    assert (counts["strict", "multimedia", "argument"][0], counts["paper", "multimedia", "argument"][0]) == (
        0,
        1,
    )
    unlinked_counts = count_matches([gold_document], [build_document(build_event(ARRESTED), images=images)])
    assert unlinked_counts["paper", "multimedia", "event"] == (0, 0, 1)


def test_spurious_events_are_false_positives_and_missing_documents_false_negatives():
    gold_documents = [build_document(document_id="a"), build_document(build_event(ARRESTED), document_id="b")]
    assert count_matches(gold_documents, [build_document(build_event(ARRESTED), document_id="a")])[
        "strict", "text", "event"
    ] == (0, 1, 1)


def test_genearl_accuracy_excludes_place_and_types_with_few_roles():
    box, other_box = [0, 0, 9, 9], [20, 20, 29, 29]
    gold_photos = [
        build_photo("1.jpg", ("Agent", box), ("Person", other_box), ("Place", [0, 0, 99, 99])),
        build_photo("2.jpg", ("Entity", box), event_type="Contact:Meet"),
    ]
    predicted_photos = [
        build_photo("1.jpg", ("Agent", box), ("Agent", other_box)),
        build_photo("2.jpg", event_type=ATTACK),
    ]
    roles = {name: event_type.role_names for name, event_type in load_ontology().events.items()}
    rows = create_score_counts(
        [build_document(images=gold_photos)], [build_document(images=predicted_photos)]
    ).compute_accuracies(roles)
    accuracies = {row["measure"]: (row["correct"], row["gold"], row["accuracy"]) for row in rows}
    assert accuracies == {"role accuracy": (1, 2, 50), "event-type accuracy": (1, 2, 50)}


def test_intervals_contain_the_score_and_the_paired_interval_is_narrower():
    gold_documents = [build_document(build_event(ARRESTED), document_id=str(index)) for index in range(200)]
    counts, baseline_counts = (
        create_score_counts(gold_documents, gold_documents[:110], 1000),
        create_score_counts(gold_documents, gold_documents[:100], 1000),
    )
    score, difference = counts.compute_scores()[0], counts.compare_scores(baseline_counts)[0]
    # Recall is binomial here: 55 ± 1.96 × √(55 × 45 / 200).
    assert (score["recall_low"], score["recall_high"]) == pytest.approx((48.1, 61.9), abs=1)
    assert score["f1_low"] < score["f1"] < score["f1_high"]
    assert difference["difference"] == pytest.approx(200 * 110 / 310 - 200 * 100 / 300)
    assert 0 < difference["low"] < difference["high"] < score["f1_high"] - score["f1_low"]
    assert {(row["low"], row["high"]) for row in counts.compare_scores(counts)} == {(0, 0)}


event_types, paths = st.sampled_from([ARREST, ATTACK]), ["1.jpg", "2.jpg"]
spans, roles = st.sampled_from([POLICE, ARRESTED, JAILED]), st.sampled_from(["Instrument", "Place"])
boxes = st.builds(lambda x, width: [x, 0, x + width, 5], st.integers(0, 4), st.integers(3, 6))
events = st.builds(
    lambda trigger, arguments, event_type, images: build_event(
        trigger, *arguments, event_type=event_type, images=images
    ),
    spans,
    st.lists(st.tuples(roles, spans), max_size=3),
    event_types,
    st.lists(st.sampled_from(paths), max_size=2),
)


@st.composite
def draw_corpus(draw):
    def draw_photos():
        return [
            build_photo(
                path, *draw(st.lists(st.tuples(roles, boxes), max_size=4)), event_type=draw(event_types)
            )
            for path in paths
        ]

    return [
        build_document(*draw(st.lists(events, max_size=4)), images=draw_photos(), document_id=document_id)
        for document_id in "ab"
    ]


def shuffle_and_duplicate_items(value, rng):
    if isinstance(value, dict):
        return {
            key: item if key == "box" else shuffle_and_duplicate_items(item, rng)
            for key, item in value.items()
        }
    if isinstance(value, list):
        items = [shuffle_and_duplicate_items(item, rng) for item in value + value[: rng.randrange(3)]]
        return rng.sample(items, len(items))
    return value


@given(draw_corpus(), draw_corpus(), st.integers())
def test_scores_are_invariant_to_order_and_duplicates(gold_documents, predicted_documents, seed):
    original_counts = create_score_counts(gold_documents, predicted_documents, 20)
    shuffled_counts = create_score_counts(
        *(
            shuffle_and_duplicate_items(documents, random.Random(seed))
            for documents in (gold_documents, predicted_documents)
        ),
        20,
    )
    assert (shuffled_counts.compute_scores(), shuffled_counts.compute_breakdown()) == (
        original_counts.compute_scores(),
        original_counts.compute_breakdown(),
    )


@given(draw_corpus(), draw_corpus())
def test_strict_scores_never_exceed_paper_scores(gold_documents, predicted_documents):
    rows = {
        (row["protocol"], row["modality"], row["task"]): row
        for row in create_score_counts(gold_documents, predicted_documents).compute_scores()
    }
    for (_, *metric_key), row in rows.items():
        for measure in ("precision", "recall", "f1"):
            assert (
                0
                <= rows["strict", *metric_key][measure]
                <= row[measure]
                <= rows["paper", *metric_key][measure]
                <= 100
            )


@given(draw_corpus())
def test_gold_scores_100_and_empty_predictions_score_0(gold_documents):
    for predicted_documents, expected_score in ((gold_documents, 100), ([], 0)):
        counts = create_score_counts(gold_documents, predicted_documents)
        rows = counts.compute_scores() + counts.compute_breakdown()
        assert {row[measure] for row in rows for measure in ("precision", "recall", "f1")} == {expected_score}


def write_jsonl(path, *documents):
    path.write_text("".join(json.dumps(record) + "\n" for record in documents))
    return path


@pytest.mark.parametrize(
    ("predicted_document", "expected_message"),
    [
        (build_document(document_id="unknown"), "'unknown' is not in the gold data"),
        ({"id": "unknown", "events": [build_event(ARRESTED)]}, "'unknown' is not in the gold data"),
        ({"id": "a", "events": [build_event((7, 700))]}, "7-700"),
        (
            build_document(build_event(ARRESTED, event_type="Justice:Arrest")),
            "Did you mean 'Justice:Arrest-Jail'",
        ),
        (build_document(build_event(ARRESTED, ("Jailer", POLICE))), "no role 'Jailer'"),
        (build_document(images=[build_photo("other.jpg")]), "'other.jpg' is not among its gold photos"),
        ({**build_document(), "text": "Other words."}, "differs in text"),
    ],
)
def test_predictions_inconsistent_with_gold_are_rejected(tmp_path, predicted_document, expected_message):
    gold_documents = {"a": Document.model_validate(build_document(build_event(ARRESTED)))}
    with pytest.raises(RolecallError, match=expected_message):
        read_predictions(
            write_jsonl(tmp_path / "predicted.jsonl", predicted_document), gold_documents, load_ontology()
        )


def test_predictions_may_omit_text_and_use_another_photo_path(tmp_path):
    gold_document = Document.model_validate(
        build_document(build_event(ARRESTED, images=["x/1.jpg"]), images=[build_photo("x/1.jpg")])
    )
    predicted_document = {
        "id": "a",
        "events": [build_event(ARRESTED, images=["../1.jpg"])],
        "images": [build_photo("../1.jpg")],
    }
    labels = read_predictions(
        write_jsonl(tmp_path / "predicted.jsonl", predicted_document), {"a": gold_document}, load_ontology()
    )
    assert labels == get_document_labels([gold_document])


def test_published_predictions_reproduce_published_scores(shared_data):
    m2e2 = M2E2(shared_data / "m2e2")
    gold_labels = get_document_labels(m2e2.read_gold_documents())
    rows = ScoreCounts(
        gold_labels, get_document_labels(m2e2.read_published_predictions()), 0
    ).compute_scores()
    scores = {
        row["modality"]: (row["correct"], row["predicted"], row["gold"], round(row["f1"], 1))
        for row in rows
        if (row["protocol"], row["task"]) == ("strict", "event")
    }
    assert (scores["text"], scores["image"]) == ((471, 943, 703, 57.2), (122, 219, 205, 57.5))
    assert [row["f1"] for row in ScoreCounts(gold_labels, gold_labels, 0).compute_scores()] == [100] * 12


def test_score_command_scores_an_output_directory_against_an_empty_file(cli, prefect, demo, tmp_path):
    text = (demo.inputs / "harbour-protest.txt").read_text()
    trigger_start = text.index("arrested")
    gold_file = write_jsonl(
        tmp_path / "gold.jsonl",
        {
            "id": "harbour-protest",
            "text": text,
            "events": [
                build_event(
                    (trigger_start, trigger_start + 8), ("Agent", (trigger_start - 7, trigger_start - 1))
                )
            ],
        },
        {
            "id": "electric-buses",
            "text": (demo.inputs / "electric-buses.txt").read_text(),
            "images": [{"path": "electric-buses_1.jpg"}],
        },
        {"id": "harbour-update", "text": (demo.inputs / "harbour-update.txt").read_text()},
    )
    arguments = [
        gold_file,
        demo.out,
        "--against",
        write_jsonl(tmp_path / "none.jsonl"),
        "--out",
        tmp_path / "out",
    ]
    process = cli("score", *arguments, env={"PREFECT_API_URL": prefect})
    assert (process.returncode, process.stderr) == (0, "")
    assert "strict F1" in process.stdout and "paper F1" in process.stdout
    tables = read_tables(tmp_path / "out")
    trigger_scores = (
        tables["scores"].query("protocol == 'strict' and modality == 'text' and task == 'event'").iloc[0]
    )
    text_event_count = (read_tables(demo.out)["events"].modality == "text").sum()
    assert (trigger_scores.correct, trigger_scores.predicted, trigger_scores.gold) == (1, text_event_count, 1)
    assert tables["comparison"].difference[0] == trigger_scores.f1
    assert tables["breakdown"].query("role == 'Agent'").recall.max() == 100


def test_box_with_several_roles_is_excluded_unless_all_are_correct():
    box = [0, 0, 9, 9]
    argument_lists = ([("Agent", box)], [("Agent", box), ("Person", box)])
    single_role_labels, multi_role_labels = (
        get_document_labels(
            [Document.model_validate(build_document(images=[build_photo("1.jpg", *arguments)]))]
        )
        for arguments in argument_lists
    )
    assert not remove_ambiguous_boxes(single_role_labels, multi_role_labels)["a"].boxes
    assert remove_ambiguous_boxes(multi_role_labels, multi_role_labels) == multi_role_labels


def test_misspelt_key_in_gold_labels_raises_an_error(tmp_path):
    misspelt_event = {"type": ARREST, "start": 7, "end": 15, "args": [], "note": ["mine"]}
    with pytest.raises(RolecallError, match=r"gold\.jsonl:1: The key 'args' .* 'arguments'"):
        read_labelled_documents(write_jsonl(tmp_path / "gold.jsonl", build_document(misspelt_event)))


def test_types_that_m2e2_does_not_label_are_ignored(tmp_path):
    arrest_event = build_event(ARRESTED, ("Agent", POLICE))
    injury_event = build_event(JAILED, ("Victim", MAN), event_type="Life:Injure")
    file = write_jsonl(tmp_path / "predicted.jsonl", build_document(arrest_event, injury_event))
    gold_document = Document.model_validate(build_document(arrest_event))
    assert not get_unlabelled_types(tmp_path)
    (tmp_path / MARKER).touch()
    labels = read_predictions(
        file, {"a": gold_document}, load_m2e2_ontology(), get_unlabelled_types(tmp_path)
    )
    assert labels == get_document_labels([gold_document])
