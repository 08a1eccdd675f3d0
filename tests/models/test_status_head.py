"""The built-in status head and its training function."""

from pathlib import Path

import numpy as np
import pytest

from rolecall.core.statuses import STATUSES
from rolecall.core.words import Passage
from rolecall.corpora.it_happened import POSITIVE_STATUSES
from rolecall.corpora.status_labels import read_status_markup
from rolecall.models.device import choose_device
from rolecall.models.hub import resolve_local_model, resolve_model
from rolecall.models.status_head import StatusHead, predict_status, select_status
from rolecall.models.text_encoder import load_text_encoder
from rolecall.models.weights import load_head
from rolecall.tasks.classify_status import STATUS_WEIGHTS_PATH
from rolecall.training.status import StatusExample, train_status_head

REPOSITORY_DIRECTORY = Path(__file__).resolve().parents[2]
MINIMAL_PAIRS_PATH = REPOSITORY_DIRECTORY / "tests/data/status_minimal_pairs.txt"


@pytest.fixture(scope="module")
def head():
    return load_head(StatusHead, resolve_local_model(STATUS_WEIGHTS_PATH))


@pytest.mark.parametrize("convert_case", [str, str.upper])
def test_minimal_pairs_are_classified_correctly(head, convert_case):
    sentences = read_status_markup(MINIMAL_PAIRS_PATH)
    passages = [Passage(convert_case(sentence.text)) for sentence in sentences]
    device = choose_device("cpu", "auto")
    encoder = load_text_encoder(resolve_model("FacebookAI/roberta-base", "text_encoder"), 8, device)
    sentence_vectors = encoder.encode_sentences([passage.pieces for passage in passages], device.batch_tokens)
    errors = []
    for (text, [label]), passage, vectors in zip(sentences, passages, sentence_vectors, strict=True):
        trigger = passage.get_word_range(label.start, label.end)
        status = predict_status(head, vectors, passage.pieces, trigger)
        if status not in label.statuses:
            errors.append((text, status))
    assert len(sentences) == 200
    assert 1 - len(errors) / len(sentences) >= 0.92, errors


def test_minimal_pairs_are_not_in_the_training_data():
    paths = (REPOSITORY_DIRECTORY / "data/model-written-status").glob("*.txt")
    training_texts = {sentence.text.lower() for path in paths for sentence in read_status_markup(path)}
    assert len(training_texts) >= 2000
    assert training_texts.isdisjoint(text.lower() for text, _ in read_status_markup(MINIMAL_PAIRS_PATH))


@pytest.mark.parametrize(
    ("probabilities", "expected_status"),
    [
        ((0.4, 0.1, 0.3, 0.2, 0), "planned"),
        ((0.3, 0.45, 0, 0, 0.25), "happened"),
        ((0.4, 0, 0, 0, 0.6), "happened"),
        ((0.2, 0, 0, 0, 0.8), "general"),
    ],
)
def test_status_is_selected_by_group_totals(probabilities, expected_status):
    assert select_status(dict(zip(STATUSES, probabilities, strict=True))) == expected_status


def test_training_intersects_partial_labels():
    vectors = np.random.default_rng(0).normal(size=(3, 8)).astype(np.float16)
    words, triggers = ["a", "b", "c"], [(0, 1), (2, 3)]
    examples = [
        StatusExample(vectors, words, triggers, [("negated", "planned"), POSITIVE_STATUSES]),
        StatusExample(vectors, words, triggers, [("planned", "possible"), ("general", "possible")]),
    ]
    trained_head = train_status_head(examples, member_count=1, epoch_count=60)
    statuses = [predict_status(trained_head, vectors, words, trigger) for trigger in triggers]
    assert statuses == ["planned", "general"]
