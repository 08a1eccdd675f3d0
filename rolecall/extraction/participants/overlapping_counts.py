"""Finds the counts that another argument's count includes, so that the counts of a role can be summed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from rolecall.extraction.participants.syntax import ParsedSentence

# After a total, they introduce its parts: "12 people, including three children".
PART_PREFIXES = ("including", "includes", "include", "included", "among", "namely", "identified", "named")
# They make the number before them a part: "12 people, three of them children".
PART_SUFFIXES = (("of", "them"), ("of", "whom"), ("of", "which"), ("of", "those"), ("among", "them"))
APPOSITION_MARKS = (",", ":", "(", "-", "–", "—")
GENERAL_NOUNS = ("people", "persons", "victims", "suspects", "individuals", "others")


class CountedPhrase(NamedTuple):
    """An argument's word range, its head's index, and the index of the word that denotes its participant."""

    start: int
    end: int
    head: int
    referent: int
    name: str | None
    total: int
    role: str | None


def find_included_phrases(sentence: ParsedSentence, phrases: Mapping[int, CountedPhrase]) -> Iterator[int]:
    """Yield the keys of `phrases` whose participants another phrase of the same role also counts."""
    # Of equal counts, that of a named participant is kept, and then the first.
    ranked_keys = sorted(
        phrases, key=lambda key: (-phrases[key].total, not phrases[key].name, phrases[key].head)
    )
    kept_by_role: dict[str | None, dict[int, CountedPhrase]] = defaultdict(dict)
    for key in ranked_keys:
        kept_phrases = kept_by_role[phrases[key].role]
        if any(_includes_phrase(sentence, other, phrases[key]) for other in kept_phrases.values()):
            yield key
        else:
            kept_phrases[key] = phrases[key]
    for kept_phrases in kept_by_role.values():
        yield from _find_itemized_phrases(sentence, kept_phrases)


def _includes_phrase(
    sentence: ParsedSentence, total_phrase: CountedPhrase, part_phrase: CountedPhrase
) -> bool:
    if total_phrase.name:
        return total_phrase.name == part_phrase.name
    if (
        total_phrase.referent == part_phrase.referent
        or total_phrase.start <= part_phrase.referent < total_phrase.end
    ):
        return True
    if (
        sentence.tags[total_phrase.referent] == "CD"
        and total_phrase.total == part_phrase.total
        and part_phrase.start <= total_phrase.referent < part_phrase.end
    ):
        # The numeral and the noun of "twenty-five people" are separate arguments.
        return True
    if total_phrase.total == 1:
        return False
    if part_phrase.start < total_phrase.start:
        # "Three children were among the 12 people killed"
        return "among" in sentence.words[max(part_phrase.end, total_phrase.start - 3) : total_phrase.start]
    intervening_words = sentence.words[total_phrase.end : part_phrase.start]
    if any(
        pair in PART_SUFFIXES for pair in pairwise(sentence.words[total_phrase.end : part_phrase.end + 2])
    ):
        return not _is_parenthesis_closed(intervening_words[1:])
    for offset, word in enumerate(intervening_words):
        if word in PART_PREFIXES:
            return not _is_parenthesis_closed(intervening_words[offset:])
    return False


def _is_parenthesis_closed(words: list[str]) -> bool:
    """Return whether `words` end the list of parts, as in "12 men, including a boy, and two women"."""
    return ")" in words or ";" in words or (words.count(",") == 1 and (",", "and") in pairwise(words))


def _find_itemized_phrases(sentence: ParsedSentence, phrases: Mapping[int, CountedPhrase]) -> Iterator[int]:
    """Yield the keys of the lists that follow their exact total: "three people, two guards and a driver"."""
    keys = sorted(phrases, key=lambda key: phrases[key].start)
    for index, key in enumerate(keys):
        total_phrase, part_total = phrases[key], 0
        part_keys = keys[index + 1 :]
        if not part_keys or set(APPOSITION_MARKS).isdisjoint(
            sentence.words[total_phrase.end : phrases[part_keys[0]].start]
        ):
            continue
        # In "two soldiers, a guard and a driver", an equal sum is a coincidence.
        is_general = sentence.words[total_phrase.referent] in GENERAL_NOUNS
        for part_count, part_key in enumerate(part_keys, 1):
            part_total += phrases[part_key].total
            if not (is_general or phrases[part_key].name):
                break
            if part_count > 1 and part_total == total_phrase.total:
                yield from part_keys[:part_count]
