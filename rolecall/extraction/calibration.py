"""Calibration of the heads' raw scores into probabilities for text events and arguments."""

import math
from collections.abc import Sequence
from operator import attrgetter

from rolecall.config.ontology import Ontology
from rolecall.config.settings import CalibrationSettings
from rolecall.core.events import Mention, TextEvent
from rolecall.core.sentences import find_sentence_index

# Raw scores are rounded to four decimals, so this is the maximum rounding error.
MIN_PROBABILITY = 5e-5
# The support feature sums the scores of at most this many roles.
SUPPORTING_ROLES = 2
# The names of the settings that weight the calibration features, in feature order.
TRIGGER_WEIGHTS = ("trigger_slope", "trigger_support", "trigger_offset")
ROLE_WEIGHTS = ("role_slope", "role_rivalry", "role_repeat", "role_offset")
# Identity weights, which leave the raw scores unchanged.
RAW_TRIGGERS, RAW_ROLES = (
    {name: float(name.endswith("slope")) for name in names} for names in (TRIGGER_WEIGHTS, ROLE_WEIGHTS)
)
CalibrationFeatures = tuple[float, ...]


def compute_min_trigger_score(weights: CalibrationSettings, threshold: float) -> float:
    """Return the raw score below which a trigger cannot reach `threshold`, even with maximum support."""
    required_logit = (
        _compute_logit(threshold - MIN_PROBABILITY)
        - weights.trigger_offset
        - max([0, *weights.trigger_type_offsets.values()])
        - weights.trigger_support * SUPPORTING_ROLES
    )
    return _compute_sigmoid(required_logit / weights.trigger_slope) - MIN_PROBABILITY


def compute_event_features(event: TextEvent, ontology: Ontology) -> CalibrationFeatures:
    role_count = min(SUPPORTING_ROLES, len(ontology.events[event.type].role_names))
    support = sum(sorted(_get_best_scores(event).values())[-role_count:]) * SUPPORTING_ROLES / role_count
    return _compute_logit(event.score), support, 1


def compute_position_feature(event: TextEvent) -> float:
    """Return the negative logarithm of the number of the event's sentence, which is 0 for the first."""
    return -math.log1p(find_sentence_index(event.article.sentences, event.start))


def compute_argument_features(
    events: Sequence[TextEvent],
) -> list[tuple[TextEvent, Mention, CalibrationFeatures]]:
    def get_argument_key(event: TextEvent, mention: Mention) -> object:
        return event.article.document.id, event.type, mention.role, mention.start, mention.end

    max_scores: dict[object, float] = {}
    for event in events:
        for candidate in event.candidates:
            max_scores[get_argument_key(event, candidate)] = max(
                candidate.score, max_scores.get(get_argument_key(event, candidate), 0)
            )
    feature_rows: list[tuple[TextEvent, Mention, CalibrationFeatures]] = []
    for event in events:
        best_scores = _get_best_scores(event)
        for candidate in event.candidates:
            # Tied candidates get no penalty, so each of "A, B and C" keeps its role. The gap is in
            # probability, because in log-odds a confident B could be far below A.
            score_gap = candidate.score - best_scores[candidate.role]
            # Two triggers of one type that share an argument usually refer to the same event.
            is_duplicate = candidate.score < max_scores[get_argument_key(event, candidate)]
            feature_rows.append(
                (event, candidate, (_compute_logit(candidate.score), score_gap, -is_duplicate, 1.0))
            )
    return feature_rows


def calibrate_events(events: Sequence[TextEvent], ontology: Ontology, weights: CalibrationSettings) -> None:
    """Calibrate each event's score in place. Call this before `calibrate_arguments`: it needs raw scores."""
    for event in events:
        offset = weights.trigger_type_offsets.get(event.type, 0)
        offset += weights.trigger_position * compute_position_feature(event)
        event.score = _apply_weights(
            weights, TRIGGER_WEIGHTS, compute_event_features(event, ontology), offset
        )


def calibrate_arguments(events: Sequence[TextEvent], weights: CalibrationSettings) -> None:
    for _, mention, features in compute_argument_features(events):
        mention.score = _apply_weights(weights, ROLE_WEIGHTS, features)


def _get_best_scores(event: TextEvent) -> dict[str | None, float]:
    return {mention.role: mention.score for mention in sorted(event.candidates, key=attrgetter("score"))}


def _apply_weights(
    weights: CalibrationSettings,
    weight_names: Sequence[str],
    features: CalibrationFeatures,
    offset: float = 0,
) -> float:
    log_odds = offset + math.sumprod([getattr(weights, name) for name in weight_names], features)
    return round(_compute_sigmoid(log_odds), 4)


def _compute_logit(score: float) -> float:
    clipped_score = min(max(score, MIN_PROBABILITY), 1 - MIN_PROBABILITY)
    return math.log(clipped_score / (1 - clipped_score))


def _compute_sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2
