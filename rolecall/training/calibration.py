"""Fits the calibration weights to held-out documents."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

from rolecall.config.ontology import Ontology
from rolecall.config.settings import CalibrationSettings
from rolecall.core.events import TextEvent
from rolecall.extraction.calibration import (
    RAW_ROLES,
    RAW_TRIGGERS,
    CalibrationFeatures,
    compute_argument_features,
    compute_event_features,
)

# The strength of the regularization towards the default weights.
L2_PENALTY = 4


def fit_weights(
    predicted_events: Sequence[TextEvent], gold_events: Sequence[TextEvent], ontology: Ontology
) -> dict[str, float]:
    """Return the calibration weights for triggers and roles.

    `predicted_events` and `gold_events` must have raw scores, and their documents must have labels.
    """
    trigger_samples = [
        (compute_event_features(event, ontology), _get_gold_arguments(event) is not None)
        for event in predicted_events
    ]
    role_samples = [
        (features, (mention.role, mention.start, mention.end) in (_get_gold_arguments(event) or ()))
        for event, mention, features in compute_argument_features(gold_events)
    ]
    return _fit_logistic_regression(trigger_samples, RAW_TRIGGERS) | _fit_logistic_regression(
        role_samples, RAW_ROLES
    )


def _get_gold_arguments(event: TextEvent) -> set[tuple[str | None, int, int]] | None:
    """Return the arguments of the gold events that match `event`, or None if none matches."""
    matching_events = [
        gold_event
        for gold_event in event.article.document.events
        if (gold_event.type, gold_event.start) == (event.type, event.start)
    ]
    return (
        {
            (argument.role, argument.start, argument.end)
            for gold_event in matching_events
            for argument in gold_event.arguments
        }
        if matching_events
        else None
    )


def _fit_logistic_regression(
    samples: Sequence[tuple[CalibrationFeatures, bool]], weight_names: Mapping[str, float]
) -> dict[str, float]:
    """Fit a logistic regression to `samples`, regularized towards the default weights."""
    default_weights = np.array([getattr(CalibrationSettings(), name) for name in weight_names])
    signed_features = np.array(
        [np.multiply(features, 1 if is_correct else -1) for features, is_correct in samples]
    ).reshape(-1, len(weight_names))

    def compute_loss(weights: np.ndarray) -> float:
        return float(
            np.logaddexp(0, -signed_features @ weights).sum()
            + L2_PENALTY * np.square(weights - default_weights).sum()
        )

    fitted_weights = minimize(
        compute_loss,
        default_weights,
        bounds=[(0.1, None), *[(0, None)] * (len(weight_names) - 2), (None, None)],
    ).x
    return dict(zip(weight_names, fitted_weights.round(2).tolist(), strict=True))
