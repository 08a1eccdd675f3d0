"""Zero-shot prediction of a photo's event type from its similarity to the ontology's phrases."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rolecall.cache.features import Vectors
from rolecall.config.ontology import Ontology

# Converts cosines to logits. It is about half of SigLIP's scale, so that moderate matches accumulate.
LOGIT_SCALE = 50
# The cosine of an implicit no-event phrase, which applies in addition to those in `no_event`.
NO_EVENT_COSINE = 0.06
# The softmax covers only this many top types, or a large ontology would make every probability small.
COMPETING_TYPE_COUNT = 8


def compute_cosines(
    image_vector: Vectors, phrases: Sequence[str], phrase_vectors: Mapping[str, Vectors]
) -> NDArray[np.float64]:
    return np.array(
        [np.vdot(image_vector.astype(float), phrase_vectors[phrase].astype(float)) for phrase in phrases]
    )


def predict_event_type(
    image_vector: Vectors, ontology: Ontology, phrase_vectors: Mapping[str, Vectors]
) -> tuple[str, float]:
    """Return the most probable event type, and its probability among the top types and no event."""

    def sum_exp_logits(phrases: Sequence[str]) -> float:
        return float(
            np.exp(
                LOGIT_SCALE * (compute_cosines(image_vector, phrases, phrase_vectors) - NO_EVENT_COSINE)
            ).sum()
        )

    type_weights = {name: sum_exp_logits(phrases) for name, phrases in ontology.scenes.items()}
    best_type = max(type_weights, key=type_weights.__getitem__)
    return best_type, type_weights[best_type] / (
        sum(sorted(type_weights.values())[-COMPETING_TYPE_COUNT:]) + sum_exp_logits(ontology.no_event) + 1
    )
