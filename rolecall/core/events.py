"""The event types that stages exchange, and functions that build them from stage results."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from rolecall.config.ontology import Ontology
from rolecall.core.collection import Article, Sentence
from rolecall.core.documents import Detection, Image, Problem
from rolecall.core.photos import Photo
from rolecall.core.sentences import find_sentence_index
from rolecall.core.words import WordRange
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row, RowSource


@dataclass
class Mention:
    """A candidate span. `role` and `score` hold its highest-scoring role after matching."""

    start: int
    end: int
    words: WordRange
    role: str | None = None
    score: float = 0.0
    annotations: Row = field(default_factory=dict)


@dataclass
class BoxCandidate:
    """A candidate box. `role` and `score` hold its highest-scoring role after matching."""

    detection: Detection
    role: str | None = None
    score: float = 0.0
    description: str | None = None
    # True if the model returned no valid response for this box.
    failed: bool = False
    annotations: Row = field(default_factory=dict)


@dataclass(eq=False)
class TextEvent:
    article: Article
    sentence: Sentence
    type: str
    score: float
    start: int
    end: int
    words: WordRange
    candidates: list[Mention] = field(default_factory=list)
    # If True, every word range is a candidate, and the matcher returns the high-scoring ones.
    any_phrase: bool = False
    annotations: Row = field(default_factory=dict)

    @property
    def content(self) -> object:
        return (
            self.sentence.key,
            self.words,
            self.any_phrase or [mention.words for mention in self.candidates],
        )


@dataclass(eq=False)
class PhotoEvent:
    article: Article
    image: Image
    type: str
    score: float
    candidates: list[BoxCandidate] = field(default_factory=list)
    method: str = ""
    # The caption that a vision model generated for the photo.
    description: str | None = None
    annotations: Row = field(default_factory=dict)

    @property
    def photo(self) -> Photo | None:
        return self.article.photos.get(self.image.path)

    @property
    def boxes(self) -> list[Detection]:
        return [candidate.detection for candidate in self.candidates]

    @property
    def content(self) -> object:
        return self.photo and self.photo.key, [box.model_dump() for box in self.boxes]


@dataclass(frozen=True)
class Pairing:
    """A photo event and the text events of its type in the same article."""

    photo_event: PhotoEvent
    photo: Photo
    text_events: list[TextEvent]

    @property
    def sentences(self) -> list[str]:
        return ["".join(event.sentence.pieces).strip() for event in self.text_events]

    @property
    def key(self) -> str:
        return hash_json(self.photo.key, [event.sentence.key for event in self.text_events])


@dataclass
class DocumentBatch:
    """The input that annotators modify in place. Each `annotations` field maps output columns to values."""

    articles: Sequence[Article]
    text_events: Sequence[TextEvent]
    image_events: Sequence[PhotoEvent]


@dataclass
class Predictions:
    text_events: list[TextEvent]
    photo_events: list[PhotoEvent]
    links: list[tuple[TextEvent, PhotoEvent, float]]
    problems: list[Problem]
    # The number of leading `problems` that concern text. The others concern photos.
    text_problem_count: int = 0


def build_predicted_text_events(
    articles: Sequence[Article], triggers: RowSource, threshold: float
) -> Iterator[TextEvent]:
    rows = triggers.read(sentence.key for article in articles for sentence in article.sentences)
    for article in articles:
        for sentence in article.sentences:
            if trigger_rows := [row for row in rows[sentence.key]["triggers"] if row["score"] >= threshold]:
                words = sentence.passage.words
                for row in trigger_rows:
                    (start, end), word_index = words[row["word"]], row["word"]
                    if sentence.partition_start <= start < sentence.partition_end:
                        yield TextEvent(
                            article,
                            sentence,
                            row["type"],
                            row["score"],
                            start,
                            end,
                            (word_index, word_index + 1),
                        )


def build_predicted_photo_events(
    articles: Sequence[Article], scenes: Mapping[str, Row], threshold: float
) -> Iterator[PhotoEvent]:
    for article in articles:
        for image in article.document.images:
            scene = scenes.get(photo.key) if (photo := article.photos.get(image.path)) else None
            if scene and scene["score"] >= threshold:
                yield PhotoEvent(article, image, scene["type"], scene["score"])


def build_given_text_events(
    article: Article, ontology: Ontology, problems: list[Problem]
) -> Iterator[TextEvent]:
    for start, end, event_type in sorted(
        {(event.start, event.end, event.type) for event in article.document.events}
    ):
        sentence_index = find_sentence_index(article.sentences, start)
        words = (
            article.sentences[sentence_index].passage.get_word_range(start, end)
            if article.sentences
            else None
        )
        label_error = ontology.describe_unknown_label(event_type)
        if words and not label_error:
            yield TextEvent(article, article.sentences[sentence_index], event_type, 1.0, start, end, words)
        else:
            reason = f"The event at {start}-{end} was left out: {label_error or 'it covers no word.'}"
            problems.append(Problem(article.document.source, reason))


def build_given_photo_events(
    article: Article, ontology: Ontology, problems: list[Problem]
) -> Iterator[PhotoEvent]:
    for image in article.document.images:
        if image.event and (label_error := ontology.describe_unknown_label(image.event.type)):
            problems.append(
                Problem(article.document.source, f"The event of {image.path} was left out: {label_error}")
            )
        elif image.event:
            yield PhotoEvent(article, image, image.event.type, 1.0)


def set_given_mentions(events: Sequence[TextEvent]) -> None:
    spans_by_document: dict[str, list[tuple[int, int]]] = {}
    for event in events:
        document, passage = event.article.document, event.sentence.passage
        if document.id not in spans_by_document:
            spans_by_document[document.id] = sorted(
                {(mention.start, mention.end) for mention in document.mentions}
            )
        sorted_spans = spans_by_document[document.id]
        # A mention may include the whitespace that precedes its sentence.
        sentence_spans = sorted_spans[
            bisect_left(sorted_spans, (passage.start - 2,)) : bisect_left(sorted_spans, (event.sentence.end,))
        ]
        event.candidates = [
            Mention(*span, words) for span in sentence_spans if (words := passage.get_word_range(*span))
        ]


def set_predicted_mentions(events: Sequence[TextEvent], mentions: RowSource) -> None:
    rows = mentions.read(event.sentence.key for event in events)
    for event in events:
        passage = event.sentence.passage
        word_ranges = [(start, end) for start, end in rows[event.sentence.key]["mentions"]]
        event.candidates = [
            Mention(*passage.get_offsets(words), words) for words in word_ranges if words != event.words
        ]


def set_detected_objects(events: Sequence[PhotoEvent], objects: RowSource) -> None:
    rows = objects.read(event.photo.key for event in events if event.photo)
    for event in events:
        if event.photo:
            event.candidates = [
                BoxCandidate(Detection(**detection_fields))
                for detection_fields in rows[event.photo.key]["objects"]
            ]


def assign_roles(events: Sequence[TextEvent | PhotoEvent], rows: Sequence[Row]) -> None:
    for event, row in zip(events, rows, strict=True):
        if isinstance(event, TextEvent) and row["phrases"] is not None:
            passage = event.sentence.passage
            given_offsets = {mention.words: (mention.start, mention.end) for mention in event.candidates}
            word_ranges = [(start, end) for start, end in row["phrases"]]
            event.candidates = [
                Mention(*(given_offsets.get(words) or passage.get_offsets(words)), words)
                for words in word_ranges
            ]
        candidates: Sequence[Mention | BoxCandidate] = event.candidates
        for index, candidate in enumerate(candidates):
            candidate.role, candidate.score = row["roles"][index], row["scores"][index]


ROLES_FIELDS = {"roles": pa.list_(pa.string()), "scores": pa.list_(pa.float64())}
WORD_RANGES_TYPE = pa.list_(pa.list_(pa.int64()))


def build_roles_row(scored_roles: Sequence[tuple[str | None, float]]) -> Row:
    return {
        "roles": [role for role, _ in scored_roles],
        "scores": [round(score, 4) for _, score in scored_roles],
    }


def pair_events(text_events: Sequence[TextEvent], photo_events: Sequence[PhotoEvent]) -> list[Pairing]:
    text_events_by_key: dict[tuple[str, str], list[TextEvent]] = {}
    for text_event in text_events:
        text_events_by_key.setdefault((text_event.article.document.id, text_event.type), []).append(
            text_event
        )
    return [
        Pairing(photo_event, photo_event.photo, matching_events)
        for photo_event in photo_events
        if photo_event.photo
        and (matching_events := text_events_by_key.get((photo_event.article.document.id, photo_event.type)))
    ]
