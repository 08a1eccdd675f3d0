"""Splitting a text into sentences, and a long sentence into windows, with their offsets."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import regex
import sentencex

from rolecall.core.abbreviations import NAME_PREFIX_PATTERN, TITLES
from rolecall.core.name_lists import find_name_lists
from rolecall.core.words import find_words

WINDOW_WORDS = 192
# A sentence that exceeds `WINDOW_WORDS` only by its lists of names is one window, up to this length.
MAX_LIST_SENTENCE_WORDS = 1000
# The context words on each side of a window, so that a trigger at its boundary keeps its arguments.
MARGIN_WORDS = 32
# Editors and mail programs wrap between these widths; longer lines are paragraphs.
WRAP_WIDTHS = range(30, 133)
# In text wrapped in a proportional font, the character count of full lines varies by this factor.
WRAP_WIDTH_TOLERANCE = 1.15

_LINE = regex.compile(r"([^\r\n\f\u2028\u2029]*)(?:\r\n|[\r\n\f\u2028\u2029]|\Z)")
# No boundary follows initials ("5 p.m. Tuesday"): merging two sentences loses fewer arguments than splitting
# one.
_ENDS_IN_INITIALS = regex.compile(r"(?:\p{L}\.){2}\s*$")
_ENDS_IN_ABBREVIATION = regex.compile(rf"(?:\b\L<titles>|{NAME_PREFIX_PATTERN})\.\s*$", titles=TITLES)
_ENDS_MID_PHRASE = regex.compile(r"(?:,|\b(?:the|an?|and|at|by|for|from|in|of|on|to|with))$")
# Matches a lowercase first letter, except in names such as "iPhone" or "al-Shabaab".
_LOWERCASE_START = regex.compile(r"\s*\p{Ll}(?!\p{Lu}|l-\p{Lu})")
# These words are capitalized only at a sentence start or before a name. "A" is excluded because of phrases
# such as "hepatitis A cases".
_SENTENCE_START = regex.compile(
    r"\s*(?:The|An|About|After|At|In|On|More|Some|Several|Hundreds|Thousands) \p{Ll}"
)


class Window(NamedTuple):
    """A text range that is encoded as a unit.

    Its triggers are those that start between `partition_start` and the next window's `partition_start`.
    """

    start: int
    end: int
    partition_start: int


class SentenceOffsets(Protocol):
    @property
    def partition_start(self) -> int: ...


def find_sentence_index(sentences: Sequence[SentenceOffsets], offset: int) -> int:
    """Return the index of the last of `sentences` whose `partition_start` is at most `offset`, or 0."""
    return max(0, bisect_right(sentences, offset, key=lambda sentence: sentence.partition_start) - 1)


def split_sentences(text: str) -> list[Window]:
    windows: list[Window] = []
    for start, end in _split_paragraphs(text):
        paragraph = regex.sub(r"\s", " ", text[start:end])
        starts = [boundary["start_index"] for boundary in sentencex.get_sentence_boundaries("en", paragraph)]
        split_offsets = [offset for offset in starts[1:] if _is_sentence_boundary(paragraph, offset)]
        for sentence_start, sentence_end in pairwise([0, *split_offsets, len(paragraph)]):
            windows += _split_windows(paragraph[sentence_start:sentence_end], start + sentence_start)
    return windows


def _is_sentence_boundary(paragraph: str, offset: int) -> bool:
    context_start = max(0, offset - 80)
    is_inside_word = any(
        word_start < offset - context_start < word_end
        for word_start, word_end in find_words(paragraph[context_start : offset + 80])
    )
    preceding_text = paragraph[context_start:offset]
    return not (
        is_inside_word
        or _ENDS_IN_INITIALS.search(preceding_text)
        or _ENDS_IN_ABBREVIATION.search(preceding_text)
    )


def _split_paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each paragraph. Every line break ends one, except a hard wrap."""
    lines = [(match.start(), match[1].rstrip()) for match in _LINE.finditer(text)]
    width = _detect_wrap_width([line for _, line in lines])
    start = 0
    for (offset, line), (next_offset, next_line) in pairwise([*lines, (len(text), "")]):
        is_headline = (line.isupper() and not next_line.isupper()) or (
            offset == 0 and _is_followed_by_sentence(line, next_line)
        )
        is_wrapped = _is_line_full(line, next_line, width) and not is_headline
        if not (is_wrapped or (line and _LOWERCASE_START.match(next_line))):
            if start < offset + len(line):
                yield start, offset + len(line)
            start = next_offset


def _is_followed_by_sentence(line: str, next_line: str) -> bool:
    return (
        line[-1:].isalnum() and not _ENDS_MID_PHRASE.search(line) and bool(_SENTENCE_START.match(next_line))
    )


def _detect_wrap_width(lines: list[str]) -> int:
    """Return the smallest width at which `lines` are hard-wrapped, or 0 if they are not wrapped."""
    continued_lengths = [
        _get_length_with_next_word(line, next_line)
        for line, next_line in pairwise(lines)
        if line and next_line and (_LOWERCASE_START.match(next_line) or _ENDS_MID_PHRASE.search(line))
    ]
    # Ignore lines without spaces, such as URLs, and outliers in length: neither was wrapped.
    lengths = sorted(len(line) for line in lines if " " in line) or [0]
    typical_length = lengths[-1 - min(len(lengths) // 4, len(continued_lengths))]
    width = max(length for length in lengths if length <= typical_length * WRAP_WIDTH_TOLERANCE)
    width_bounds = [length - 1 for length in continued_lengths if length * WRAP_WIDTH_TOLERANCE > width]
    return min(width, *width_bounds) if width_bounds and width in WRAP_WIDTHS else 0


def _get_length_with_next_word(line: str, next_line: str) -> int:
    return len(line) + 1 + len(next_line.split(maxsplit=1)[0])


def _is_line_full(line: str, next_line: str, width: int) -> bool:
    """Return whether appending the first word of `next_line` to `line` would exceed `width`."""
    was_wrapped = (
        line and next_line and width and (" " not in line or len(line) <= width * WRAP_WIDTH_TOLERANCE**2)
    )
    return bool(was_wrapped) and _get_length_with_next_word(line, next_line) > width


def _split_windows(sentence: str, offset: int) -> Iterator[Window]:
    words = find_words(sentence)
    fits_one_window = _fits_one_window(sentence, len(words))
    step = MAX_LIST_SENTENCE_WORDS if fits_one_window else WINDOW_WORDS - 2 * MARGIN_WORDS
    for step_start in range(0, len(words), step):
        first_index = max(0, step_start - MARGIN_WORDS)
        last_index = min(len(words), step_start + step + MARGIN_WORDS) - 1
        yield Window(
            offset + words[first_index][0], offset + words[last_index][1], offset + words[step_start][0]
        )


def _fits_one_window(sentence: str, word_count: int) -> bool:
    """Return whether `sentence` has at most `WINDOW_WORDS` words, counting each list of names as none."""
    if not WINDOW_WORDS < word_count <= MAX_LIST_SENTENCE_WORDS:
        return word_count <= WINDOW_WORDS
    lists = (sentence[members[0][0] : members[-1][1]] for members in find_name_lists(sentence))
    return word_count - sum(len(find_words(name_list)) for name_list in lists) <= WINDOW_WORDS
