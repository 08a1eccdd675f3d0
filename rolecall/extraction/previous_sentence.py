"""Fills the empty roles of an anaphoric event, such as "the arrest", from the previous sentence."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rolecall.core.events import TextEvent
from rolecall.core.sentences import find_sentence_index

METHOD = "previous sentence"
# The minimum product of the scores of both events and the argument.
MIN_JOINT_SCORE = 0.5
DEFINITE_DETERMINERS = frozenset({"the", "this", "these"})


def inherit_named_arguments(events: Sequence[TextEvent], role_threshold: float) -> None:
    """Copy capitalized arguments to each anaphoric event of `events` from its antecedent, in place.

    The antecedent is the previous sentence's only event of the same type. A role is copied only if none of
    the anaphoric event's own candidates reaches `role_threshold` for it. A copy keeps its annotations, and
    its `words` refer to the antecedent's sentence.
    """
    keys = [
        (event.article.document.id, event.type, find_sentence_index(event.article.sentences, event.start))
        for event in events
    ]
    events_by_key = defaultdict(list)
    for event, key in zip(events, keys, strict=True):
        events_by_key[key].append(event)
    for event, (document_id, event_type, sentence_index) in zip(events, keys, strict=True):
        antecedents = events_by_key[document_id, event_type, sentence_index - 1]
        if len(antecedents) != 1 or not _is_anaphoric(event):
            continue
        filled_roles = {mention.role for mention in event.candidates if mention.score >= role_threshold}
        (antecedent,), text = antecedents, event.article.document.text
        # A threatened attack is not the antecedent of one that happened.
        if antecedent.annotations.get("status") != event.annotations.get("status"):
            continue
        event.candidates += [
            replace(mention, score=score, annotations=mention.annotations | {"method": METHOD})
            for mention in antecedent.candidates
            if (score := round(event.score * antecedent.score * mention.score, 4)) >= MIN_JOINT_SCORE
            and mention.role not in filled_roles
            and mention.start >= antecedent.sentence.start
            and mention.end <= event.sentence.start
            and _is_name(text[mention.start : mention.end], is_first_word=mention.words[0] == 0)
        ]


def _is_anaphoric(event: TextEvent) -> bool:
    """Return whether the trigger directly follows a definite determiner and has no "of" complement."""
    words = [piece.strip().lower() for piece in event.sentence.pieces]
    start, end = event.words
    return start > 0 and words[start - 1] in DEFINITE_DETERMINERS and words[end : end + 1] != ["of"]


def _is_name(text: str, *, is_first_word: bool) -> bool:
    """Return whether `text` is capitalized. At the start of a sentence, it must have two words."""
    words = text.split()
    return len(words) > is_first_word and words[0][0].isupper() and words[-1][0].isupper()
