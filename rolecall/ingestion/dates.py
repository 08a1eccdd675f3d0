"""Converts dates in common notations to ISO 8601 strings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache

from dateutil import parser

_NUMERIC_DATE = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)\b")
_EXCEL_EPOCH = datetime(1899, 12, 30)
MAX_CACHED_DATES = 4096


def parse_iso_dates(values: Sequence[object]) -> list[str | None]:
    """Return the result of `parse_date_column` for `values` of any type."""
    return list(parse_date_column(["" if value is None else str(value).strip() for value in values]))


def parse_date_column(texts: Iterable[str]) -> Iterator[str | None]:
    """Yield each of `texts`, which is iterated twice, as an ISO date or None.

    The result is None for an incomplete date, and for 01/02/2024 unless another value determines the order.
    """
    day_first = _infer_day_first(texts)
    parse_cached = lru_cache(MAX_CACHED_DATES)(_parse_date)
    for text in texts:
        yield _format_datetime(parsed) if text and (parsed := parse_cached(text, day_first)) else None


def _infer_day_first(texts: Iterable[str]) -> bool | None:
    """Return whether the day precedes the month, or None if `texts` show neither order or both."""
    has_day_first = has_month_first = False
    for text in texts:
        if match := _NUMERIC_DATE.search(text[:20]):
            has_day_first |= int(match[1]) > 12
            has_month_first |= int(match[3]) > 12
    return has_day_first if has_day_first != has_month_first else None


def _format_datetime(value: datetime) -> str:
    return (value.date() if value.timetz() == time() else value).isoformat()


def _parse_date(text: str, day_first: bool | None) -> datetime | None:
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{5}(?:\.\d+)?", text):
            return _EXCEL_EPOCH + timedelta(seconds=round(float(text) * 86400))
        if re.fullmatch(r"\d{10}(?:\.\d+)?|\d{13}", text):
            return datetime.fromtimestamp(int(text[:10]), UTC)
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if match := _NUMERIC_DATE.search(text[:20]):
            first, second = int(match[1]), int(match[3])
            # Locales that separate with dots put the day first.
            if match[2] == "." or max(first, second) > 12 or first == second:
                day_first = match[2] == "." or first > 12
            if day_first is None:
                return None
        # A missing year, month or day is taken from `default`, so the two results differ.
        first_result, second_result = (
            parser.parse(
                text[:80], default=datetime.combine(default, time()), dayfirst=bool(match and day_first)
            )
            for default in (date(2000, 1, 1), date(2004, 3, 2))
        )
        return first_result if first_result == second_result else None
    return None
