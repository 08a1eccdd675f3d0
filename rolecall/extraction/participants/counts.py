"""The number of people or things that a noun phrase denotes. Of a range or a bound, the first number."""

import re
from decimal import Decimal

from text_to_num import text2num

from rolecall.extraction.participants.lexicon import (
    COLLECTIVE_NOUNS,
    MONTHS,
    PAIR_WORDS,
    PERSON_PRONOUNS,
    split_words,
)
from rolecall.extraction.participants.noun_phrases import QUANTITY_NOUNS, find_noun_phrase
from rolecall.extraction.participants.syntax import ParsedSentence

MULTIPLIERS = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 1000,
    "lakh": 10**5,
    "million": 10**6,
    "billion": 10**9,
}
MAX_COUNT = 10**12
MAX_NUMBER_WORDS = 12
DIGITS = re.compile(r"(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d{1,12})(?:\.\d{1,6})?")
YEAR = re.compile(r"(?:1[89]|20)\d\d")
TOTAL_NOUNS = split_words("toll number count total tally")
TOTAL_PREDICATES = split_words("to at of is was reached reaches hit hits passed topped exceeded surpassed")
UNITS = split_words("""
    % percent per year years month months week weeks day days hour hours minute minutes a.m. p.m. am pm mm
    caliber calibre km kg mile miles times
""")
NON_COUNT_PREFIXES = split_words("$ € £ ¥ # age aged ages several few many couple") | MONTHS


def find_count(sentence: ParsedSentence, head: int) -> int | None:
    """Return the count of the phrase whose head is the common noun, pronoun or number at index `head`."""
    word = sentence.words[head]
    start, end = find_noun_phrase(sentence, head)
    if word in ("nobody", "none") or "no" in (sentence.get_word(head - 1), sentence.words[start]):
        return 0
    if word in PERSON_PRONOUNS:
        return 1
    if word in TOTAL_NOUNS:
        return find_total(sentence, head)
    if word in QUANTITY_NOUNS or sentence.entity_types[head] == "time":
        return None
    if is_number_word(word) and sentence.get_word(head + 1) != "-":
        return None if _is_age(sentence, head) else _find_first_number(sentence, start, head + 1)
    is_singular = sentence.tags[head] in ("NN", "NNP") and word not in COLLECTIVE_NOUNS
    # A number before a possessive marker counts the possessor.
    possessive_ends = [index + 1 for index in range(start, head) if sentence.tags[index] == "POS"]
    number = _find_first_number(sentence, max(possessive_ends, default=start), head)
    if number is not None and (number == 1 or not is_singular) and word not in ("group", "family"):
        return number
    if word in COLLECTIVE_NOUNS and sentence.get_word(head + 1) == "of":
        return _find_first_number(sentence, head + 2, max(end, min(head + 3, len(sentence.words))))
    if not is_singular and PAIR_WORDS.intersection(sentence.words[start:head]):
        return 2
    if word in PAIR_WORDS - {"twin"}:
        return None if word == "couple" and sentence.get_word(head + 1) == "of" else 2
    if sentence.words[parent := sentence.parents[head]] in TOTAL_NOUNS and sentence.has_child(head, ("of",)):
        return find_total(sentence, parent)
    is_individual = is_singular or (word.endswith("old") and sentence.is_attached(head))
    is_generic = sentence.words[start] in ("any", "each", "every") or sentence.relations[head] == "compound"
    return 1 if is_individual and sentence.entity_types[head] == "person" and not is_generic else None


def find_total(sentence: ParsedSentence, head: int) -> int | None:
    """Return the value of a noun such as "toll" at index `head`: 40 in "the toll rose from 31 to 40"."""
    for index in range(head + 1, len(sentence.words)):
        if is_number_word(sentence.words[index]):
            previous_words = sentence.words[max(head, index - 4) : index]
            is_value = TOTAL_PREDICATES.intersection(previous_words) and previous_words[-1] not in (
                "from",
                "by",
                "the",
                "in",
            )
            if is_value and (number := _read_number(sentence, index)[0]) is not None:
                return number
    return None


def has_numeral(sentence: ParsedSentence, head: int) -> bool:
    return _find_first_number(sentence, find_noun_phrase(sentence, head)[0], head) is not None


def _find_first_number(sentence: ParsedSentence, start: int, end: int) -> int | None:
    index = start
    while index < end:
        number, index = _read_number(sentence, index)
        if number is not None:
            return number
    return None


def _read_number(sentence: ParsedSentence, start: int) -> tuple[int | None, int]:
    """Return the count that starts at index `start`, if there is one, and the index after it."""
    if not is_number_word(sentence.words[start]):
        return None, start + 1
    value, end = _parse_number(sentence, start)
    previous_word, next_word = sentence.get_word(start - 1), sentence.get_word(end)
    is_range = next_word in ("-", "–") and is_number_word(sentence.get_word(end + 1))
    if is_range:
        end = _parse_number(sentence, end + 1)[1]
        next_word = sentence.get_word(end)
    is_compound = (next_word in ("-", "/") and sentence.is_attached(end)) or (
        previous_word in ("-", "/", ".") and sentence.is_attached(start)
    )
    is_year = YEAR.fullmatch(sentence.words[start]) and (
        previous_word in ("the", "in", "since") or sentence.entity_types[start] == "time"
    )
    is_label = sentence.name_tags[start] == "inside"
    # "May" and "march" can also be verbs after a count.
    is_day = next_word in MONTHS and sentence.tags[end].startswith("NN")
    if (
        is_compound
        or is_year
        or is_day
        or is_label
        or next_word in UNITS
        or previous_word in NON_COUNT_PREFIXES
    ):
        return None, end
    if "half" in (previous_word, sentence.get_word(start - 2)) and sentence.words[start] in MULTIPLIERS:
        value /= 2
    return (int(value) if value == int(value) and value <= MAX_COUNT else None), end


def _parse_number(sentence: ParsedSentence, start: int) -> tuple[Decimal, int]:
    """Return the value and end index of the longest number that starts with the number word at `start`."""
    word, end = sentence.words[start], start + 1
    if word == "dozen":
        return Decimal(MULTIPLIERS[word]), end
    if DIGITS.fullmatch(word):
        value = Decimal(word.replace(",", ""))
    else:
        value, words = Decimal(MULTIPLIERS.get(word) or text2num(word, "en")), [word]
        for index in range(start + 1, min(start + MAX_NUMBER_WORDS, len(sentence.words))):
            if sentence.words[index] in ("-", "and") and index == end:
                words += ["and"] * (sentence.words[index] == "and" and words[-1] in MULTIPLIERS)
                if sentence.words[index] == "and" and words[-1] != "and":
                    break
                continue
            words.append(sentence.words[index])
            if (
                not is_number_word(words[-1])
                or (extended_value := _parse_number_words(" ".join(words))) is None
            ):
                break
            value, end = Decimal(extended_value), index + 1
    if multiplier := MULTIPLIERS.get(sentence.get_word(end)):
        return value * multiplier, end + 1
    return value, end


def _parse_number_words(text: str) -> int | None:
    try:
        return int(text2num(text, "en"))
    except ValueError:
        return None


def is_number_word(word: str) -> bool:
    if word in MULTIPLIERS or DIGITS.fullmatch(word):
        return True
    # text2num also accepts plurals such as "hundreds", and "o" for zero.
    return len(word) > 2 and word.isalpha() and word[-1] != "s" and _parse_number_words(word) is not None


def _is_age(sentence: ParsedSentence, index: int) -> bool:
    """Return whether the number at `index` is a parenthetical age after a noun, as in "Tom Vale, 34,"."""
    return (
        index > 1
        and sentence.words[index - 1] in (",", "(")
        and sentence.get_word(index + 1) in (",", ")", ".", "")
        and sentence.tags[index - 2].startswith("NN")
    )
