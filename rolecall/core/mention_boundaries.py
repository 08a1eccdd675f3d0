"""Corrects the boundaries of predicted mentions, so that each covers a whole name."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import regex

from rolecall.core.abbreviations import NAME_PREFIX_PATTERN, TITLES
from rolecall.core.name_lists import DATE_PATTERN, find_name_lists
from rolecall.core.words import WordRange

_TITLES = regex.compile(r"(?:\b\L<titles>\.\s+){0,3}\b\L<titles>\.(?=\s+\p{Lu})", titles=TITLES)
# A mention that overlaps a match includes all of it: "Ft. Worth", "Ma'arat al-Nu'man".
_COMPOUND_NAME = regex.compile(
    rf"""{NAME_PREFIX_PATTERN}\.\s+\p{{Lu}}\w*
       | (?<first_word>\b(?!{DATE_PATTERN})\p{{Lu}}[\w'’]{{0,63}}(?<!['’]s?)\s+(?=\p{{Ll}}))?
         \b(?i:[ae]l|a[dnrstz]|ash)-\p{{Lu}}\w*""",
    regex.VERBOSE,
)


def correct_mention_boundaries(mentions: Iterable[WordRange], pieces: Sequence[str]) -> list[WordRange]:
    """Return `mentions` without titles, with compound names joined, and with one for each listed name.

    `pieces` are the words of the sentence, as in `Passage.pieces`.
    """
    text, word_ends = "".join(pieces), list(accumulate(map(len, pieces)))
    # For each word index in a mention, whether the word continues the previous word's mention.
    continues = {index: index > start for start, end in mentions for index in range(start, end)}
    for members in find_name_lists(text):
        # Separators delimit only the inner members: the first and last may include other capitalised words.
        (_, first_end), *inner_members, (last_start, last_end) = _convert_to_word_ranges(members, word_ends)
        # "However, Bosnia and Herzegovina" is no list: its only predicted mention spans the conjunction.
        if len(inner_members) == 1 and first_end - 1 not in continues and continues.get(last_start):
            continue
        for index in range(first_end, last_start):
            continues.pop(index, None)
        continues |= {index: index > start for start, end in inner_members for index in range(start, end)}
        if not any(index in continues for index in range(last_start, last_end)):
            continues |= dict.fromkeys(range(last_start, last_end), True)
        continues[last_start] = False
    for start, end in _convert_to_word_ranges(_find_compound_names(text, 0 in continues), word_ends):
        if any(index in continues for index in range(start, end)):
            continues |= {start: continues.get(start, False)} | dict.fromkeys(range(start + 1, end), True)
    for start, end in _convert_to_word_ranges((match.span() for match in _TITLES.finditer(text)), word_ends):
        # Inside a mention, the word is a surname at the end of a sentence, such as "Sen".
        if end in continues and not continues.get(start):
            for index in range(start, end):
                continues.pop(index, None)
    ranges: list[WordRange] = []
    for index in sorted(continues):
        if continues[index] and ranges and ranges[-1][1] == index:
            ranges[-1] = (ranges[-1][0], index + 1)
        else:
            ranges.append((index, index + 1))
    return [(start, end) for start, end in ranges if any(map(str.isalnum, "".join(pieces[start:end])))]


def _find_compound_names(text: str, starts_with_mention: bool) -> Iterator[tuple[int, int]]:
    """Yield the character offsets of each compound name.

    Any first word of `text` is capitalized ("Two al-Qaeda fighters"), so it needs `starts_with_mention`.
    """
    text_start = len(text) - len(text.lstrip())
    for match in _COMPOUND_NAME.finditer(text):
        skips_first_word = match.start("first_word") == text_start and not starts_with_mention
        yield match.end("first_word") if skips_first_word else match.start(), match.end()


def _convert_to_word_ranges(
    spans: Iterable[tuple[int, int]], word_ends: Sequence[int]
) -> Iterator[WordRange]:
    """Convert the character offsets in `spans`. `word_ends` has the end offset of each word."""
    return ((bisect_right(word_ends, start), bisect_left(word_ends, end) + 1) for start, end in spans)
