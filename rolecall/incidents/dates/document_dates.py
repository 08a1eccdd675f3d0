"""The day on which a document was written, and the dates in its captions."""

import re
from datetime import date
from typing import NamedTuple

from rolecall.core.documents import Document
from rolecall.incidents.datelines import find_dateline
from rolecall.incidents.dates.date_ranges import DateRange
from rolecall.incidents.dates.expressions import find_time_expressions
from rolecall.incidents.dates.resolution import TimeContext, resolve_expression
from rolecall.ingestion.dates import parse_iso_dates

ARCHIVE_PREFIX = re.compile(r"FILE(?: PHOTO)?\s?[-–—:]")


class EventDate(NamedTuple):
    days: DateRange
    # The words from which `days` was read.
    text: str


def find_document_date(document: Document) -> date | None:
    """Return the dateline's day, or else `document.date`: a wire story may be republished days later."""
    (iso_date,) = parse_iso_dates([document.date])
    publication_date = date.fromisoformat(iso_date[:10]) if iso_date else None
    dateline = find_dateline(document.text)
    if dateline and dateline.date:
        for expression in find_time_expressions(document.text, *dateline.date):
            if days := resolve_expression(expression, TimeContext(publication_date)):
                return days.first
    return publication_date


def find_caption_date(caption: str, document_date: date | None) -> EventDate | None:
    """Return the last calendar day in `caption`, which by convention is the photo's, or its first date."""
    expressions = [expression for expression in find_time_expressions(caption) if not expression.bound]
    calendar_days = [expression for expression in expressions if "day" in expression.fields]
    # The nearest weekday or month is not that of an archive photo.
    is_archive_photo = ARCHIVE_PREFIX.match(caption.lstrip())
    for expression in calendar_days[-1:] or expressions[:1]:
        if days := resolve_expression(expression, TimeContext(None if is_archive_photo else document_date)):
            return EventDate(days, caption[expression.start : expression.end])
    return None
