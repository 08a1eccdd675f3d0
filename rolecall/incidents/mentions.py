"""Converts the rows of an article's events to the features that clustering compares."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import snowballstemmer

from rolecall.config.ontology import EventType
from rolecall.incidents.constraints import SINGLE_SCOPE, TOTAL_SCOPE, Constraints, build_constraints
from rolecall.incidents.cues import classify_determiners, is_plural_noun, is_total
from rolecall.incidents.signatures import (
    STOP_WORDS,
    WORD,
    SignatureLayout,
    hash_text,
    list_name_tokens,
    list_terms,
    select_frequent_terms,
)
from rolecall.outputs.participants import ParticipantsByRole, group_participants, sum_counts
from rolecall.utils.rows import Row

# The roles of a type share these fields, by their index in its template.
ROLE_FIELD_COUNT = 6
DOCUMENT_LAYOUT = SignatureLayout({"document_words": 2048, "document_names": 512})
_TERM_LAYOUT = SignatureLayout(
    {
        **dict.fromkeys(("stem", "spelling", "participants", "names", "context"), 256),
        "sentence": 512,
        **{f"{prefix}_{index}": 128 for prefix in ("role", "name") for index in range(ROLE_FIELD_COUNT)},
    }
)
# `vector` has a bit for each channel of the built-in backbone.
EVENT_LAYOUT = SignatureLayout({"vector": 768, **_TERM_LAYOUT.bit_counts, **DOCUMENT_LAYOUT.bit_counts})
# Only the start of a document is read for its signature.
LEAD_CHARACTERS = 3000
DOCUMENT_WORD_COUNT, DOCUMENT_NAME_COUNT, CONTEXT_TERM_COUNT = 60, 20, 3


@dataclass(slots=True)
class Mention:
    """A text event. `event` is its row in `events`."""

    event: Row
    participants: ParticipantsByRole
    signature: bytes
    constraints: Constraints
    sentence_start: int
    # The number of casualties, for a type with a `death_role` or an `injury_role`.
    count: int | None
    is_plural: bool
    is_definite: bool
    is_indefinite: bool
    is_contrasted: bool


def build_document_signature(text: str) -> tuple[bytes, list[int]]:
    """Return the signature of `text` in `DOCUMENT_LAYOUT`, and its terms: names first, by frequency."""
    tokens = text[:LEAD_CHARACTERS].split()
    words = select_frequent_terms(tokens, DOCUMENT_WORD_COUNT)
    names = select_frequent_terms(list_name_tokens(tokens), DOCUMENT_NAME_COUNT)
    signature = DOCUMENT_LAYOUT.pack_terms({"document_words": words, "document_names": names})
    return signature.to_bytes(DOCUMENT_LAYOUT.byte_count, "little"), list(dict.fromkeys(names + words))


def build_mention(
    event: Row, arguments: Sequence[Row], event_type: EventType, text: str, document_signature: bytes
) -> Mention:
    """Return the features of `event`, a row with the values of `DescribeTriggers`."""
    sentence_start, sentence_end = event["sentence_span"]
    before, after = text[sentence_start : event["start"]].lower(), text[event["end"] : sentence_end].lower()
    trigger, before_terms, after_terms = event["text"].lower(), list_terms(before), list_terms(after)
    participants = group_participants(arguments)
    terms = _collect_participant_terms(participants, event_type)
    terms["context"] = before_terms[-CONTEXT_TERM_COUNT:] + after_terms[:CONTEXT_TERM_COUNT]
    terms["sentence"] = before_terms + after_terms
    bits = (_pack_trigger(trigger) | _TERM_LAYOUT.pack_terms(terms)).to_bytes(
        _TERM_LAYOUT.byte_count, "little"
    )
    casualty_role = event_type.death_role or event_type.injury_role
    return Mention(
        event,
        participants,
        event["trigger_signature"] + bits + document_signature,
        build_constraints(event, TOTAL_SCOPE if is_total(before, trigger, after) else SINGLE_SCOPE),
        sentence_start,
        sum_counts(participants.get(casualty_role, ())) if casualty_role else None,
        is_plural_noun(trigger, after),
        *classify_determiners(before, trigger),
    )


def _collect_participant_terms(
    participants: ParticipantsByRole, event_type: EventType
) -> dict[str, list[int]]:
    """Return the terms of `participants` by field of `EVENT_LAYOUT`."""
    terms: dict[str, list[int]] = defaultdict(list)
    for role, fillers in participants.items():
        index = event_type.role_names.index(role) % ROLE_FIELD_COUNT
        for filler in fillers:
            label_terms = list_terms(filler.label)
            terms["participants"] += label_terms
            terms[f"role_{index}"] += label_terms
            if filler.argument["name"]:
                terms["names"] += label_terms
                terms[f"name_{index}"] += label_terms
                terms[f"role_{index}"] += list_terms(filler.argument["phrase"] or "")
    return terms


@lru_cache(maxsize=4096)
def _pack_trigger(trigger: str) -> int:
    """Return the fields `stem` and `spelling`. A stem sets several bits, so that collisions are partial."""
    words = WORD.findall(trigger)
    stems = snowballstemmer.stemmer("english").stemWords(
        [word for word in words if word not in STOP_WORDS] or words
    )
    stem_terms = [hash_text(f"{seed}{stem}") for stem in stems for seed in range(4)]
    padded = f"  {' '.join(stems)}"
    trigrams = [hash_text(padded[index : index + 3]) for index in range(len(padded) - 2)]
    return _TERM_LAYOUT.pack_terms({"stem": stem_terms, "spelling": trigrams})
