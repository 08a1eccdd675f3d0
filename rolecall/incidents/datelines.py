"""Finds an article's dateline, such as "NAIROBI, March 4 (Wire) -"."""

from typing import NamedTuple

import regex

# A headline and a byline may precede the dateline.
MAX_DATELINE_OFFSET = 400
# In upper-case text, a longer phrase before a dash is a clause, unless a date or an agency follows it.
MAX_UPPERCASE_WORD_COUNT = 4

_MONTH = r"(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})\.?"
_DATE = rf"(?:\d\d?\s{{1,4}}{_MONTH}|{_MONTH}\s{{1,4}}\d\d?)(?:,?\s{{1,4}}(?:\d{{4}}|\d\d))?"
_UPPERCASE_NAME = r"\p{Lu}[\p{Lu}.'’]{1,24}(?:[ /-]\p{Lu}[\p{Lu}.'’]{1,24}){0,5}"
_NAME = r"\p{Lu}[\p{L}.'’]{1,24}(?:[ /-](?:(?:de|del|la|al|el|es|of|and) )?\p{Lu}[\p{L}.'’]{1,24}){0,3}"
_DATELINE = regex.compile(
    rf"""(?P<place>
            (?:(?<=^[ \t]{{0,12}})(?P<line_start>{_NAME})|(?<!\S){_UPPERCASE_NAME})
            (?:,[ ](?!{_DATE}){_NAME}){{0,2}}
            (?:[ ]\({_NAME}\)(?=,))?
        )
        (?:,?\s{{1,4}}(?P<date>{_DATE}))?
        (?:,?\s{{1,4}}(?P<agency>\([^()]{{1,60}}\)))?
        (?:\s{{0,4}}(?:—|--)|\s{{1,4}}[–-](?=\s)|(?P<colon>:)(?=\s))""",
    regex.VERBOSE | regex.MULTILINE,
)


class Dateline(NamedTuple):
    """Character offsets, end exclusive. `place` includes a region or country: "MOSUL, IRAQ"."""

    place: tuple[int, int]
    date: tuple[int, int] | None
    # The offset after the dash or colon.
    end: int


def find_dateline(text: str) -> Dateline | None:
    """Return the dateline at the start of `text`, or None. Its place is not looked up in a gazetteer."""
    head = text[:MAX_DATELINE_OFFSET]
    for match in _DATELINE.finditer(head):
        # Without a date or an agency, only upper case distinguishes a dateline from running text.
        is_uppercase = match["place"].split(",")[0].isupper()
        starts_line = match["line_start"] or not head[: match.start()].rpartition("\n")[2].strip()
        is_valid_position = starts_line or not (match["colon"] or head.isupper())
        if head.isupper() and len(match["place"].split()) > MAX_UPPERCASE_WORD_COUNT:
            is_uppercase = False
        if match["date"] or match["agency"] or (is_uppercase and is_valid_position):
            return Dateline(match.span("place"), match.span("date") if match["date"] else None, match.end())
    return None
