"""Rule-based role assignment from a box's class, confidence, area and crop embedding."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rolecall.cache.features import Vectors
from rolecall.config.ontology import EventType
from rolecall.core.documents import Detection
from rolecall.core.geometry import compute_area
from rolecall.models.scenes import compute_cosines

# The score is reduced for a box below this fraction of the largest area in its class.
FOREGROUND_FRACTION = 0.5
# Replaces `FOREGROUND_FRACTION` for a box with confidence 1, which an annotator selected.
ANNOTATED_FOREGROUND_FRACTION = 0.2
# Below this prior score the crop is not encoded, which costs as much as a photo, and the box gets its first
# allowed role. Its score is below the default `box_threshold` for any crop.
MIN_CROP_SCORE = 0.5
# The cosine bonus of the default role, which is the first one listed for the box's class.
DEFAULT_ROLE_MARGIN = 0.01
LOGIT_SCALE = 100


class RoleOptions(NamedTuple):
    roles: list[str]
    prior_score: float
    needs_crop: bool
    # The detected class as a negative phrase, if no role lists that class.
    class_phrases: list[str]


def list_role_options(event_type: EventType, boxes: Sequence[Detection]) -> list[RoleOptions]:
    """Return the roles that each box's class allows, and its prior score of being an argument."""
    max_areas = {
        box.label: compute_area(box.box) for box in sorted(boxes, key=lambda box: compute_area(box.box))
    }
    role_options = []
    for box in boxes:
        label, class_phrases = (box.label or "").lower(), []
        roles = [
            role
            for role, rule in event_type.boxes.items()
            if not label or label in map(str.lower, rule.classes)
        ]
        if not roles:
            # A detector mislabels objects outside its classes, such as a banner as a kite.
            roles, class_phrases = (
                [role for role, rule in event_type.boxes.items() if not rule.classes],
                [f"a {label}"],
            )
        area_ratio = compute_area(box.box) / max_areas[box.label] if box.label else 1
        foreground_fraction = ANNOTATED_FOREGROUND_FRACTION if box.score == 1 else FOREGROUND_FRACTION
        prior_score = box.score**2 * min(1, area_ratio / foreground_fraction) ** 0.5
        is_ambiguous = len(roles) > 1 or any(event_type.boxes[role].unlike or class_phrases for role in roles)
        role_options.append(
            RoleOptions(roles, prior_score, is_ambiguous and prior_score >= MIN_CROP_SCORE, class_phrases)
        )
    return role_options


def choose_role(
    event_type: EventType,
    role_options: RoleOptions,
    crop_vector: Vectors | None,
    phrase_vectors: Mapping[str, Vectors],
) -> tuple[str | None, float]:
    similarities = {}
    for role, rule in ((role, event_type.boxes[role]) for role in role_options.roles):
        negative_phrases = rule.unlike + role_options.class_phrases
        if crop_vector is None and not negative_phrases:
            return role, role_options.prior_score
        if crop_vector is not None:
            similarity = compute_cosines(crop_vector, rule.phrases, phrase_vectors).max()
            if similarity > compute_cosines(crop_vector, negative_phrases, phrase_vectors).max(initial=-1):
                similarities[role] = similarity + DEFAULT_ROLE_MARGIN * (role == role_options.roles[0])
    if not similarities:
        return None, 0.0
    best_role = max(similarities, key=similarities.__getitem__)
    probability = 1 / sum(
        math.exp(LOGIT_SCALE * (similarity - similarities[best_role])) for similarity in similarities.values()
    )
    # The exponent keeps the penalty small, because a box that is ambiguous between roles is still an
    # argument.
    return best_role, role_options.prior_score * math.pow(probability, 0.25)
