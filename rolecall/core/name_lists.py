"""Coordinated lists of names, such as "Tom Vale, 34, Ben Roe and Ida Finch"."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from rolecall.core.abbreviations import NAME_PREFIXES, TITLES

# Commas alone also separate the parts of an address, so a shorter list needs a conjunction.
MIN_LENGTH_WITHOUT_CONJUNCTION = 5
MIN_LENGTH_WITH_CONJUNCTION = 3
# A weekday that starts no longer name, such as "Sunday Okoro", or a month before a number.
DATE_PATTERN = (
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b(?!\s++\p{Lu})"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\p{Ll}{0,6}\.?\s++\d)"
)

_NAME_LIST = regex.compile(
    r"""(?(DEFINE)
          (?<token>\L<abbreviations>\.|\p{Lu}\.|@\w++|(?:\p{Ll}{1,3}[-'’])?\p{Lu}[\p{L}\p{M}'’-]*+)
          (?<particle>(?:al|bin|bint|da|de|del|der|di|dos|du|el|ibn|la|van|von)\s++)
          (?<name>(?!(?&date))(?&token)(?:\s++(?&particle){0,2}(?&token)){0,5}+(?:,\s++[JS]r\b)?+)
          (?<title_run>(?:\L<titles>\.\s++){0,3}+)
          (?<age>,\s++(?:aged\s++)?\d{1,3}\b|\s++\([^()]{1,40}\))
          (?<suffix>(?:(?<=\b[JS]r)\.)?+(?&age)?))
        (?<![\w'’-])(?&title_run)(?<member>(?&name))
        (?:(?&suffix)(?<separator>[,;])\s++(?&title_run)(?<member>(?&name))){1,500}+
        (?:(?&suffix)(?<separator>[,;]?)\s++(?<conjunction>and|or|&)\s++(?&title_run)(?<member>(?&name)))?"""
    rf"(?(DEFINE)(?<date>{DATE_PATTERN}))",
    regex.VERBOSE,
    abbreviations=NAME_PREFIXES | TITLES,
    titles=TITLES,
)


def find_name_lists(text: str) -> Iterator[list[tuple[int, int]]]:
    """Yield, for each list of at least three names in `text`, the character offsets of its members."""
    for match in _NAME_LIST.finditer(text):
        members = match.spans("member")
        for start, end in pairwise([0, *_find_group_starts(match.captures("separator")), len(members)]):
            has_conjunction = match["conjunction"] and end == len(members)
            min_length = MIN_LENGTH_WITH_CONJUNCTION if has_conjunction else MIN_LENGTH_WITHOUT_CONJUNCTION
            if end - start >= min_length:
                yield members[start:end]


def _find_group_starts(separators: list[str]) -> list[int]:
    """Return the index of each member after a semicolon, if a comma follows the first semicolon.

    The names of such a list are not of one type: "Tom Vale, Dayton; Ben Roe, Xenia".
    """
    indices = [index for index, separator in enumerate(separators, 1) if separator == ";"]
    return indices if indices and "," in separators[indices[0] :] else []
