"""The probability that two events of one type and status are one occurrence."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rolecall.incidents.mentions import EVENT_LAYOUT, ROLE_FIELD_COUNT
from rolecall.incidents.signatures import Matrix

type Features = Mapping[str, NDArray[Any]]


class Scorer(NamedTuple):
    """A logistic model. Clusters merge if the mean probability of their pairs exceeds `threshold`."""

    threshold: float
    bias: float
    weights: Mapping[str, float]

    def compute_margins(self, features: Features) -> Matrix:
        """Return the probability of each pair minus `threshold`, as an array [block, row, column]."""
        terms = np.array([features[name] for name in self.weights], np.float64)
        # Unlike a matrix product, this sum is rounded alike in arrays of any shape.
        logits = (terms * np.array(list(self.weights.values()))[:, None, None, None]).sum(0)
        margins: Matrix = 1 / (1 + np.exp(-self.bias - logits)) - self.threshold
        return margins


# A type with example `triggers` is specific, so two of its events may corefer whatever their words.
# These weights are chosen, not fitted.
SPECIFIC_ARTICLE_SCORER = Scorer(
    0.5,
    -4.0,
    {
        "vector": 4.0,
        "stem": 0.8,
        "participants": 1.0,
        "role_matches": 1.0,
        "role_conflicts": -0.7,
        "name_conflicts": -1.5,
        "day": 1.5,
        "same_count": 2.5,
        "number_mismatch": -1.6,
        "definite": 2.6,
        "indefinite": -0.7,
        "same_sentence": 1.0,
        "distance": -0.4,
        "sentence": 2.0,
    },
)
SPECIFIC_COLLECTION_SCORER = Scorer(
    0.5,
    -3.5,
    {
        "stem": 0.5,
        "participants": 1.5,
        "names": 1.0,
        "sentence": 3.0,
        "document_words": 2.0,
        "document_names": 1.0,
        "role_conflicts": -0.4,
        "name_conflicts": -3.0,
        "day": 2.0,
        "town": 2.0,
        "same_cause": 2.0,
        "context_conflict": -6.0,
    },
)
# Any other type may cover unrelated actions. benchmarks/incident_weights.py fits these weights.
GENERIC_ARTICLE_SCORER = Scorer(
    0.5,
    -8.5,
    {
        "vector": 11.1,
        "spelling": 3.0,
        "context": 0.6,
        "role_matches": 0.6,
        "name_conflicts": -0.4,
        "same_sentence": -2.3,
        "distance": -1.4,
        "definite": 0.8,
    },
)
GENERIC_COLLECTION_SCORER = Scorer(
    0.25,
    -15.5,
    {
        "vector": 22.1,
        "spelling": 1.5,
        "participants": 0.3,
        "context": 0.6,
        "role_matches": 0.4,
        "name_conflicts": -0.6,
        "document_names": 0.4,
    },
)
_ROLE_SLICES = {
    prefix: slice(start := list(EVENT_LAYOUT.bit_counts).index(f"{prefix}_0"), start + ROLE_FIELD_COUNT)
    for prefix in ("role", "name")
}


def compare_events(blocks: Sequence[Sequence[bytes]]) -> dict[str, NDArray[Any]]:
    """Return an array [block, row, column] for each feature of two signatures in `EVENT_LAYOUT`."""
    similarities, are_filled = EVENT_LAYOUT.compare_signatures(blocks)
    features = dict(zip(EVENT_LAYOUT.bit_counts, similarities, strict=True))
    is_disjoint = (similarities == 0) & are_filled
    features["role_conflicts"] = is_disjoint[_ROLE_SLICES["role"]].sum(0, np.float32)
    features["name_conflicts"] = is_disjoint[_ROLE_SLICES["name"]].sum(0, np.float32)
    features["role_matches"] = similarities[_ROLE_SLICES["role"]].sum(0)
    return features
