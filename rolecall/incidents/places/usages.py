"""Classifies how a sentence uses a place, from the preposition before it."""

from collections.abc import Collection
from enum import StrEnum

from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.places import lexicon

# The words that are searched for a preposition before a name.
MAX_PHRASE_WORDS = 12


class Usage(StrEnum):
    # "in Lima"
    LOCATION = "location"
    # "to Lima"
    GOAL = "goal"
    # "from Lima"
    ORIGIN = "origin"
    # "the Lima attack", "Lima's streets", "the mayor of Lima"
    MODIFIER = "modifier"
    # "visited Lima", "accused Lima"
    OBJECT = "object"
    # "Lima said", "talks with Lima"
    ACTOR = "actor"
    # "Peruvian"
    DEMONYM = "demonym"


def classify_phrase(sentence: ParsedSentence, start: int, head: int, name_indices: Collection[int]) -> Usage:
    """Return the usage of the phrase at `start`, from its preposition or from the relation of `head`.

    `name_indices` are the words of other place names, which may precede it: "in the Afghan city of Herat".
    """
    index = start - 1
    while index >= max(0, start - MAX_PHRASE_WORDS) and (
        sentence.words[index] in lexicon.PHRASE_WORDS
        or sentence.words[index] in ("a", "an", "'s", "his", "her", "their", "its")
        or (sentence.words[index] == "," and sentence.get_word(index - 1) in lexicon.TOWN_NOUNS)
        or sentence.tags[index] in ("JJ", "CD")
        or sentence.get_word(index + 1) == "-"
        or (sentence.get_word(index - 1) == "-" and sentence.is_attached(index))
        or index in name_indices
    ):
        if sentence.words[index] in lexicon.LOCATIVE_PREPOSITIONS:
            break
        index -= 1
    preposition, skipped_words = sentence.get_word(index), sentence.words[index + 1 : start]
    if preposition in lexicon.LOCATIVE_PREPOSITIONS:
        return Usage.LOCATION
    if preposition in ("to", "for", "toward", "towards"):
        return Usage.GOAL
    if preposition == "from" or (preposition == "out" and "of" in skipped_words):
        return Usage.ORIGIN
    if "of" in skipped_words:
        is_nearby = not (lexicon.DIRECTIONS | lexicon.TOWN_NOUNS).isdisjoint(skipped_words)
        return Usage.LOCATION if is_nearby else Usage.MODIFIER
    if sentence.relations[head] == "obj":
        return Usage.OBJECT
    return Usage.MODIFIER if sentence.relations[head] in ("compound", "other") else Usage.ACTOR
