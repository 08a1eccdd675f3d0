"""The words around a trigger that tell which occurrence it denotes. All arguments are in lower case."""

import re

from rolecall.incidents.signatures import STOP_WORDS

_PROLONGED_EVENT_NOUNS = (
    "war",
    "wars",
    "warfare",
    "conflict",
    "insurgency",
    "campaign",
    "offensive",
    "genocide",
)
# These phrases make a figure the total of several occurrences.
_CUMULATIVE_PHRASE = re.compile(
    r" (?:since (?:then|\d|last|early|late|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
    r"|the (?:start|beginning)|(?:\S+ ){1,4}(?:began|started|erupted|broke))"
    r"|so far this|this year alone|(?:each|every) (?:day|week|month|year)"
    r"|(?:in|over|during) the (?:past|last) (?:\w+ )?(?:week|month|year|decade)"
    r"|in recent (?:weeks|months|years)"
    rf"|(?:in|during) the (?:\S+ ){{0,2}}(?:{'|'.join(_PROLONGED_EVENT_NOUNS)})(?![\w-])"
    r"|in (?:two|three|four|five|both|separate) (?:\w+ )?\w+(?:acks|ings|ents))"
)
# "The deadliest attack since March" is one occurrence.
_SUPERLATIVE = re.compile(r"\b(?:first|worst|most|(?:deadli|bloodi|bigg|larg|heavi|high|lat)est)\b")
_CLAUSE_BOUNDARY = re.compile(r"[,;] | [-–—]+ ")
_CONTRAST_WORDS = frozenset(
    ("another", "separate", "second", "third", "similar", "previous", "earlier", "unrelated", "other")
)
_CONTRAST_OPENINGS = ("separately", "elsewhere", "in another", "in a separate", "in an unrelated")
_DEFINITE_WORDS = frozenset(("the", "this", "that", "these", "those"))
_PHRASE_BOUNDARY_WORDS = STOP_WORDS - _DEFINITE_WORDS - _CONTRAST_WORDS - {"a", "an", "same"}
_OBJECT_START = re.compile(r" (?:\d|(?:an?|the|at least|one|two|three|four|five|six|dozens)\b)")
# A determiner is at most this many words before its noun.
MAX_DETERMINER_DISTANCE = 3


def is_total(before: str, trigger: str, after: str) -> bool:
    """Return True if the trigger covers many occurrences, by its clause or by an opening "since …,"."""
    if trigger in _PROLONGED_EVENT_NOUNS:
        return True
    opening = before.partition(", ")[0] if before.startswith(("since", "so far")) else ""
    clause = f" {opening} {_CLAUSE_BOUNDARY.split(before)[-1]}{trigger}{_CLAUSE_BOUNDARY.split(after, 1)[0]}"
    match = _CUMULATIVE_PHRASE.search(clause)
    return match is not None and not _SUPERLATIVE.search(clause, 0, match.start())


def is_plural_noun(trigger: str, after: str) -> bool:
    """Return True for "attacks", unless an object follows, as in the headline "Gang attacks a bank"."""
    return trigger.endswith("s") and not trigger.endswith("ss") and not _OBJECT_START.match(after)


def classify_determiners(before: str, trigger: str) -> tuple[bool, bool, bool]:
    """Return whether the trigger is definite, is indefinite, and is contrasted with earlier occurrences."""
    is_definite = is_indefinite = False
    # The determiner before a verb belongs to its subject.
    is_noun = not trigger.endswith("ed")
    is_contrasted = before.startswith(_CONTRAST_OPENINGS)
    for word in reversed(before.rsplit(None, MAX_DETERMINER_DISTANCE)[-MAX_DETERMINER_DISTANCE:]):
        if not word[-1].isalnum():
            break
        word = word.lstrip('"“(')
        is_noun &= word not in _PHRASE_BOUNDARY_WORDS
        is_definite |= is_noun and (word in _DEFINITE_WORDS or word.endswith(("'s", "’s")))
        is_indefinite |= is_noun and word in ("a", "an")
        is_contrasted |= word in _CONTRAST_WORDS
    return is_definite, is_indefinite, is_contrasted
