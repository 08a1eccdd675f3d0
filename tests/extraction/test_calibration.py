"""Score calibration, phrase arguments, and compatibility with heads in format 1."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.config.settings import CalibrationSettings, load_settings
from rolecall.core.documents import Document, Event
from rolecall.core.events import Mention, TextEvent
from rolecall.core.phrases import enumerate_phrases, remove_overlaps
from rolecall.corpora.corpus import Corpus
from rolecall.corpora.inline_markup import parse_line
from rolecall.evaluation.reliability import compute_bins, compute_calibration_error
from rolecall.extraction.calibration import (
    RAW_TRIGGERS,
    calibrate_arguments,
    calibrate_events,
    compute_min_trigger_score,
)
from rolecall.extraction.heads import Heads
from rolecall.extraction.novelty import compute_novelty, get_type_stems
from rolecall.flows.pipelines.holdout import select_holdout_documents
from rolecall.templates import TEMPLATES
from rolecall.training.calibration import fit_weights
from rolecall.training.labels import build_corpus_views, has_phrase_labels

NEWS_ONTOLOGY, ARREST = load_ontology(), "Justice:Arrest-Jail"
RELEASE_DIRECTORY = Path(__file__).parents[1] / "released" / "b8207f0"
FITTED_WEIGHTS = Heads().card.thresholds
scores = st.integers(0, 10_000).map(lambda value: value / 10_000)


def create_event(score, *roles, gold=()):
    candidates = [
        Mention(index, index + 1, (index, index + 1), role, raw_score)
        for index, (role, raw_score) in enumerate(roles)
    ]
    return TextEvent(
        SimpleNamespace(document=SimpleNamespace(id="a", events=gold), sentences=[]),
        None,
        ARREST,
        score,
        0,
        1,
        (0, 1),
        candidates,
    )


def apply_calibration(*events, **weights):
    calibrate_events(events, NEWS_ONTOLOGY, CalibrationSettings(**FITTED_WEIGHTS | weights))
    for event in events:
        calibrate_arguments([event], CalibrationSettings(**FITTED_WEIGHTS | weights))
    return events


def test_arguments_raise_event_score_and_only_weaker_competitors_are_penalized():
    no_arguments, two_roles, tied_candidates, weaker_competitor = apply_calibration(
        create_event(0.9),
        create_event(0.9, ("Person", 0.9), ("Agent", 0.6)),
        create_event(0.9, ("Person", 0.9), ("Person", 0.9)),
        create_event(0.9, ("Person", 0.9), ("Person", 0.6)),
    )
    assert no_arguments.score < weaker_competitor.score < two_roles.score
    assert [mention.score for mention in tied_candidates.candidates] == [two_roles.candidates[0].score] * 2
    assert weaker_competitor.candidates[1].score < two_roles.candidates[1].score


def test_second_candidate_passes_threshold_despite_a_higher_scoring_first():
    (event,) = apply_calibration(create_event(0.9, ("Person", 0.9999), ("Person", 0.75), ("Person", 0.3)))
    assert [mention.score >= load_settings().role_threshold for mention in event.candidates] == [
        True,
        True,
        False,
    ]


def test_argument_shared_by_two_triggers_is_penalized_for_the_lower_score():
    stronger_event, weaker_event, unshared_event = (
        create_event(0.9, ("Person", raw_score)) for raw_score in (0.9, 0.8, 0.8)
    )
    calibrate_arguments([stronger_event, weaker_event], CalibrationSettings(**FITTED_WEIGHTS))
    calibrate_arguments([unshared_event], CalibrationSettings(**FITTED_WEIGHTS))
    assert (
        weaker_event.candidates[0].score
        < unshared_event.candidates[0].score
        < stronger_event.candidates[0].score
    )


def test_type_offset_and_sentence_position_shift_the_event_score():
    sentences = [SimpleNamespace(partition_start=offset) for offset in (0, 10, 20)]
    first_sentence_event, third_sentence_event = (create_event(0.5) for _ in range(2))
    third_sentence_event.article.sentences, third_sentence_event.start = sentences, 25
    weights = RAW_TRIGGERS | {"trigger_position": 1, "trigger_type_offsets": f'{{"{ARREST}": {np.log(3)}}}'}
    assert [
        event.score for event in apply_calibration(first_sentence_event, third_sentence_event, **weights)
    ] == [0.75, 0.5]
    assert compute_min_trigger_score(CalibrationSettings(**weights), 0.75) < 0.5


def test_novelty_is_the_fraction_of_unknown_example_stems():
    examples = {"Same": ["arrested", "jail"], "Half": ["arrest", "recall"], "New": ["recall"], "Arrest": []}
    ontology = Ontology(
        events={
            name: {"template": "[A] did it.", "triggers": triggers} for name, triggers in examples.items()
        }
    )
    assert compute_novelty(ontology, get_type_stems(NEWS_ONTOLOGY)) == [0, 0.5, 1, 0]
    assert (
        set(compute_novelty(NEWS_ONTOLOGY, Heads().card.known_types))
        == set(compute_novelty(ontology, []))
        == {0}
    )


@given(scores, scores, scores, st.floats(0.05, 1), st.floats(0.1, 3), st.floats(0, 3), st.floats(-6, 2))
def test_min_trigger_score_excludes_no_event_that_reaches_threshold(
    raw_score, person_score, agent_score, threshold, slope, support, offset
):
    weights = {"trigger_slope": slope, "trigger_support": support, "trigger_offset": offset}
    (event,) = apply_calibration(
        create_event(raw_score, ("Person", person_score), ("Agent", agent_score)), **weights
    )
    assert event.score < threshold or raw_score >= compute_min_trigger_score(
        CalibrationSettings(**FITTED_WEIGHTS | weights), threshold
    )


def test_fitted_weights_reduce_calibration_error():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, 3000)
    correct_mask = rng.random(len(logits)) < 1 / (1 + np.exp(1 - 0.4 * logits))
    gold = [Event(type=ARREST, start=0, end=1)]
    events = [
        create_event(1 / (1 + np.exp(-logit)), gold=gold * int(is_correct))
        for logit, is_correct in zip(logits, correct_mask, strict=True)
    ]

    def compute_error():
        outcomes = [(event.score, is_correct) for event, is_correct in zip(events, correct_mask, strict=True)]
        return compute_calibration_error([score_bin._asdict() for score_bin in compute_bins(outcomes)])

    initial_error = compute_error()
    apply_calibration(*events, **fit_weights(events, [], NEWS_ONTOLOGY))
    assert compute_error() < 3 < 15 < initial_error


@given(st.integers(1, 12), st.data())
def test_remove_overlaps_returns_disjoint_spans_per_role_including_the_best(word_count, data):
    spans = enumerate_phrases(word_count)
    scored_spans = data.draw(
        st.lists(st.tuples(st.integers(0, len(spans) - 1), st.sampled_from("AB"), scores), min_size=1)
    )
    selected_spans = remove_overlaps(scored_spans, spans)
    covered_words = [(role, word) for index, role, _ in selected_spans for word in range(*spans[index])]
    assert len(covered_words) == len(set(covered_words))
    assert {role for _, role, _ in selected_spans} == {role for _, role, _ in scored_spans}
    assert max(score for *_, score in selected_spans) == max(score for *_, score in scored_spans)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("{Police|1:Agent} {held|1=Arrest-Jail} {Ana de Sousa|1:Person} in {New York|1:Place}.", False),
        ("{Police|1:Agent} {held|1=Arrest-Jail} {two masked men|1:Person} in {the park|1:Place}.", True),
    ],
)
def test_phrase_labels_are_detected_from_the_corpus(line, expected):
    assert (
        has_phrase_labels(
            build_corpus_views(Corpus("custom", [parse_line(line, "a", NEWS_ONTOLOGY)], NEWS_ONTOLOGY))
        )
        == expected
    )


@given(st.permutations(range(20)))
def test_holdout_selection_is_independent_of_document_order(order):
    def select_holdout_texts(indices):
        gold = [Event(type=ARREST, start=0, end=1)]
        documents = [Document(id=str(index), text=f"Text {index % 10}", events=gold) for index in indices]
        return [
            document.text
            for document in select_holdout_documents([Corpus("custom", documents, NEWS_ONTOLOGY)], 0.2)
        ]

    assert len(set(select_holdout_texts(order))) == 2
    assert select_holdout_texts(order) == select_holdout_texts(range(20))


def test_format_1_heads_reproduce_released_predictions(extract, tmp_path):
    # Use the example triggers that the news ontology had when these heads were released.
    ontology_text = (TEMPLATES / "ontologies" / "news.yaml").read_text()
    (ontology := tmp_path / "news.yaml").write_text(ontology_text.replace("shelled, invaded]", "]"))
    input_file = RELEASE_DIRECTORY / "news" / "world" / "harbour.txt"
    result = extract(input_file, model=RELEASE_DIRECTORY / "heads", ontology=ontology)
    for table, label_column in (("events", "event_type"), ("arguments", "role")):
        expected = pandas.read_parquet(RELEASE_DIRECTORY / "results" / f"{table}.parquet")
        expected = expected[expected.doc_id.str.contains("harbour") & expected.text.notna()]
        actual = result[table][result[table].text.notna()]
        assert len(expected) > 1
        assert (
            actual[[label_column, "text"]].values.tolist() == expected[[label_column, "text"]].values.tolist()
        )
        assert actual.score.tolist() == pytest.approx(expected.score.tolist(), abs=0.03)


def test_builtin_heads_match_the_calibration_of_the_shipped_recipe():
    assert (
        Heads().bind_settings(load_settings()).select_group(CalibrationSettings)
        == load_settings("shipped").select_group(CalibrationSettings)
        != CalibrationSettings()
    )
