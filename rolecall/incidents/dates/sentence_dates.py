"""The dates that one sentence gives to its own words."""

import re
from collections.abc import Collection, Iterator, Sequence

from rolecall.core.collection import Sentence
from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.dates.attachment import (
    REPORTING_VERBS,
    Attachment,
    ExpressionAttacher,
    has_delay,
)
from rolecall.incidents.dates.date_ranges import DateRange
from rolecall.incidents.dates.document_dates import ARCHIVE_PREFIX, EventDate
from rolecall.incidents.dates.expressions import TimeExpression
from rolecall.incidents.dates.resolution import TimeContext, resolve_expression
from rolecall.incidents.dates.tense import is_future, is_past_form

# An event is assumed to precede its consequence, or a news report of it, by up to this many days.
TYPICAL_DELAY_DAYS = 2

# A caption in the article's text has its date last, or before the credit: ", Feb. 9, 2016. (AP)".
_CAPTION_END = re.compile(r"\.?\s*(?:\(.{1,80}\)\.?\s*)?")


class SentenceDates:
    """`context.anchor` is the last date of the preceding sentences. `triggers` are word indices."""

    def __init__(
        self,
        sentence: Sentence,
        parse: ParsedSentence,
        expressions: Sequence[TimeExpression],
        triggers: Collection[int],
        context: TimeContext,
    ) -> None:
        self.sentence, self.parse = sentence, parse
        self._attacher = attacher = ExpressionAttacher(parse, sentence.passage, expressions, triggers)
        self._roots = [index for index, parent in enumerate(parse.parents) if index == parent]
        # In "police said that he died", the main verb is "died".
        self._main_verbs = [
            verb
            for root in self._roots
            for verb in (
                parse.get_children(root, "ccomp") if parse.words[root] in REPORTING_VERBS else [root]
            )
        ]
        # Those that do not date a statement.
        self.event_attachments = [
            entry for entry in attacher.attachments if not attacher.is_report_time(entry)
        ]
        self.is_archive_caption = bool(ARCHIVE_PREFIX.match(sentence.text, sentence.start))
        self._caption_attachment = self._find_caption_attachment()
        self.is_caption = self.is_archive_caption or self._caption_attachment is not None
        if self.is_caption:
            # A caption was written on the photo's date, which may be long before the article's.
            days = self._caption_attachment and resolve_expression(
                self._caption_attachment.expression, context
            )
            context = TimeContext(days.first if days else None)
        self._contexts: dict[Attachment, TimeContext] = {}
        for attachment in attacher.attachments:
            self._contexts[attachment] = context
            if not attacher.is_report_time(attachment):
                context = context._replace(anchor=resolve_expression(attachment.expression, context))
        self.last_anchor: DateRange | None = context.anchor

    def select_attachment(self, trigger: int, status: str | None) -> Attachment | None:
        attachment = self._attacher.select_attachment(trigger, status == "happened")
        if self._caption_attachment and attachment in (None, self._caption_attachment):
            is_depicted = self._is_aftermath(trigger) or not self._attacher.is_background(trigger)
            return self._caption_attachment if is_depicted else None
        return (
            attachment
            or self._attacher.select_adjacent_attachment(trigger)
            or self._select_fronted_attachment(trigger, status)
        )

    def resolve_attachment(self, attachment: Attachment, status: str | None = "happened") -> EventDate | None:
        expression = attachment.expression
        context = self._contexts[attachment]._replace(
            is_future=is_future(self.parse, attachment.governor, status)
        )
        days = resolve_expression(expression, context)
        return days and EventDate(days, self.sentence.text[expression.start : expression.end])

    def list_dated_words(self, triggers: Collection[int]) -> Iterator[tuple[int, EventDate]]:
        """Yield the governors and `triggers` that have a date in the past, with that date."""
        if self.is_caption:
            return
        for index in sorted({*triggers, *(attachment.governor for attachment in self.event_attachments)}):
            if word_date := self._find_past_date(self.select_attachment(index, "happened")):
                yield index, word_date

    def find_main_verb(self, trigger: int) -> int | None:
        """Return the index of the main verb if it has the time of `trigger`."""
        words = self._attacher.iterate_simultaneous_words(trigger, True)
        return next((index for index in words if index in self._main_verbs), None)

    def find_main_date(self, is_lead: bool) -> EventDate | None:
        """Return the date of the main clause, or the only date of a lead, whichever clause it is in."""
        attachments = [self.select_attachment(verb, "happened") for verb in self._main_verbs]
        if is_lead and len(self.event_attachments) == 1:
            attachments += self.event_attachments
        return self._find_past_date(next(filter(None, attachments), None))

    def find_following_date(self, trigger: int) -> EventDate | None:
        """Return the month or year of the clause that `trigger` directly precedes."""
        following_date = self._find_past_date(self._attacher.select_following_attachment(trigger))
        if following_date is None or not following_date.days.is_day:
            return following_date
        day = following_date.days.first
        return (
            following_date._replace(days=DateRange(day.replace(day=1), day))
            if day.day > TYPICAL_DELAY_DAYS
            else None
        )

    def find_report_date(self) -> EventDate | None:
        """Return the date of the statement that the sentence reports."""
        attachment = next(filter(self._attacher.is_report_time, self._attacher.attachments), None)
        return self._find_past_date(attachment)

    def get_verb_phrase(self, index: int) -> str:
        """Return the text from the first auxiliary of the word at `index` to that word."""
        first_index = min([index, *self.parse.get_children(index, "aux")])
        return self.sentence.text[self.parse.offsets[first_index][0] : self.parse.offsets[index][1]]

    def _select_fronted_attachment(self, trigger: int, status: str | None) -> Attachment | None:
        """Return the date that opens the sentence ("On May 3, ..."), if `trigger` is in the main clause."""
        if (
            status != "happened"
            or not self.event_attachments
            or self.find_main_verb(trigger) not in self._roots
        ):
            return None
        first_attachment = self.event_attachments[0]
        indices = first_attachment.indices
        return first_attachment if indices.start <= 1 and self.parse.get_word(indices.stop) == "," else None

    def _is_aftermath(self, trigger: int) -> bool:
        """Return whether a caption shows the direct result of `trigger`: "smoke rises after a blast"."""
        parse = self.parse
        is_delayed = has_delay(parse) or "funeral" in parse.words
        is_scene = parse.words[parse.parents[trigger]] in ("site", "scene", "aftermath")
        return (
            not is_delayed
            and parse.tags[trigger] != "VB"
            and (is_scene or parse.has_child(trigger, ("after", "following")))
        )

    def _find_past_date(self, attachment: Attachment | None) -> EventDate | None:
        if not attachment or attachment.expression.bound or is_future(self.parse, attachment.governor, None):
            return None
        past_date, today = self.resolve_attachment(attachment), self._contexts[attachment].document_date
        return None if past_date and today and past_date.days.first > today else past_date

    def _find_caption_attachment(self) -> Attachment | None:
        """Return the last attachment if it is a full date that ends a sentence in the present tense."""
        if not self._attacher.attachments:
            return None
        attachment = self._attacher.attachments[-1]
        expression = attachment.expression
        if (
            {"day", "year"} <= expression.fields.keys()
            and not expression.bound
            and _CAPTION_END.fullmatch(self.sentence.text, expression.end, self.sentence.end)
            and (self.is_archive_caption or not any(is_past_form(self.parse, root) for root in self._roots))
        ):
            return attachment
        return None
