"""A corpus's labels by sentence and word, under its native ontology and the news ontology."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

from rolecall.config.ontology import Ontology, load_ontology
from rolecall.core.documents import Detection, ImageEvent
from rolecall.core.photos import Photo
from rolecall.core.sentences import find_sentence_index, split_sentences
from rolecall.core.words import Passage, WordRange, stem_word
from rolecall.corpora.corpus import Corpus
from rolecall.templates import TEMPLATES
from rolecall.utils.hashing import hash_json
from rolecall.utils.yaml_file import read_yaml

MIN_PHRASE_FRACTION = 0.2


class LabelledEvent(NamedTuple):
    type: str
    trigger: WordRange
    arguments: list[tuple[str, WordRange]]


@dataclass
class LabelledSentence:
    document: str
    passage: Passage
    # None where the document's mentions were not labelled.
    mentions: list[WordRange] | None
    events: list[LabelledEvent] = field(default_factory=list)
    # Triggers that may or may not be events of these types.
    ambiguous_triggers: list[tuple[WordRange, str]] = field(default_factory=list)
    # Triggers of events that the ontology doesn't have.
    other_events: list[WordRange] = field(default_factory=list)


class LabelledPhoto(NamedTuple):
    document: str
    photo: Photo
    event: ImageEvent
    boxes: list[Detection]


@dataclass
class CorpusView:
    corpus: Corpus
    ontology: Ontology | None
    sentences: list[LabelledSentence]
    is_mapped: bool = False
    photos: list[LabelledPhoto] = field(default_factory=list)

    @property
    def pass_count(self) -> int:
        """The number of passes per epoch: 2 for an exhaustively labelled corpus, otherwise 1."""
        return 2 if self.corpus.is_exhaustive else 1

    @cached_property
    def text_key(self) -> str:
        corpus = self.corpus
        labels = [
            (
                sentence.document,
                sentence.passage.key,
                sentence.mentions,
                sentence.events,
                sentence.ambiguous_triggers,
                sentence.other_events,
            )
            for sentence in self.sentences
        ]
        return hash_json(
            corpus.labels_other_words, corpus.is_exhaustive, bool(self.ontology), self.is_mapped, labels
        )

    @property
    def key(self) -> str:
        return hash_json(self.text_key, self.photo_key)

    @property
    def photo_key(self) -> str:
        return hash_json(
            [
                (
                    labelled_photo.document,
                    labelled_photo.photo.key,
                    [label.model_dump() for label in (labelled_photo.event, *labelled_photo.boxes)],
                )
                for labelled_photo in self.photos
            ]
        )


def build_corpus_views(corpus: Corpus) -> list[CorpusView]:
    sentences = _label_sentences(corpus)
    views = [CorpusView(corpus, corpus.ontology, sentences)]
    if not corpus.is_exhaustive and (mapping := _load_mappings().get(corpus.name)):
        news_ontology = load_ontology()
        views.append(
            CorpusView(
                corpus,
                news_ontology,
                [_map_sentence_to_news_ontology(sentence, mapping, news_ontology) for sentence in sentences],
                is_mapped=True,
            )
        )
    return views


def has_phrase_labels(views: Sequence[CorpusView]) -> bool:
    """Return whether more than `MIN_PHRASE_FRACTION` of the arguments are multiword phrases.

    The mention head predicts only names and nouns, so it can't propose those as candidates.
    """
    phrase_flags = [
        view.corpus.is_exhaustive and _is_phrase(word_range, sentence, event)
        for view in views
        for sentence in view.sentences
        for event in sentence.events
        for _, word_range in event.arguments
    ]
    return sum(phrase_flags) > MIN_PHRASE_FRACTION * len(phrase_flags)


def _is_phrase(word_range: WordRange, sentence: LabelledSentence, event: LabelledEvent) -> bool:
    start, end = word_range
    pieces = [piece.strip() for piece in sentence.passage.pieces[start:end]]
    is_name = all(piece[0].isupper() for piece in (pieces[0], pieces[-1]))
    has_overlap = (
        sum(start < other_end and other_start < end for _, (other_start, other_end) in event.arguments) > 1
    )
    has_article = len(pieces) > 1 and pieces[0].lower() in ("a", "an", "the")
    return has_overlap or has_article or (len(pieces) > 1 and not is_name and pieces[-1].islower())


@cache
def _load_mappings() -> Any:
    return read_yaml(TEMPLATES / "corpus_to_news.yaml")


def _label_sentences(corpus: Corpus) -> list[LabelledSentence]:
    labelled_sentences = []
    for document in corpus.documents:
        windows = split_sentences(document.text)
        if not windows:
            continue
        sentences = []
        # An exhaustive corpus without mention labels uses its argument spans as mentions.
        spans = document.mentions or [
            argument for event in document.events for argument in event.arguments if corpus.is_exhaustive
        ]
        mentions = sorted((span.start, span.end) for span in spans)
        for start, end, _ in windows:
            passage = Passage(document.text[start:end], start)
            sentence_mentions = mentions[bisect_right(mentions, (start,)) : bisect_right(mentions, (end,))]
            mention_ranges = sorted(
                {word_range for span in sentence_mentions if (word_range := passage.get_word_range(*span))}
            )
            sentences.append(LabelledSentence(document.id, passage, mention_ranges if mentions else None))
        for event in document.events:
            sentence = sentences[find_sentence_index(windows, event.start)]
            if trigger := sentence.passage.get_word_range(event.start, event.end):
                argument_ranges = [
                    (argument.role, sentence.passage.get_word_range(argument.start, argument.end))
                    for argument in event.arguments
                ]
                arguments = [(role, word_range) for role, word_range in argument_ranges if word_range]
                sentence.events.append(LabelledEvent(event.type, trigger, arguments))
        labelled_sentences += [
            sentence for sentence in sentences if sentence.events or corpus.labels_other_words
        ]
    return labelled_sentences


def _map_sentence_to_news_ontology(
    sentence: LabelledSentence, mapping: dict[str, Any], news_ontology: Ontology
) -> LabelledSentence:
    mapped_sentence = replace(sentence, events=[], ambiguous_triggers=[], other_events=[])
    for event in sentence.events:
        equivalent_types = [
            type_name
            for prefix, type_name in mapping["equivalent_types"].items()
            if event.type.startswith(prefix)
        ]
        possible_types = [
            type_name
            for prefix, type_names in mapping["supertypes"].items()
            if event.type.startswith(prefix)
            for type_name in type_names
        ]
        trigger_stem = stem_word(sentence.passage.pieces[event.trigger[0]])
        type_names = equivalent_types or [
            type_name
            for type_name in possible_types
            if trigger_stem in map(stem_word, news_ontology.events[type_name].triggers)
        ]
        if type_names:
            roles = news_ontology.events[type_names[0]].role_names
            arguments = []
            for role, word_range in event.arguments:
                candidate_roles = [*mapping["roles"].get(role, []), role.capitalize()]
                arguments += [
                    (candidate_role, word_range)
                    for candidate_role in candidate_roles
                    if candidate_role in roles
                ][:1]
            mapped_sentence.events.append(LabelledEvent(type_names[0], event.trigger, arguments))
        else:
            mapped_sentence.ambiguous_triggers += [(event.trigger, type_name) for type_name in possible_types]
            mapped_sentence.other_events.append(event.trigger)
    return mapped_sentence
