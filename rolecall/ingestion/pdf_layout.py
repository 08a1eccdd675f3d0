"""Reconstruction of paragraphs from the text lines of a PDF."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import median
from typing import NamedTuple

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d{1,4}(?: ?(?:of|/) ?\d{1,4})?[-– ]*", re.IGNORECASE)
_CAPTION = re.compile(r"(?:Figure|Fig\.|Photo|Image|Picture) ?\d*[:.]")
_HYPHEN_AT_END = re.compile(r"\S[-\u2010\u00ad]")
_DASH_AT_END = re.compile(r"\S[-\u2010\u00ad\u2013\u2014]")
_COMPOUND_HEAD = re.compile(r"\W*(?:all|half|non|self|well)|.+-.+")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# The fraction of the page height, at the top and the bottom, that may contain running headers.
MARGIN_FRACTION = 0.15
# Browsers print the title and URL within this fraction of the page edge, where there is no body text.
EDGE_FRACTION = 0.035


class Area(NamedTuple):
    """A bounding box in points, relative to the page's lower left corner."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def size(self) -> float:
        return (self.right - self.left) * self.height

    def rotate_area(self, quarter_turns: int) -> Area:
        return (
            Area(-self.top, self.left, -self.bottom, self.right).rotate_area(quarter_turns - 1)
            if quarter_turns
            else self
        )

    def shares_column(self, other: Area) -> bool:
        return self.left < other.right and other.left < self.right


class Line(NamedTuple):
    text: str
    page: int
    area: Area
    page_height: float


class Layout:
    def __init__(self, pages: list[list[Line]]) -> None:
        running_lines = _find_running_lines(pages)
        self.lines = [line for page in pages for line in page if line not in running_lines]
        characters_by_height: Counter[float] = Counter()
        spacings_by_height = defaultdict(list)
        for line in self.lines:
            characters_by_height[round(line.area.height, 1)] += len(line.text)
        for previous_line, next_line in pairwise(self.lines):
            if (
                previous_line.page == next_line.page
                and (spacing := previous_line.area.bottom - next_line.area.bottom)
                > previous_line.area.height / 2
            ):
                spacings_by_height[round(previous_line.area.height)].append(spacing)
        self.body_height = max(characters_by_height, key=characters_by_height.__getitem__, default=0)
        # Use the lower half of the spacings: with short paragraphs, most are gaps between paragraphs.
        self.line_spacing = {
            height: median(sorted(spacings)[: len(spacings) // 2 + 1])
            for height, spacings in spacings_by_height.items()
        }
        self.vocabulary = {word for line in self.lines for word in _WORD.findall(line.text.lower())[1:-1]}
        hyphenated_words = list(
            filter(
                None,
                (
                    _split_hyphenated_word(previous_line.text, next_line.text)
                    for previous_line, next_line in pairwise(self.lines)
                ),
            )
        )
        # Browsers wrap only at existing hyphens, so in their PDFs no split word recurs without its hyphen.
        self.uses_hyphenation = len(hyphenated_words) < 8 or any(
            prefix + suffix in self.vocabulary for prefix, suffix in hyphenated_words
        )
        self.paragraphs: list[list[Line]] = []
        self.paragraphs_by_page = defaultdict(list)
        for index, line in enumerate(self.lines):
            if index and self._is_continuation(index):
                self.paragraphs[-1].append(line)
            else:
                self.paragraphs.append([line])
                self.paragraphs_by_page[line.page].append(self.paragraphs[-1])

    def build_text(self) -> str:
        return "\n\n".join(self._join_lines(lines) for lines in self.paragraphs if lines)

    def find_headline(self) -> str | None:
        """Return the first page's paragraph with the largest font, if that is larger than the body font."""
        largest = max(
            filter(None, self.paragraphs_by_page[0]), key=lambda lines: lines[0].area.height, default=None
        )
        return (
            self._join_lines(largest)
            if largest and largest[0].area.height > 1.15 * self.body_height
            else None
        )

    def extract_caption(self, page: int, photo: Area) -> str | None:
        """Remove and return the paragraph directly below `photo`, if it is in a small font or labelled."""
        for lines in filter(None, self.paragraphs_by_page[page]):
            area = lines[0].area
            is_below = area.shares_column(photo) and -area.height < photo.bottom - area.top < 2 * area.height
            if is_below and (area.height < 0.95 * self.body_height or _CAPTION.match(lines[0].text)):
                caption = self._join_lines(lines)
                lines.clear()
                return caption
        return None

    def _is_continuation(self, index: int) -> bool:
        previous_line, next_line = self.lines[index - 1 : index + 1]
        height = previous_line.area.height
        if abs(height - next_line.area.height) > 0.12 * height:
            return False
        if next_line.text[0].islower():
            return True
        spacing = previous_line.area.bottom - next_line.area.bottom
        if previous_line.page == next_line.page and spacing > min(
            1.25 * self.line_spacing.get(round(height), 0), 2.5 * height
        ):
            return False
        if previous_line.text.isupper() and not next_line.text.isupper():
            return False
        # The previous line was wrapped if the first word of the next line would not have fitted on it.
        nearby_areas = (line.area for line in self.lines[max(0, index - 8) : index + 8])
        right_edge = max(
            (area.right for area in nearby_areas if abs(area.left - previous_line.area.left) < 4 * height),
            default=0,
        )
        character_width = (next_line.area.right - next_line.area.left) / len(next_line.text)
        word_width = 1.3 * character_width * (len(next_line.text.partition(" ")[0]) + 2)
        return (
            previous_line.area.right + word_width > right_edge
            and right_edge - previous_line.area.left > 8 * height
        )

    def _join_lines(self, lines: list[Line]) -> str:
        fragments = [
            self._get_line_ending(previous_line.text, next_line.text)
            for previous_line, next_line in pairwise(lines)
        ]
        return "".join([*fragments, lines[-1].text]).translate(_LIGATURES)

    def _get_line_ending(self, line: str, next_text: str) -> str:
        """Return `line` with the ending that joins it to `next_text`.

        The document's vocabulary determines whether a trailing hyphen is part of a compound word.
        """
        if not (halves := _split_hyphenated_word(line, next_text)):
            return line if _DASH_AT_END.search(line[-2:]) else line + " "
        prefix, suffix = halves
        are_words = {prefix, suffix} <= self.vocabulary and min(len(prefix), len(suffix)) > 3
        is_compound = are_words or f"{prefix}-{suffix}" in self.vocabulary or _COMPOUND_HEAD.fullmatch(prefix)
        return (
            line[:-1]
            if prefix + suffix in self.vocabulary or (self.uses_hyphenation and not is_compound)
            else line
        )


def _split_hyphenated_word(line: str, next_text: str) -> tuple[str, str] | None:
    """Return the prefix and suffix of a word that may be hyphenated across the two lines, or None."""
    if not (_HYPHEN_AT_END.search(line[-2:]) and line[-2].isalpha() and (tail := _WORD.match(next_text))):
        return None
    is_name = next_text[0].isupper() and not line.isupper()
    return None if is_name else (line[:-1].rpartition(" ")[2].lower(), tail[0].lower())


def _find_running_lines(pages: list[list[Line]]) -> set[Line]:
    """Return page numbers, and margin lines that recur at one height and are separate from the body."""
    lines_by_signature = defaultdict(list)
    running_lines = set()
    for lines in filter(None, pages):
        lines_from_bottom = sorted(lines, key=lambda line: line.area.bottom)
        for lines_from_edge in (lines_from_bottom, lines_from_bottom[::-1]):
            if len(pages) > 1 and _PAGE_NUMBER.fullmatch(lines_from_edge[0].text):
                running_lines.add(lines_from_edge[0])
            for line in _find_margin_lines(lines_from_edge):
                inset = min(line.area.bottom, line.page_height - line.area.top) / line.page_height
                if 0 < inset < EDGE_FRACTION and line.area.height < 0.9 * median(
                    page_line.area.height for page_line in lines
                ):
                    running_lines.add(line)
                elif inset < MARGIN_FRACTION:
                    lines_by_signature[re.sub(r"\d+", "", line.text), round(line.area.bottom)].append(line)
    return running_lines.union(
        *(
            pair
            for lines in lines_by_signature.values()
            for pair in pairwise(lines)
            if _is_running_line(*pair)
        )
    )


def _is_running_line(line: Line, later_line: Line) -> bool:
    """Return whether each number in the two lines is constant or increases with the page number."""
    number_pairs = zip(
        *(re.findall(r"\d{1,9}", compared_line.text) for compared_line in (line, later_line)), strict=False
    )
    page_difference = later_line.page - line.page
    return page_difference > 0 and all(
        int(second) - int(first) in (0, page_difference) for first, second in number_pairs
    )


def _find_margin_lines(lines_from_edge: list[Line]) -> list[Line]:
    """Return up to four lines at the page edge that a vertical gap separates from the others."""
    for count, (outer, inner) in enumerate(pairwise(lines_from_edge[:5]), 1):
        if abs(outer.area.bottom - inner.area.bottom) > 1.7 * outer.area.height:
            return lines_from_edge[:count]
    return []
