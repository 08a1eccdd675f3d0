from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.core.collection import Article, Sentence
from rolecall.core.events import DocumentBatch, PhotoEvent, TextEvent
from rolecall.extraction.participants.syntax import ParsedSentence, decode_labels
from rolecall.extraction.participants.weights import resolve_participant_weights
from rolecall.incidents.dates.document_dates import EventDate, find_caption_date, find_document_date
from rolecall.incidents.dates.event_dates import find_sentence_expressions, resolve_event_dates
from rolecall.runtime.stage import Annotator, CacheParameters
from rolecall.utils.rows import Row

_EVENT_COLUMNS = pa.schema({"event_date": pa.string(), "date_text": pa.string()})


@dataclass(frozen=True, eq=False)
class ResolveDates(Annotator[Sentence]):
    """The parse of each sentence with an event or a time expression, from which dates are read.

    A row depends only on the sentence, so it is reused with other document dates, events and ontologies.
    """

    name = "resolve_dates"
    schema = pa.schema({"labels": pa.binary()})
    output_columns = MappingProxyType({"events": _EVENT_COLUMNS})

    def get_cache_parameters(self) -> CacheParameters:
        return {"head": resolve_participant_weights().syntax.revision}

    def select_items(self, batch: DocumentBatch) -> list[Sentence]:
        sentences = [event.sentence for event in batch.text_events]
        for article, _ in _group_events(batch):
            sentences += find_sentence_expressions(article)
        return sentences

    def select_sentences(self, batch: DocumentBatch) -> list[Sentence]:
        return self.select_items(batch)

    def get_item_key(self, item: Sentence) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Sentence]) -> Iterator[Row]:
        from rolecall.models.syntax_head import SyntaxHead
        from rolecall.models.weights import load_head

        assert self.features, "the pipeline encodes the sentences of select_sentences"
        head = load_head(SyntaxHead, resolve_participant_weights().syntax)
        vectors = read_vectors(self.features, (sentence.key for sentence in items))
        # One sentence a call, so that rounding cannot make a row depend on the other items.
        for sentence in items:
            yield {"labels": head.predict_labels([vectors[sentence.key]])[0].tobytes()}

    def set_default_annotations(self, batch: DocumentBatch) -> None:
        for event in batch.image_events:
            document_date = find_document_date(event.article.document)
            _set_date_columns(event, find_caption_date(event.image.caption or "", document_date))

    def set_annotations(self, batch: DocumentBatch, rows: Table) -> None:
        rows_by_key = rows.read(sentence.key for sentence in self.select_items(batch))

        def get_parse(sentence: Sentence) -> ParsedSentence:
            return decode_labels(sentence.passage, rows_by_key[sentence.key]["labels"])

        for article, events in _group_events(batch):
            dates = resolve_event_dates(article, events, find_sentence_expressions(article), get_parse)
            for event in events:
                _set_date_columns(event, dates[event])


def _group_events(batch: DocumentBatch) -> Iterator[tuple[Article, list[TextEvent]]]:
    events_by_document = defaultdict(list)
    for event in batch.text_events:
        events_by_document[event.article.document.id].append(event)
    return ((events[0].article, events) for events in events_by_document.values())


def _set_date_columns(event: TextEvent | PhotoEvent, date: EventDate | None) -> None:
    event_date = date and date.days.format_common_prefix()
    event.annotations |= {"event_date": event_date, "date_text": date.text if date and event_date else None}
