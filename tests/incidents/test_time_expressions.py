"""The grammar of time expressions, their resolution, datelines and captions."""

from datetime import date

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from rolecall.core.documents import Document
from rolecall.incidents.datelines import find_dateline
from rolecall.incidents.dates.date_ranges import build_day_range
from rolecall.incidents.dates.document_dates import find_caption_date, find_document_date
from rolecall.incidents.dates.expressions import find_time_expressions
from rolecall.incidents.dates.resolution import TimeContext, resolve_expression

THURSDAY = date(2024, 3, 14)
EXPECTED_DATES = {
    "late Tuesday": "2024-03-12",
    "on Thursday": "2024-03-14",
    "last Thursday": "2024-03-07",
    "Monday last week": "2024-03-04",
    "after Monday's attack": "2024-03-11",
    "late last night": "2024-03-13",
    "the day before yesterday": "2024-03-12",
    "this morning": "2024-03-14",
    "on 2 January": "2024-01-02",
    "on the 5th of December": "2023-12-05",
    "on 3 March 20 people": "2024-03-03",
    "Sept. 11, 2001": "2001-09-11",
    "3 Jan 90": "1990-01-03",
    "2024-03-05T10:00": "2024-03-05",
    "13/02/2024": "2024-02-13",
    "three days ago": "2024-03-11",
    "a few days ago": "2024-03",
    "last week": "2024-03",
    "over the weekend": "2024-03",
    "since Monday": "2024-03",
    "since the start of February 2024": "2024",
    "March 3-5": "2024-03",
    "between March 3 and March 5": "2024-03",
    "last March": "2023-03",
    "in May": "2023-05",
    "June of last year": "2023-06",
    "the last Tuesday of January": "2024-01",
    "10 months ago": "2023-05",
    "twenty-five years ago": "1999",
    "the 2015 attack": "2015",
    "February 30": None,
    "31 April 2020": None,
    "2024-13-01": None,
    "01/02/2024": None,
    "until Friday": None,
    "from 2014 to 2016": None,
    "in the 1990s": None,
    "many months ago": None,
    "nearly 80 years ago": None,
}
TOKENS = [
    "last",
    "next",
    "this",
    "the",
    "in",
    "on",
    "since",
    "from",
    "to",
    "between",
    "and",
    "of",
    "ago",
    "later",
    "0",
    "1",
    "29",
    "30",
    "99",
    "999",
    "2020",
    "1600",
    "Feb.",
    "May",
    "March",
    "Monday",
    "day",
    "days",
    "weeks",
    "months",
    "years",
    "weekend",
    "night",
    "many",
    "a",
    ",",
    "-",
    "’s",
    "İ",
    "٣",
    "0000-00-00",
    "31/12/9999",
    "\n",
]


def resolve_text(text, document_date=THURSDAY, **context):
    ranges = (
        resolve_expression(expression, TimeContext(document_date, **context))
        for expression in find_time_expressions(text)
    )
    return [days and days.format_common_prefix() for days in ranges]


@pytest.mark.parametrize("convert_case", [str, str.upper, str.lower])
@pytest.mark.parametrize("text", EXPECTED_DATES)
def test_an_expression_resolves_with_its_own_precision(text, convert_case):
    assert resolve_text(convert_case(text)) == [EXPECTED_DATES[text]]


@pytest.mark.parametrize(
    "text",
    [
        "Theresa May said that they may march",
        "5 may have died",
        "THIS MAY CAUSE DELAYS",
        "the March on Rome",
        "the last march",
        "in 2000 homes",
        "FROM 1710 TO 2250",
        "USA Today and the Sunday Times",
        "the Good Friday agreement",
        "THE 19 APRIL MOVEMENT",
        "1,000 days ago",
    ],
)
def test_names_verbs_and_quantities_are_not_expressions(text):
    assert resolve_text(text) == []


def test_the_future_tense_resolves_forwards():
    assert resolve_text("on Monday, in January, on Feb. 3", is_future=True) == [
        "2024-03-18",
        "2025-01",
        "2025-02-03",
    ]


def test_only_absolute_dates_resolve_without_a_document_date():
    assert resolve_text("yesterday, on 2 January, in May 2019", None) == [None, None, "2019-05"]


def test_an_anaphor_needs_an_anchor():
    text = "the next day, two days earlier, that month"
    assert resolve_text(text) == [None, None, None]
    assert resolve_text(text, anchor=build_day_range(date(2020, 2, 29))) == [
        "2020-03-01",
        "2020-02-27",
        "2020-02",
    ]


@seed(15)
@settings(deadline=None, database=None)
@given(st.dates(date(1900, 1, 1), date(2099, 1, 1)), st.integers(0, 360))
def test_a_past_day_survives_formatting_and_resolution(document_date, age_days):
    day = build_day_range(document_date, -age_days).first
    texts = [f"{day:%B} {day.day}", f"{day.day} {day:%b %Y}", f"{age_days} days ago", day.isoformat()]
    for text in texts + [f"{day:%A}"] * (age_days < 7):
        assert resolve_text(text, document_date) == [day.isoformat()]


@seed(15)
@settings(deadline=None, database=None, max_examples=500)
@given(st.lists(st.sampled_from(TOKENS), max_size=20), st.dates(), st.booleans())
def test_any_text_gives_disjoint_spans_and_ordered_ranges(tokens, document_date, is_future):
    text, previous_end = " ".join(tokens), 0
    context = TimeContext(document_date, build_day_range(document_date), is_future)
    for expression in find_time_expressions(text):
        assert previous_end <= expression.start < expression.end <= len(text)
        previous_end = expression.end
        days = resolve_expression(expression, context)
        assert days is None or days.first <= days.last


@pytest.mark.parametrize(
    ("text", "expected_place", "expected_date"),
    [
        ("SAN SALVADOR, 3 JAN 90 (ACAN-EFE) -- REBELS", "SAN SALVADOR", "3 JAN 90"),
        ("San Salvador, 3 Jan 90 (ACAN-EFE) -- Rebels", "San Salvador", "3 Jan 90"),
        ("NAIROBI, March 4 (Wire) - Police", "NAIROBI", "March 4"),
        ("Blast hits town\n\nKABUL, Afghanistan (AP) — A bomb", "KABUL, Afghanistan", None),
        ("Buried in Old Mosul MOSUL — Standing", "MOSUL", None),
    ],
)
def test_a_dateline_has_a_place_and_may_have_a_date(text, expected_place, expected_date):
    dateline = find_dateline(text)
    assert text[slice(*dateline.place)] == expected_place
    assert (dateline.date and text[slice(*dateline.date)]) == expected_date


@pytest.mark.parametrize("text", ["", "Police - who came late - left.", "THE POLICE, SAID ONE, FLED -- ALL"])
def test_a_dash_in_running_text_is_no_dateline(text):
    assert find_dateline(text) is None


@pytest.mark.parametrize(
    ("text", "publication_date", "expected"),
    [
        ("LIMA, 15 JAN 90 (EFE) -- X", None, date(1990, 1, 15)),
        ("LIMA, Dec 31 (EFE) - X", "2024-01-02", date(2023, 12, 31)),
        ("LIMA, Feb 30 (EFE) - X", "2024-03-02T23:00:00-05:00", date(2024, 3, 2)),
        ("LIMA, March 4 (EFE) - X", None, None),
        ("X", "unknown", None),
    ],
)
def test_the_datelines_day_precedes_the_publication_date(text, publication_date, expected):
    assert find_document_date(Document(id="a", text=text, date=publication_date)) == expected


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("Marchers mark the May 5, 2010 raid in Lima, Feb. 9, 2016. (AP)", "2016-02-09"),
        ("Police arrest a man on Monday.", "2024-03-11"),
        ("FILE - Police arrest a man on Monday.", None),
        ("Police arrest a man.", None),
    ],
)
def test_a_caption_gives_the_photos_date(caption, expected):
    caption_date = find_caption_date(caption, THURSDAY)
    assert (caption_date and caption_date.days.format_common_prefix()) == expected
