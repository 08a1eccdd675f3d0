"""Proper names in a sentence, and the fullest form of each in a document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import regex

from rolecall.core.abbreviations import NAME_PREFIX_PATTERN
from rolecall.core.words import WordRange
from rolecall.extraction.participants.lexicon import NAME_PARTICLES, NAME_SUFFIXES, TITLE_SURNAMES, TITLES
from rolecall.extraction.participants.syntax import ParsedSentence

MAX_NAME_WORDS = 16
MAX_ABBREVIATION_LENGTH = 3
JOINERS = ("-", "'", "_", "&")
FUNCTION_TAGS = ("PRP", "PRP$", "WP", "DT", "IN", "POS", "RB")
MAX_NICKNAME_WORDS = 3
_ORDINAL = regex.compile(r"\d+(?:st|nd|rd|th)")
_NAME_PREFIX = regex.compile(rf"{NAME_PREFIX_PATTERN}\.\s+\p{{Lu}}")


class Name(NamedTuple):
    text: str
    is_person: bool


def find_name_ranges(text: str, sentence: ParsedSentence) -> Iterator[WordRange]:
    """Yield the word ranges of the names in `sentence`, without persons' titles. `text` is the document's."""
    sentence_text = text[sentence.offsets[0][0] : sentence.offsets[-1][1]]
    is_cased = not sentence_text.islower()
    is_single_case = not is_cased or sentence_text.isupper()
    previous_end = 0
    for start in range(len(sentence.words)):
        if start < previous_end or not _starts_name(text, sentence, start):
            continue
        end = start + 1
        while end - start < MAX_NAME_WORDS and (
            continuation_length := _count_continuation_words(text, sentence, end)
        ):
            end += continuation_length
        start, previous_end = _find_joined_word_start(text, sentence, start, previous_end), end
        if not sentence.words[start].startswith("@"):
            start, end = _trim_name(text, sentence, start, end, is_cased)
        if start < end and sentence.entity_types[sentence.find_head(start, end)] == "person":
            start = _skip_titles(sentence, start, end)
            while is_single_case and start < end and sentence.tags[start] in ("VB", "JJ"):
                start += 1
        if is_single_case and end == start + 1 and not _is_single_word_name(sentence, start):
            continue
        if any(
            sentence.words[index].startswith("@")
            or (sentence.tags[index] not in FUNCTION_TAGS and sentence.words[index] not in NAME_PARTICLES)
            for index in range(start, end)
        ):
            yield start, end


def _is_single_word_name(sentence: ParsedSentence, index: int) -> bool:
    """Return whether the word at `index` is a complete name, in a sentence without case distinctions."""
    is_before_proper_noun = any(tag.startswith("NNP") for tag in sentence.tags[index + 1 : index + 2])
    # "13th Street"
    is_after_ordinal = bool(_ORDINAL.fullmatch(sentence.get_word(index - 1)))
    return sentence.words[index].startswith("@") or (
        sentence.tags[index] == "NNP" and not is_before_proper_noun and not is_after_ordinal
    )


def _find_joined_word_start(text: str, sentence: ParsedSentence, start: int, min_start: int) -> int:
    """Return the index of the first part of a joined word, such as "al-Nu'man" or "@tom_vale"."""
    while (
        start - 2 >= min_start
        and sentence.words[start - 1] in JOINERS
        and _is_infix(sentence, start - 1)
        and (_is_capitalized(text, sentence, start - 2) or sentence.words[start - 2] in NAME_PARTICLES)
    ):
        start -= 2
    return start


def _trim_name(text: str, sentence: ParsedSentence, start: int, end: int, is_cased: bool) -> WordRange:
    """Remove punctuation from both ends and, if `is_cased`, words in lower case."""

    def is_name_word(index: int) -> bool:
        word = text[slice(*sentence.offsets[index])]
        is_joined = index > start and sentence.is_attached(index)
        return word[0].isalnum() and not (is_cased and word.islower() and not is_joined)

    while start < end and not is_name_word(end - 1):
        end -= 1
    while start < end and not is_name_word(start) and sentence.words[start] not in NAME_PARTICLES:
        start += 1
    return start, end


def _is_name_prefix(text: str, sentence: ParsedSentence, index: int) -> bool:
    """Return whether the word at `index` is the abbreviation in a name such as "Ft. Worth"."""
    return (
        sentence.get_word(index + 1) == "."
        and index + 2 < len(sentence.words)
        and bool(_NAME_PREFIX.match(text, sentence.offsets[index][0]))
    )


def _starts_name(text: str, sentence: ParsedSentence, index: int) -> bool:
    if sentence.words[index] == "@":
        return sentence.is_attached(index + 1) and not sentence.is_attached(index)
    if sentence.words[index].startswith("@"):
        return True
    if _is_name_prefix(text, sentence, index):
        return True
    if sentence.name_tags[index] != "outside":
        return sentence.words[index][:1].isalnum() and sentence.tags[index] not in (
            "POS",
            "IN",
            "PRP",
            "PRP$",
        )
    return (
        sentence.tags[index] == "NNP"
        and sentence.entity_types[index] in ("person", "organization", "place")
        and sentence.relations[index] not in ("compound", "nmod:desc", "goeswith")
    )


def _count_continuation_words(text: str, sentence: ParsedSentence, index: int) -> int:
    """Return the number of words from `index` that continue the name that ends before `index`."""
    if index >= len(sentence.words):
        return 0
    word, previous_word = sentence.words[index], sentence.words[index - 1]
    is_before_capital = index + 1 < len(sentence.words) and _is_capitalized(text, sentence, index + 1)
    if previous_word == "@":
        return 1
    if _is_name_prefix(text, sentence, index - 1):
        return 2
    if word in JOINERS and _is_infix(sentence, index):
        # A hyphen before a word in lower case forms an adjective, as in "Leeds-based".
        is_adjective = word == "-" and not is_before_capital and sentence.tags[index + 1] != "NNP"
        return 0 if is_adjective else 2
    if word == "." and is_before_capital and len(previous_word) <= MAX_ABBREVIATION_LENGTH:
        return 2 if sentence.tags[index + 1] == "NNP" else 0
    if word in (".", '"') and (nickname_length := _count_nickname_words(text, sentence, index)):
        return nickname_length
    if word in NAME_PARTICLES and (is_before_capital or sentence.get_word(index + 1) == "-"):
        return 1
    if word in (",", "(", ")", ";", ":", "—", "–"):
        return 0
    written_word, previous_written_word = (
        text[slice(*sentence.offsets[word_index])] for word_index in (index, index - 1)
    )
    # A dateline that follows a headline without punctuation.
    if len(word) > MAX_ABBREVIATION_LENGTH + 1 and written_word.isupper() and previous_written_word.istitle():
        return 0
    is_person = sentence.entity_types[index - 1] == sentence.entity_types[index] == "person"
    is_surname = is_person and sentence.tags[index] == "NNP" and sentence.relations[index] == "flat"
    is_suffix = word in NAME_SUFFIXES and _is_capitalized(text, sentence, index)
    return int(sentence.name_tags[index] == "inside" or is_surname or is_suffix)


def _count_nickname_words(text: str, sentence: ParsedSentence, index: int) -> int:
    """Return the number of words from `index` through the surname in `Tom J. "Big Man" Vale`, or 0."""
    opening_index = index + (sentence.words[index] == "." and len(sentence.words[index - 1]) == 1)
    is_person = sentence.entity_types[index - 1] == "person"
    if is_person and sentence.get_word(opening_index) == '"' and not sentence.is_attached(opening_index):
        for closing_index in range(
            opening_index + 2, min(opening_index + MAX_NICKNAME_WORDS + 2, len(sentence.words) - 1)
        ):
            if sentence.words[closing_index] == '"':
                is_surname = sentence.tags[closing_index + 1] == "NNP" and _is_capitalized(
                    text, sentence, closing_index + 1
                )
                return closing_index + 2 - index if is_surname else 0
    return 0


def _is_infix(sentence: ParsedSentence, index: int) -> bool:
    return (
        sentence.is_attached(index)
        and sentence.is_attached(index + 1)
        and sentence.words[index + 1].isalnum()
    )


def _is_capitalized(text: str, sentence: ParsedSentence, index: int) -> bool:
    return text[sentence.offsets[index][0]].isupper()


def _skip_titles(sentence: ParsedSentence, start: int, end: int) -> int:
    """Return the index after the last title, which is `end` if the range has only titles and modifiers."""
    for index in reversed(range(start, end)):
        word = sentence.words[index]
        # "Ann King", "Martin King Roe" and a lone "King", but not "King Abdullah".
        is_surname = word in TITLE_SURNAMES and (index > start or end == start + 1)
        # "Ann Sen" and "Lin Ing-wen", although "Sen." and "Ing." are titles.
        is_last = index > start and index == end - 1 and sentence.words[index - 1] not in TITLES
        is_syllable = len(word) <= MAX_ABBREVIATION_LENGTH and (
            is_last or sentence.get_word(index + 1) == "-"
        )
        if word in TITLES and not is_surname and not is_syllable:
            return index + 1 + (sentence.get_word(index + 1) in (".", "-"))
    return start


def find_acronym(text: str, sentence: ParsedSentence, start: int, end: int) -> str | None:
    """Return "PKK" for the name from `start` to `end` in "Kurdistan Workers Party (PKK)"."""
    brackets = (sentence.get_word(end), sentence.get_word(end + 2))
    if end - start < 2 or brackets not in (("(", ")"), ("[", "]")):
        return None
    acronym = text[slice(*sentence.offsets[end + 1])]
    initials = {word[0] for word in sentence.words[start:end]}
    # An acronym may come from the name in another language, so only most of its letters are initials.
    shared_count = sum(letter in initials for letter in acronym.lower())
    return acronym if acronym.isupper() and len(acronym) > 1 and 2 * shared_count > len(acronym) else None


def find_full_names(names: Iterable[Name]) -> dict[Name, Name]:
    """Map each of `names` to the longer name that it abbreviates if that is unique, or else to itself."""
    full_names = {}
    expansions: dict[tuple[bool, tuple[str, ...]], list[Name]] = defaultdict(list)
    distinct_names = {name: _split_name(name.text) for name in names}
    for name, words in sorted(
        distinct_names.items(), key=lambda item: (-len(item[1]), item[0].text.isupper())
    ):
        candidates = expansions[name.is_person, words]
        is_acronym_or_person = name.is_person or name.text.isupper()
        if len(candidates) == 1 and (
            is_acronym_or_person or len(words) == len(distinct_names[candidates[0]])
        ):
            full_names[name] = candidates[0]
            continue
        full_names[name] = name
        if not candidates:
            for short_form in _list_short_forms(name, words):
                expansions[name.is_person, short_form].append(name)
    return full_names


def _split_name(text: str) -> tuple[str, ...]:
    return tuple(text.casefold().replace(".", "").replace("’", "'").split())


def _list_short_forms(name: Name, words: tuple[str, ...]) -> set[tuple[str, ...]]:
    if not name.is_person:
        initials = "".join(word[0] for word in words if word not in ("of", "for", "and", "the"))
        return {words, (initials,)} if len(initials) > 1 else {words}
    # "Tom Vale" may be the father of "Tom Vale Jr.", so only the surname abbreviates that.
    if len(words) > 2 and words[-1] in NAME_SUFFIXES:
        return {words, words[-2:], words[-2:-1]}
    return {
        *(words[index:] for index in range(len(words))),
        *(words[:index] for index in range(1, len(words))),
        *((word,) for word in words),
        words[:1] + words[-1:],
        (regex.sub(r"^[ae]l-", "", "".join(words[-1:])),),
    }
