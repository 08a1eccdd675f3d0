"""Resolves a time expression to a range of days."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from text_to_num import text2num

from rolecall.incidents.dates.date_ranges import (
    DateRange,
    build_day_range,
    build_month_range,
    build_year_range,
)
from rolecall.incidents.dates.expressions import ANAPHORIC_KINDS, MONTH_PREFIXES, WEEKDAYS, TimeExpression
from rolecall.ingestion.dates import parse_iso_dates

type Fields = Mapping[str, str]

# A two-digit year from this value up is in the 20th century, as in POSIX `strptime`.
CENTURY_PIVOT = 69
# A past date may follow the document's by this many days, because of time zones and late updates.
MAX_DAYS_AFTER_PUBLICATION = 2

_SHIFTS = {"last": -1, "this past": -1, "this": 0, "next": 1}
_DAY_OFFSETS = {
    "day before yesterday": -2,
    **dict.fromkeys(("yesterday", "last night", "last evening"), -1),
    "tomorrow": 1,
    "day after tomorrow": 2,
}
_UNIT_DAYS = {"week": 7, "fortnight": 14, "month": 30, "year": 365}
# The smallest and largest value of "a few", "several" and a bare plural.
_VAGUE_COUNTS = (2, 5)
_SUBDAY_UNITS = ("minute", "hour")


class TimeContext(NamedTuple):
    # The day on which the text was written.
    document_date: date | None
    # The last date mentioned, to which "the next day" refers.
    anchor: DateRange | None = None
    is_future: bool = False


def resolve_expression(expression: TimeExpression, context: TimeContext) -> DateRange | None:
    """Return None if the date does not exist, is only a bound, or needs a value that `context` lacks."""
    kind, fields, today = expression.kind, expression.fields, context.document_date
    # `date` raises these for "February 30" and for years outside 1 to 9999, and `text2num` for "many".
    with suppress(ValueError, OverflowError):
        if kind in _RESOLVERS:
            days = _RESOLVERS[kind](fields, context)
        else:
            days = _DEICTIC_RESOLVERS[kind](fields, today, context.is_future) if today else None
        if days and expression.range_end:
            last_days = resolve_expression(expression.range_end, context)
            return DateRange(days.first, last_days.last) if last_days and days <= last_days else None
        if days and expression.bound == "since" and today and days.first <= today:
            return DateRange(days.first, today)
        return None if expression.bound else days
    return None


def _resolve_calendar_date(fields: Fields, context: TimeContext) -> DateRange | None:
    month_text, today = fields["month"], context.document_date
    month = int(month_text) if month_text.isdigit() else MONTH_PREFIXES.index(month_text[:3]) + 1
    if "year" in fields:
        year = int(fields["year"])
    elif "short_year" in fields:
        year = int(fields["short_year"])
        year += 1900 if year >= CENTURY_PIVOT else 2000
    elif today is None:
        return None
    elif "year_shift" in fields:
        year = today.year + _SHIFTS[fields["year_shift"]]
    else:
        year = _infer_year(month, fields, today, context.is_future)
    if "day" not in fields:
        return build_month_range(year, month)
    first, last = (
        date(year, month, int(day)) for day in (fields["day"], fields.get("last_day", fields["day"]))
    )
    return DateRange(first, last) if first <= last else None


def _infer_year(month: int, fields: Fields, today: date, is_future: bool) -> int:
    """Return the year of the nearest such date in the direction that `shift` or the tense gives."""
    if "shift" in fields:
        shift = _SHIFTS[fields["shift"]]
        return today.year + (shift if (month - today.month) * shift <= 0 else 0)
    if is_future:
        return today.year + ((month, int(fields.get("day", 31))) < (today.month, today.day))
    latest = build_day_range(today, MAX_DAYS_AFTER_PUBLICATION if "day" in fields else 0).last
    return latest.year - ((month, int(fields.get("day", 1))) > (latest.month, latest.day))


def _resolve_numeric_date(fields: Fields, _context: TimeContext) -> DateRange | None:
    (iso_date,) = parse_iso_dates([fields["date"]])
    return build_day_range(date.fromisoformat(iso_date)) if iso_date else None


def _resolve_weekday(fields: Fields, today: date, is_future: bool) -> DateRange:
    offset = WEEKDAYS.index(fields["weekday"]) - today.weekday()
    if "week_shift" in fields:
        return build_day_range(today, offset + 7 * _SHIFTS[fields["week_shift"]])
    shift = _SHIFTS.get(fields.get("shift", "this"), 0)
    direction = shift or (1 if is_future else -1)
    return build_day_range(today, direction * (direction * offset % 7 or 7 * abs(shift)))


def _resolve_deictic_day(fields: Fields, today: date, _is_future: bool) -> DateRange:
    word = fields["word"].removeprefix("the ")
    return (
        build_day_range(today, -1, 0)
        if word == "overnight"
        else build_day_range(today, _DAY_OFFSETS.get(word, 0))
    )


def _resolve_deictic_period(fields: Fields, today: date, is_future: bool) -> DateRange:
    unit, shift, weekday = fields["unit"], _SHIFTS[fields.get("shift", "this")], today.weekday()
    if unit == "weekend":
        is_past = shift < 0 or (shift == 0 and not is_future and weekday < 5)
        days = build_day_range(today, 5 - weekday - 7 * is_past, 6 - weekday - 7 * is_past)
    elif unit == "week":
        # Whether a Sunday belongs to the week before or after it depends on the country.
        days = build_day_range(today, 7 * shift - weekday, 7 * shift - weekday + (5 if shift else 6))
    elif unit == "month":
        return build_month_range(today.year, today.month + shift)
    elif unit == "year" or shift == 0:
        return build_year_range(today.year + shift)
    else:
        # The months of a season depend on the hemisphere. The range spans two years if the year is unclear.
        return build_day_range(today, *sorted((60 * shift, 330 * shift)))
    if days.first <= today <= days.last:
        return days._replace(first=today) if is_future else days._replace(last=today)
    return days


def _parse_count_range(fields: Fields) -> tuple[int, int]:
    count_text = fields.get("count", "several")
    if count_text.endswith(("few", "several", "couple of")):
        return _VAGUE_COUNTS
    if count_text in ("a", "an"):
        return 1, 1
    count = int(count_text) if count_text.isdigit() else int(text2num(count_text, "en"))
    return count, count


def _shift_date(fields: Fields, day: date, direction: int) -> DateRange | None:
    """Return `day` moved by the quantity in `fields`, with the precision of its unit."""
    unit, (low, high) = fields["unit"], _parse_count_range(fields)
    if unit in _SUBDAY_UNITS:
        day_count = high // 24 if unit == "hour" else 0
        return build_day_range(day, direction * day_count)
    first, last = sorted((direction * low, direction * high))
    if unit in ("day", "night"):
        margin = "hedge" in fields
        return build_day_range(day, first - margin, last + margin)
    if unit in ("week", "fortnight"):
        return build_day_range(day, first * _UNIT_DAYS[unit] - 1, last * _UNIT_DAYS[unit] + 1)
    if unit == "month":
        first_month, last_month = (build_month_range(day.year, day.month + count) for count in (first, last))
        return DateRange(first_month.first, last_month.last)
    # "Nearly 80 years ago" is a rounded number.
    is_exact_year = unit == "year" and low == high and not ("hedge" in fields and high >= 10)
    return build_year_range(day.year + first) if is_exact_year else None


def _resolve_recent_period(fields: Fields, today: date, _is_future: bool) -> DateRange | None:
    unit = fields["unit"]
    if unit.startswith(("decade", "centur")):
        return None
    count = _parse_count_range(fields)[1] if "count" in fields or "plural" in fields else 1
    day_count = count // 24 if unit in _SUBDAY_UNITS else count * _UNIT_DAYS.get(unit, 1)
    return build_day_range(today, -day_count, 0)


def _resolve_anaphor(fields: Fields, context: TimeContext) -> DateRange | None:
    """Resolve "two days later", "the next day" or "that month" against `context.anchor`."""
    anchor, unit = context.anchor, fields["unit"]
    if not (anchor and anchor.is_day) and "part" in fields and context.document_date:
        anchor = build_day_range(context.document_date)
    if anchor is None:
        return None
    direction_word = fields.get("direction")
    direction = (
        0 if direction_word is None else -1 if direction_word in ("earlier", "before", "previous") else 1
    )
    if "plural" not in fields:
        unit = "day" if unit in ("morning", "afternoon", "evening") else unit
        fields = {"count": "1", **fields, "unit": unit}
    first, last = (_shift_date(fields, day, direction) for day in anchor)
    return DateRange(first.first, last.last) if first and last else None


_RESOLVERS: dict[str, Callable[[Fields, TimeContext], DateRange | None]] = {
    **dict.fromkeys(("iso_date", "day_month", "month_day", "month_year", "month"), _resolve_calendar_date),
    **dict.fromkeys(ANAPHORIC_KINDS, _resolve_anaphor),
    "numeric_date": _resolve_numeric_date,
    "year": lambda fields, _context: build_year_range(int(fields["year"])),
    "era": lambda _fields, _context: None,
}
# These kinds need the document's date.
_DEICTIC_RESOLVERS: dict[str, Callable[[Fields, date, bool], DateRange | None]] = {
    "weekday": _resolve_weekday,
    "deictic_day": _resolve_deictic_day,
    "deictic_period": _resolve_deictic_period,
    "recent_period": _resolve_recent_period,
    "ago": lambda fields, today, _is_future: _shift_date(fields, today, -1),
}
