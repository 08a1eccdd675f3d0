"""Gives the text events of one article their dates, from their own sentences or from the discourse."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from rolecall.core.collection import Article, Sentence
from rolecall.core.events import TextEvent
from rolecall.core.words import stem_word
from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.datelines import find_dateline
from rolecall.incidents.dates.discourse import CONTRAST_WORDS, LEAD_SENTENCE_COUNT, Discourse
from rolecall.incidents.dates.document_dates import EventDate, find_document_date
from rolecall.incidents.dates.expressions import TimeExpression, find_time_expressions
from rolecall.incidents.dates.sentence_dates import SentenceDates
from rolecall.incidents.dates.tense import is_definite_noun

type SentenceExpressions = Mapping[Sentence, Sequence[TimeExpression]]


def find_sentence_expressions(article: Article) -> SentenceExpressions:
    """Return the time expressions of each sentence that has any, except the dateline's."""
    dateline = find_dateline(article.document.text)
    dateline_offsets = range(*dateline.date) if dateline and dateline.date else range(0)
    expressions_by_sentence: dict[Sentence, list[TimeExpression]] = {}
    for sentence in article.sentences:
        for expression in find_time_expressions(sentence.text, sentence.start, sentence.end):
            if expression.start not in dateline_offsets:
                expressions_by_sentence.setdefault(sentence, []).append(expression)
    return expressions_by_sentence


def resolve_event_dates(
    article: Article,
    events: Sequence[TextEvent],
    expressions: SentenceExpressions,
    get_parse: Callable[[Sentence], ParsedSentence],
) -> dict[TextEvent, EventDate | None]:
    """Return the date of each of `events`. `get_parse` must cover their sentences and `expressions`.

    An event whose weekday can't be resolved gets the annotation `unresolved_weekday`, for clustering.
    """
    events_by_sentence = defaultdict(list)
    for event in events:
        events_by_sentence[event.sentence].append(event)
    discourse = Discourse(find_document_date(article.document))
    dates: dict[TextEvent, EventDate | None] = {}
    # By stem, the dates of the words that have their own; and the events that may refer to such a word.
    dates_by_stem: dict[str, list[EventDate]] = defaultdict(list)
    referring_events: dict[str, list[TextEvent]] = defaultdict(list)
    for index, sentence in enumerate(article.sentences):
        if sentence not in events_by_sentence and sentence not in expressions:
            continue
        parse = get_parse(sentence)
        triggers = {event: parse.find_head(*event.words) for event in events_by_sentence[sentence]}
        sentence_dates = SentenceDates(
            sentence, parse, expressions.get(sentence, ()), triggers.values(), discourse.get_context(index)
        )
        for event, trigger in triggers.items():
            status = event.annotations["status"]
            if attachment := sentence_dates.select_attachment(trigger, status):
                dates[event] = sentence_dates.resolve_attachment(attachment, status)
                if not dates[event] and not attachment.expression.bound:
                    event.annotations["unresolved_weekday"] = attachment.expression.fields.get("weekday")
            elif status == "happened":
                dates[event] = discourse.infer_date(index, sentence_dates, trigger)
                if _is_referring(sentence_dates, trigger, index):
                    referring_events[stem_word(parse.words[trigger])].append(event)
            else:
                dates[event] = None
        for word_index, date in sentence_dates.list_dated_words(triggers.values()):
            dates_by_stem[stem_word(parse.words[word_index])].append(date)
        discourse.add_sentence(index, sentence_dates)
    for stem, stem_events in referring_events.items():
        if len({date.days for date in dates_by_stem[stem]}) == 1:
            dates |= dict.fromkeys(stem_events, dates_by_stem[stem][0])
    return dates


def _is_referring(sentence: SentenceDates, trigger: int, sentence_index: int) -> bool:
    """Return whether `trigger` is a definite noun ("the attack"), or in the headline or the lead."""
    if sentence.parse.has_child(trigger, CONTRAST_WORDS):
        return False
    # Another date in the sentence may be the noun's, with a wrong arc.
    is_anaphor = is_definite_noun(sentence.parse, trigger) and not sentence.event_attachments
    return is_anaphor or sentence_index < LEAD_SENTENCE_COUNT
