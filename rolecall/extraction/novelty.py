"""The novelty of event types. A trigger head underestimates the scores of types unseen in training."""

from collections.abc import Sequence
from functools import lru_cache

from rolecall.config.ontology import Ontology, split_identifier
from rolecall.core.words import stem_word

# A known type counts as having at least this many examples, so that a short list cannot fully match a longer
# one.
MAX_COMPARED_EXAMPLES = 6


def get_type_stems(ontology: Ontology) -> list[str]:
    """Return each type's example trigger stems, or the stems of its name if it has no triggers."""
    return [
        " ".join(
            sorted(
                {
                    stem_word(word).replace(" ", "_")
                    for word in event_type.triggers or split_identifier(name).split()
                }
            )
        )
        for name, event_type in ontology.events.items()
    ]


def compute_novelty(ontology: Ontology, known_types: Sequence[str]) -> list[float]:
    """Return each type's novelty: 0 if a known type has all its stems, 1 if none has any.

    All values are 0 if `known_types` is empty.
    """
    return list(_compute_novelty(tuple(get_type_stems(ontology)), tuple(known_types)))


def _compute_stem_overlap(stems: set[str], known_stems: set[str]) -> float:
    return len(stems & known_stems) / max(1, min(len(stems), max(len(known_stems), MAX_COMPARED_EXAMPLES)))


@lru_cache(maxsize=4)
def _compute_novelty(types: tuple[str, ...], known_types: tuple[str, ...]) -> list[float]:
    known_stem_sets = [set(stems.split()) for stems in known_types]
    return [
        1
        - max(
            (_compute_stem_overlap(type_stems, known_stems) for known_stems in known_stem_sets),
            default=1,
        )
        for type_stems in (set(stems.split()) for stems in types)
    ]
