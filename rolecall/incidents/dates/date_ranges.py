"""Ranges of calendar days."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple


class DateRange(NamedTuple):
    """The days from `first` to `last`, inclusive, on one of which an event took place."""

    first: date
    last: date

    @property
    def is_day(self) -> bool:
        return self.first == self.last

    def format_common_prefix(self) -> str | None:
        """Return the day, month or year that contains the range, or None if it spans two years."""
        first, last = self.first.isoformat(), self.last.isoformat()
        return next((first[:length] for length in (10, 7, 4) if first[:length] == last[:length]), None)


def build_day_range(day: date, first_offset: int = 0, last_offset: int | None = None) -> DateRange:
    """Return the range between two offsets in days from `day`. `last_offset` defaults to `first_offset`."""
    last_offset = first_offset if last_offset is None else last_offset
    return DateRange(day + timedelta(first_offset), day + timedelta(last_offset))


def build_month_range(year: int, month: int) -> DateRange:
    """A `month` outside 1 to 12 carries into `year`."""
    year, month_index = divmod(year * 12 + month - 1, 12)
    first = date(year, month_index + 1, 1)
    return DateRange(first, first.replace(day=monthrange(year, first.month)[1]))


def build_year_range(year: int) -> DateRange:
    return DateRange(date(year, 1, 1), date(year, 12, 31))
