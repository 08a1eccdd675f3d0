"""Infers the date of an event that has no time expression from the preceding sentences and its tense."""

import re
from datetime import date

from rolecall.extraction.participants.lexicon import split_words
from rolecall.incidents.dates.date_ranges import DateRange
from rolecall.incidents.dates.document_dates import EventDate
from rolecall.incidents.dates.resolution import TimeContext
from rolecall.incidents.dates.sentence_dates import TYPICAL_DELAY_DAYS, SentenceDates
from rolecall.incidents.dates.tense import (
    is_definite_noun,
    is_present_perfect,
    is_present_progressive,
    is_simple_past,
    list_auxiliaries,
)

# The headline and the lead.
LEAD_SENTENCE_COUNT = 2
# A date carries over to a sentence at most this far from the last one that used it.
MAX_SENTENCE_DISTANCE = 3
# A date that is more days than this before the document's belongs to a background passage.
MAX_NEWS_AGE_DAYS = 31

# These introduce an occurrence other than the one described so far.
CONTRAST_WORDS = split_words("previous earlier separate separately another other similar elsewhere meanwhile")
_BACKGROUND_WORDS = split_words("""
    previously previous earlier once ever never ago originally formerly often repeatedly regularly
    frequently usually always years decades months eventually history""")
_RETROSPECTIVE_WORDS = split_words("""
    anniversary commemorate commemorated commemorates commemoration memorial remembered recalled recalls trial
    convicted sentenced acquitted jailed verdict guilty inquest""")
_RECENCY_WORDS = split_words("recent recently latest ongoing current continuing intensifying renewed fresh")
_TIME_OF_DAY = re.compile(
    r"\bat\s(?:(?:about|around|approximately)\s)?"
    r"(?:(?:[01]\d|2[0-3])[0-5]\d\b(?=[.,]|\s(?:gmt|hours|local|in|on|at|when)\b)"
    r"|\d\d?(?:[:.][0-5]\d)?\s?[ap]\.?m\b|noon\b|dawn\b)",
    re.IGNORECASE,
)


class Discourse:
    """The state after each `add_sentence`, which receives an article's sentences in order."""

    def __init__(self, document_date: date | None) -> None:
        self._document_date = document_date
        # The last date mentioned, and the index of its sentence.
        self._anchor: DateRange | None = None
        self._anchor_index: int | None = None
        # The date of the last main clause that had one, and the index of the last sentence that used it.
        self._narrative_date: EventDate | None = None
        self._narrative_index = 0
        # Like `_narrative_date`, but only another date replaces it.
        self._story_date: EventDate | None = None

    def get_context(self, sentence_index: int) -> TimeContext:
        return TimeContext(self._document_date, self._anchor if self._has_anchor(sentence_index) else None)

    def add_sentence(self, sentence_index: int, sentence: SentenceDates) -> None:
        if sentence.is_caption:
            return
        if sentence.event_attachments:
            self._anchor, self._anchor_index = sentence.last_anchor, sentence_index
            self._narrative_date = sentence.find_main_date(sentence_index < LEAD_SENTENCE_COUNT)
            self._narrative_index = sentence_index
            if self._narrative_date or not self._is_recent(self._anchor):
                self._story_date = self._narrative_date
            if not _RETROSPECTIVE_WORDS.isdisjoint(sentence.parse.words):
                self._narrative_date = self._story_date = None
        elif not (_BACKGROUND_WORDS | CONTRAST_WORDS).isdisjoint(sentence.parse.words):
            self._narrative_date = None

    def infer_date(self, sentence_index: int, sentence: SentenceDates, trigger: int) -> EventDate | None:
        """Return the date of the factual event at `trigger`, which has no time expression of its own."""
        parse = sentence.parse
        if sentence.is_archive_caption or not _BACKGROUND_WORDS.isdisjoint(parse.words):
            return None
        verb = sentence.find_main_verb(trigger)
        if is_simple_past(parse, verb) and (
            continued_date := self._continue_narrative(sentence_index, sentence)
        ):
            return continued_date
        # A trial or a commemoration may come years after the event that it concerns.
        if verb is None and not _RETROSPECTIVE_WORDS.isdisjoint(parse.words):
            return None
        if following_date := sentence.find_following_date(trigger):
            return following_date
        today = self._document_date
        if today is None or today.day <= TYPICAL_DELAY_DAYS:
            return None
        cue_text = self._find_news_cue(sentence_index, sentence, trigger, verb)
        return EventDate(DateRange(today.replace(day=1), today), cue_text) if cue_text else None

    def _has_anchor(self, sentence_index: int) -> bool:
        return self._anchor_index is not None and sentence_index - self._anchor_index <= MAX_SENTENCE_DISTANCE

    def _continue_narrative(self, sentence_index: int, sentence: SentenceDates) -> EventDate | None:
        if sentence.event_attachments or not CONTRAST_WORDS.isdisjoint(sentence.parse.words):
            return None
        if narrative_date := self._narrative_date:
            # A month or year usually dates a short background passage.
            max_distance = MAX_SENTENCE_DISTANCE if narrative_date.days.is_day else 1
            if sentence_index - self._narrative_index <= max_distance:
                self._narrative_index = sentence_index
                return narrative_date
        # In an article that has named no day, a time of day is on the day of writing.
        text, start, end, *_ = sentence.sentence
        if (
            self._anchor_index is None
            and self._document_date
            and (time := _TIME_OF_DAY.search(text, start, end))
        ):
            return EventDate(DateRange(self._document_date, self._document_date), time[0])
        return None

    def _is_recent(self, days: DateRange | None) -> bool:
        today = self._document_date
        return bool(days and today and (today - days.last).days <= MAX_NEWS_AGE_DAYS)

    def _find_news_cue(
        self, sentence_index: int, sentence: SentenceDates, trigger: int, verb: int | None
    ) -> str | None:
        """Return the cue that assigns the event at `trigger` to the document's month, or None."""
        parse = sentence.parse
        for index in parse.get_children(trigger, "amod", "advmod"):
            if parse.words[index] in _RECENCY_WORDS:
                return sentence.get_verb_phrase(index)
        if sentence.is_caption or (sentence.event_attachments and not self._is_recent(sentence.last_anchor)):
            return None
        for index in [trigger] if verb is None else [trigger, verb]:
            if is_present_perfect(parse, index) or is_present_progressive(parse, index):
                return sentence.get_verb_phrase(index)
        if self._has_anchor(sentence_index) and not self._is_recent(self._anchor):
            return None
        if verb is not None:
            report_date = sentence.find_report_date()
            if report_date and self._is_recent(report_date.days):
                return report_date.text
            if sentence_index < LEAD_SENTENCE_COUNT and "had" not in list_auxiliaries(parse, verb):
                return sentence.get_verb_phrase(verb)
        # Fall back to the month of the last dated clause.
        story_date, today = self._story_date, self._document_date
        if story_date and today and story_date.days.first >= today.replace(day=1):
            is_part_of_story = is_simple_past(parse, verb) or is_definite_noun(parse, trigger)
            return story_date.text if is_part_of_story else None
        return None
