from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from pathlib import Path
from types import MappingProxyType

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.core.collection import Article, Sentence
from rolecall.core.documents import Image
from rolecall.core.events import DocumentBatch, PhotoEvent, TextEvent
from rolecall.core.sentences import find_sentence_index
from rolecall.errors import RolecallError
from rolecall.extraction.participants.sections import (
    SECTION_SENTENCE_COUNT,
    Section,
    split_by_sentence_count,
    split_sections,
)
from rolecall.extraction.participants.syntax import decode_labels
from rolecall.extraction.participants.weights import resolve_participant_weights
from rolecall.incidents.datelines import find_dateline
from rolecall.incidents.places.document_places import DocumentPlaces
from rolecall.incidents.places.event_places import EventContext, assign_places, find_caption_place
from rolecall.incidents.places.gazetteer import NAMES_FILE, PLACES_FILE, Gazetteer
from rolecall.incidents.places.rows import ROW_SCHEMA, StoredPlaces, build_columns, build_row
from rolecall.incidents.places.user_gazetteer import UserPlace, build_user_entries, read_user_places
from rolecall.outputs.incident_table import PLACE_COLUMNS
from rolecall.runtime.stage import Annotator, CacheParameters
from rolecall.utils.hashing import hash_file, hash_json
from rolecall.utils.rows import Row

# A caption is processed as one sentence, in a time that is quadratic in its number of names.
MAX_CAPTION_CHARACTERS = 2000


@dataclass(frozen=True, eq=False)
class ArticleSection:
    """A section, with the place of its article's dateline and, in the first section, the captions."""

    section: Section
    dateline: str
    captions: list[str]

    @property
    def sentences(self) -> Sequence[Sentence]:
        return self.section.sentences

    @cached_property
    def key(self) -> str:
        return hash_json(self.section.key, self.dateline, self.captions)


@dataclass(frozen=True, eq=False)
class ResolvePlaces(Annotator[ArticleSection]):
    """The places that a document's sentences and captions refer to.

    A row depends only on the text, so it is reused with other thresholds, events and ontologies.
    """

    name = "resolve_places"
    schema = ROW_SCHEMA
    output_columns = MappingProxyType({"events": pa.schema(PLACE_COLUMNS)})
    # A Ray worker may not have the file of the setting `gazetteer`.
    is_distributed = False

    def __post_init__(self) -> None:
        # An invalid file is reported before any sentence is encoded.
        self._read_user_places()

    def get_cache_parameters(self) -> CacheParameters:
        files = [PLACES_FILE, NAMES_FILE, *filter(None, [self._get_user_file()])]
        return {
            "head": resolve_participant_weights().syntax.revision,
            "gazetteers": list(map(hash_file, files)),
        }

    def select_items(self, batch: DocumentBatch) -> Iterable[ArticleSection]:
        return {item.key: item for item in _group_events(batch)}.values()

    def select_sentences(self, batch: DocumentBatch) -> Iterable[Sentence]:
        return (sentence for item in self.select_items(batch) for sentence in item.sentences)

    def get_item_key(self, item: ArticleSection) -> str:
        return item.key

    def split_into_shards(self, items: Mapping[str, ArticleSection]) -> Iterator[dict[str, ArticleSection]]:
        return split_by_sentence_count(items, self.settings.shard_size)

    def compute_rows(self, items: Sequence[ArticleSection]) -> Iterator[Row]:
        from rolecall.extraction.participants.parsed_document import SENTENCE_BATCH_SIZE
        from rolecall.models.syntax_head import SyntaxHead
        from rolecall.models.weights import load_head

        head = load_head(SyntaxHead, resolve_participant_weights().syntax)
        keys = (sentence.key for item in items for sentence in item.sentences)
        # `features` is None if no item has a sentence.
        vectors = read_vectors(self.features, keys) if self.features else {}
        for item in items:
            labels = [
                matrix.tobytes()
                for batch in batched(item.sentences, SENTENCE_BATCH_SIZE, strict=False)
                for matrix in head.predict_labels([vectors[sentence.key] for sentence in batch])
            ]
            sentences = list(
                map(decode_labels, (sentence.passage for sentence in item.sentences), labels, strict=True)
            )
            text = item.sentences[0].text if item.sentences else ""
            yield build_row(
                DocumentPlaces(self._gazetteer, text, sentences, item.dateline, item.captions), labels
            )

    def set_annotations(self, batch: DocumentBatch, rows: Table) -> None:
        events_by_item = _group_events(batch)
        rows_by_key = rows.read(item.key for item in events_by_item)
        for item, events in events_by_item.items():
            places = StoredPlaces(rows_by_key[item.key])
            text_events = sorted(
                (event for event in events if isinstance(event, TextEvent)), key=lambda event: event.start
            )
            contexts = [self._build_context(event, item.section, places) for event in text_events]
            references = assign_places(contexts, places.mentions, places.main_reference)
            for event, reference in zip(text_events, references, strict=True):
                event.annotations |= build_columns(reference)
            mentions_by_caption = dict(zip(item.captions, places.caption_mentions, strict=True))
            for photo_event in (event for event in events if isinstance(event, PhotoEvent)):
                mentions = mentions_by_caption.get(_get_caption(photo_event.image), ())
                photo_event.annotations |= build_columns(find_caption_place(mentions))

    def _build_context(self, event: TextEvent, section: Section, places: StoredPlaces) -> EventContext:
        index = _get_sentence_index(event) - section.start_index
        passage = event.sentence.passage
        arguments = [
            (candidate.role, words)
            for candidate in event.candidates
            if candidate.role
            and candidate.score >= self.settings.role_threshold
            and (words := passage.get_word_range(candidate.start, candidate.end))
        ]
        sentence = decode_labels(passage, places.labels[index])
        return EventContext(index, sentence, event.words, arguments, places.mentions[index])

    def _get_user_file(self) -> Path | None:
        if not self.settings.gazetteer:
            return None
        if not (file := Path(self.settings.gazetteer).expanduser()).is_file():
            raise RolecallError(f"The setting gazetteer = {self.settings.gazetteer!r} is not a file.")
        return file

    def _read_user_places(self) -> list[UserPlace]:
        return read_user_places(file, hash_file(file)) if (file := self._get_user_file()) else []

    @cached_property
    def _gazetteer(self) -> Gazetteer:
        return Gazetteer(build_user_entries(self._read_user_places()))


def _get_caption(image: Image) -> str:
    return (image.caption or "")[:MAX_CAPTION_CHARACTERS]


def _get_sentence_index(event: TextEvent) -> int:
    return find_sentence_index(event.article.sentences, event.sentence.partition_start)


def _split_article(article: Article) -> list[ArticleSection]:
    text = article.document.text
    dateline = text[slice(*match.place)] if (match := find_dateline(text)) else ""
    captions = [_get_caption(image) for image in article.document.images if image.caption]
    return [
        ArticleSection(section, dateline, [] if index else captions)
        for index, section in enumerate(split_sections(article.sentences) or [Section([], 0)])
    ]


def _group_events(batch: DocumentBatch) -> dict[ArticleSection, list[TextEvent | PhotoEvent]]:
    """Return the events by section. A photo without a caption has no place, and is omitted."""
    sections_by_document: dict[str, list[ArticleSection]] = {}
    events_by_item: dict[ArticleSection, list[TextEvent | PhotoEvent]] = defaultdict(list)
    events: list[TextEvent | PhotoEvent] = [*batch.text_events]
    events += (event for event in batch.image_events if event.image.caption)
    for event in events:
        if (document_id := event.article.document.id) not in sections_by_document:
            sections_by_document[document_id] = _split_article(event.article)
        index = _get_sentence_index(event) // SECTION_SENTENCE_COUNT if isinstance(event, TextEvent) else 0
        events_by_item[sections_by_document[document_id][index]].append(event)
    return events_by_item
