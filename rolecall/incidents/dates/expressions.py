"""The grammar of English time expressions. It accepts any letter case."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

MONTH_PREFIXES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NUMBER_WORDS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty"),
)
# These kinds are relative to a date that the text has mentioned.
ANAPHORIC_KINDS = ("offset", "adjacent_period", "same_period")
# A smaller number is more often a time of day ("from 1710 to 1830") or a quantity.
MIN_BARE_YEAR = 1900

# In these patterns a space stands for any short run of white space, and `<name>` for a named group.
_FULL_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_MONTH = rf"(<month>{_FULL_MONTH}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b\.?)(?!(?<=\w)\w)"
_WEEKDAY = "|".join(WEEKDAYS)
# Excludes quantities, times of day, and "may" as a modal verb.
_NOT_A_DATE = (
    r"(?![.,:]\d|%| (?:be|have|not|also|well|people|persons|men|troops|soldiers|protesters|civilians|homes"
    r"|houses|cases|miles|km|kilomet|met(?:er|re)s|feet|percent|per|dollars|hours|hrs|gmt|local time)\b)"
)
_DAY = r"(<day>\d\d?)(?:st|nd|rd|th)?(?: ?(?:[-–]|and|to) ?(<last_day>\d\d?)(?:st|nd|rd|th)?)?\b"
_YEAR = rf"(<year>(?:1[6-9]|20)\d\d)\b{_NOT_A_DATE}"
_YEAR_SUFFIX = rf"(?:,? (?:of )?(?:{_YEAR}|(<year_shift>last|this|next) year\b))?"
_WEEKDAY_PREFIX = rf"(?:(?:{_WEEKDAY}),? \(?)?"
_DAY_PART = r"(?:morning|afternoon|evening|night)"
_UNIT = r"(<unit>minute|hour|day|night|week|fortnight|month|year|decade|centur(?:y|ie))(<plural>s)?"
_QUANTITY = (
    r"(?:(<hedge>about|around|nearly|almost|over|some|(?:more|less) than) )?"
    rf"(?:(<count>\d{{1,3}}|an?|(?:\w+ty-)?(?:{'|'.join(NUMBER_WORDS)})|\w+ty|(?:a )?few|several|many"
    r"|a couple of) |(?<!\d\s)(?<!half\s)(?<!hundred\s)(?<!thousand\s))"
)
_SEASON = r"(?:spring|summer|autumn|fall|winter)"
_PERIOD_PREPOSITION = r"(?:in|during|since|until|till|before|after|by|from|through|throughout|between)"
_PERIOD_PART = rf"(?:early |late |mid[- ]|(?:the )?(?:end|start|beginning|middle|half|{_SEASON})(?: of)? )"

# By kind. At each offset, the first kind that matches is used.
_PATTERNS = {
    "iso_date": r"(<year>\d{4})-(<month>\d\d)-(<day>\d\d)(?!\d)",
    "numeric_date": r"(<date>\d\d?[./]\d\d?[./]\d{4})\b",
    "day_month": rf"{_WEEKDAY_PREFIX}{_DAY} (?:of )?{_MONTH}"
    r"(?: (<short_year>\d\d)(?=[.,;)]?\s*$|[.,;)]\s))?"
    rf"{_YEAR_SUFFIX}(?<!may(?=\s(?:be|have|not)\b))",
    "month_day": rf"{_WEEKDAY_PREFIX}{_MONTH} (?:the )?{_DAY}{_NOT_A_DATE}{_YEAR_SUFFIX}",
    "month_year": rf"{_PERIOD_PART}?{_MONTH}"
    rf"(?=,? (?:of )?(?:\d{{4}}|(?:last|this|next) year)\b){_YEAR_SUFFIX}",
    "month": rf"(?:(<shift>last|this past|this|next) |{_PERIOD_PART}|(?={_FULL_MONTH})(<bare>))"
    rf"{_MONTH}(?!,? (?:of )?(?:\d{{4}}|(?:last|this|next) year)\b| \d\d?(?:st|nd|rd|th)?\b){_NOT_A_DATE}",
    "year": rf"(?:{_PERIOD_PART}|(<bare>)){_YEAR}(?![-–/]\d)",
    "weekday": rf"(?:early |late )?(?:(<shift>last|this past|this|next) )?(<weekday>{_WEEKDAY})\b"
    rf"(?! of (?:{_FULL_MONTH}))(?: {_DAY_PART}\b)?"
    r"(?: (?:of )?(<week_shift>last|next) week\b)?",
    "deictic_day": r"(?:early |late )?(<word>(?:the )?day (?:before yesterday|after tomorrow)|yesterday"
    rf"|today|tonight|tomorrow|last (?:night|evening)|this {_DAY_PART}"
    rf"|overnight(?! (?:on |into )?(?:{_WEEKDAY})))\b",
    "ago": rf"{_QUANTITY}{_UNIT} ago\b",
    "offset": rf"{_QUANTITY}{_UNIT} (<direction>later|earlier|(?:before|after(?:wards?)?)(?=[.,]))\b",
    "adjacent_period": rf"the (<direction>next|following|previous) (<unit>day|{_DAY_PART}|week|month|year)\b",
    "same_period": rf"(?:(?:that|the) same|that|(<part>earlier|later) in the) "
    rf"(<unit>day|{_DAY_PART}|week|month|year)\b",
    "recent_period": rf"(?:recent|(?:the|these) (?:past|last)) {_QUANTITY}{_UNIT}\b(?! of\b)",
    "deictic_period": rf"(?:(?:earlier|later) )?(?:(<shift>last|this past|this|next) |(?:over|at|during) the "
    rf"(?=weekend))(<unit>weekend|week|month|year|{_SEASON})\b(?! of\b)",
    # These mark an event as background, and resolve to no date.
    "era": r"(?:(?:1[6-9]|20)\d0'?s|\d\d(?:st|th) century|world war|cold war|in the past(?=[.,])|long ago"
    r"|at the time|(?:every|each) (?:day|week|month|year|\w{3,6}day)|for (?:years|decades))\b",
}


def _compile_pattern(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace("[- ]", r"[-\s]").replace(" ?", r"\s?").replace(" ", r"\s{1,4}")
    return re.compile(pattern.replace("(<", "(?P<"), re.IGNORECASE | re.ASCII)


_GRAMMAR = {kind: _compile_pattern(pattern) for kind, pattern in _PATTERNS.items()}
# Every expression has one of these words within `_MAX_PREFIX_LENGTH` characters of its start.
_KEYWORD = _compile_pattern(
    rf"\b(?:\d{{4}}|{_MONTH}|\w{{0,6}}(?:day|night)s?\b|tomorrow|minute|hour|week|month|year|decade|centur"
    rf"|{_DAY_PART}|{_SEASON}|war\b|past\b|ago\b|time\b)"
)
_MAX_PREFIX_LENGTH = 40
_WORD_START = re.compile(r"(?<![\w$£€#/])(?<!\d[.,:])\w")
_PREPOSITION = _compile_pattern(rf"\b({_PERIOD_PREPOSITION}|on|of|to|the|an?|his|her|its|their|['’]s) $")
_BOUNDS = frozenset(("since", "until", "till", "before", "after", "by", "through", "between"))
_RANGE_CONNECTIVE = _compile_pattern(r" (?:to|and|until|till|through) ")
# These make a date part of a name: "Good Friday", "USA Today", "the Sunday Times", "19 April Movement".
_NAME = re.compile(r"(?:(?i:\b(?:good|bloody|black)\s\w+day)|(?:USA|India|Russia) Today|Mail on Sunday)$")
_NAME_SUFFIX = _compile_pattern(
    r" (times|telegraph|herald|mirror|school|movement|front|brigades?|avenue|street|square|bridge"
    r"|memorial|museum|commission)\b"
)
_POSSESSIVE = re.compile(r"['’]s\b", re.IGNORECASE)
_NEXT_WORD = _compile_pattern(r" ([a-z]+)")
_NON_BREAKING_SPACES = str.maketrans("\u00a0\u202f\u2009", "   ")


class TimeExpression(NamedTuple):
    start: int
    end: int
    # A key of `_PATTERNS`.
    kind: str
    # The named groups that matched, in lower case.
    fields: Mapping[str, str]
    # A preceding word such as "since" or "until", which makes the date a bound of the event's time.
    bound: str | None = None
    # In "from Monday to Wednesday", the second date. `end` includes it.
    range_end: TimeExpression | None = None

    @property
    def is_anaphoric(self) -> bool:
        return self.kind in ANAPHORIC_KINDS


def find_time_expressions(text: str, start: int = 0, end: int | None = None) -> Iterator[TimeExpression]:
    """Yield the expressions in `text[start:end]` in order, with offsets into `text`."""
    passage = text[start:end].translate(_NON_BREAKING_SPACES)
    cursor = 0
    for keyword in _KEYWORD.finditer(passage):
        search_start = max(cursor, keyword.start() - _MAX_PREFIX_LENGTH)
        for word in _WORD_START.finditer(passage, search_start, keyword.start() + 1):
            if word.start() >= cursor and (expression := _match_expression(passage, word.start())):
                cursor = expression.end
                yield expression._replace(start=start + expression.start, end=start + expression.end)
        cursor = max(cursor, keyword.start() + 1)


def _match_expression(text: str, offset: int, is_range_end: bool = False) -> TimeExpression | None:
    for kind, pattern in _GRAMMAR.items():
        if match := pattern.match(text, offset):
            preposition_match = _PREPOSITION.search(text, max(0, offset - 16), offset)
            preposition = preposition_match[1].lower() if preposition_match else None
            fields = {
                name: " ".join(value.lower().split())
                for name, value in match.groupdict().items()
                if value is not None
            }
            if _is_name(match) or not (is_range_end or _is_date(match, fields, preposition)):
                continue
            # In "after Monday's attack", the preposition belongs to the noun.
            is_bound = preposition in _BOUNDS and not _POSSESSIVE.match(text, match.end())
            expression = TimeExpression(offset, match.end(), kind, fields, preposition if is_bound else None)
            return _extend_to_range(text, expression) if preposition in ("from", "between") else expression
    return None


def _extend_to_range(text: str, first: TimeExpression) -> TimeExpression:
    connective = _RANGE_CONNECTIVE.match(text, first.end)
    if connective and (last := _match_expression(text, connective.end(), is_range_end=True)):
        return first._replace(end=last.end, bound=None, range_end=last._replace(bound=None))
    return first


def _is_name(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    suffix = _NAME_SUFFIX.match(text, end)
    return bool(_NAME.search(text, max(0, start - 8), end) or (suffix and suffix[1][0].isupper()))


def _is_date(match: re.Match[str], fields: Mapping[str, str], preposition: str | None) -> bool:
    if "bare" in fields:
        return _is_bare_date(match, preposition)
    # "This may cause" and "the last march" have no month.
    if "shift" in fields and fields.get("month") in ("march", "may") and not match["month"].istitle():
        return fields["shift"] == "last" and preposition != "the"
    return True


def _is_bare_date(match: re.Match[str], preposition: str | None) -> bool:
    """Return whether a lone month or year is a date, rather than a name, a verb or a quantity."""
    if preposition is None:
        return False
    if match[0].isdigit() and preposition not in ("in", "during") and int(match[0]) < MIN_BARE_YEAR:
        return False
    if re.fullmatch(_PERIOD_PREPOSITION, preposition):
        return True
    next_word = _NEXT_WORD.match(match.string, match.end())
    if match[0].isdigit():
        # "to 2000" and "of 2000 refugees" are quantities.
        return preposition != "to" and not (preposition == "of" and next_word and next_word[1][-1] in "sS")
    if match[0].lower() not in ("march", "may", "august"):
        return True
    is_modifier = next_word and next_word[1].islower() and len(next_word[1]) > 3
    return match[0].istitle() and (preposition in ("of", "to") or bool(is_modifier))
