from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.core.collection import Sentence
from rolecall.core.events import DocumentBatch, Mention, TextEvent
from rolecall.core.sentences import find_sentence_index
from rolecall.extraction.participants.arguments import ArgumentDescriber
from rolecall.extraction.participants.sections import (
    SECTION_SENTENCE_COUNT,
    Section,
    split_by_sentence_count,
    split_sections,
)
from rolecall.extraction.participants.weights import resolve_participant_weights
from rolecall.runtime.stage import Annotator, CacheParameters
from rolecall.utils.rows import Row

_MENTION_TYPE = pa.struct(
    {**dict.fromkeys(("start", "end", "head"), pa.int64()), "name": pa.string(), "is_person": pa.bool_()}
)
_ARGUMENT_COLUMNS = pa.schema({"phrase": pa.string(), "name": pa.string(), "count": pa.int64()})
_SENTENCE_TYPE = pa.struct({"labels": pa.binary(), "mentions": pa.list_(_MENTION_TYPE)})


class ArgumentGroup(NamedTuple):
    """The arguments of `event` in the sentence at `sentence_index` of `section`."""

    event: TextEvent
    arguments: list[Mention]
    section: Section
    sentence_index: int


@dataclass(frozen=True, eq=False)
class ResolveParticipants(Annotator[Section]):
    """The parse of each sentence of a document, and the full names of its mentions.

    A row depends only on the text, so it is reused with other thresholds, events and ontologies.
    """

    name = "resolve_participants"
    schema = pa.schema({"sentences": pa.list_(_SENTENCE_TYPE)})
    output_columns = MappingProxyType({"arguments": _ARGUMENT_COLUMNS})

    def get_cache_parameters(self) -> CacheParameters:
        return {"heads": [weights.revision for weights in resolve_participant_weights()]}

    def select_items(self, batch: DocumentBatch) -> Iterable[Section]:
        return {group.section.key: group.section for group in self._group_arguments(batch)}.values()

    def select_sentences(self, batch: DocumentBatch) -> Iterable[Sentence]:
        return (sentence for section in self.select_items(batch) for sentence in section.sentences)

    def get_item_key(self, item: Section) -> str:
        return item.key

    def get_input_keys(self, item: Section) -> Iterable[str]:
        return (sentence.key for sentence in item.sentences)

    def split_into_shards(self, items: Mapping[str, Section]) -> Iterator[dict[str, Section]]:
        return split_by_sentence_count(items, self.settings.shard_size)

    def compute_rows(self, items: Sequence[Section]) -> Iterator[Row]:
        from rolecall.extraction.participants.coreference import resolve_names
        from rolecall.extraction.participants.parsed_document import ParsedDocument
        from rolecall.models.coreference_head import CoreferenceHead
        from rolecall.models.syntax_head import SyntaxHead
        from rolecall.models.weights import load_head

        assert self.features, "the pipeline encodes the sentences of select_sentences"
        weights = resolve_participant_weights()
        syntax_head = load_head(SyntaxHead, weights.syntax)
        coreference_head = load_head(CoreferenceHead, weights.coreference)
        vectors = read_vectors(self.features, (key for item in items for key in self.get_input_keys(item)))
        for section in items:
            document = ParsedDocument(syntax_head, section.sentences, vectors)
            sentences: list[Row] = [{"labels": labels, "mentions": []} for labels in document.labels]
            for mention, name in zip(
                document.mentions, resolve_names(coreference_head, document), strict=True
            ):
                if name:
                    sentences[mention.sentence_index]["mentions"].append(
                        {
                            "start": mention.indices.start,
                            "end": mention.indices.stop,
                            "head": mention.head,
                            "name": name.text,
                            "is_person": name.is_person,
                        }
                    )
            yield {"sentences": sentences}

    def set_annotations(self, batch: DocumentBatch, rows: Table) -> None:
        groups = list(self._group_arguments(batch))
        rows_by_key = rows.read(group.section.key for group in groups)
        for event, arguments, section, index in groups:
            describer = ArgumentDescriber(
                section.sentences[index], rows_by_key[section.key]["sentences"][index]
            )
            participants = describer.describe_arguments(arguments, (event.start, event.end))
            for argument, participant in zip(arguments, participants, strict=True):
                argument.annotations |= participant._asdict()

    def _group_arguments(self, batch: DocumentBatch) -> Iterator[ArgumentGroup]:
        """Yield the candidates that reach `role_threshold`. The others affect no column."""
        sections_by_document: dict[str, list[Section]] = {}
        for event in batch.text_events:
            document_id, sentences = event.article.document.id, event.article.sentences
            arguments_by_sentence = defaultdict(list)
            for candidate in event.candidates:
                if candidate.role and candidate.score >= self.settings.role_threshold:
                    # A given span may start before the sentence of its event, in which its words are.
                    is_in_event_sentence = candidate.end > event.sentence.start
                    start = (
                        max(candidate.start, event.sentence.start)
                        if is_in_event_sentence
                        else candidate.start
                    )
                    arguments_by_sentence[find_sentence_index(sentences, start)].append(candidate)
            for index, arguments in arguments_by_sentence.items():
                if document_id not in sections_by_document:
                    sections_by_document[document_id] = split_sections(sentences)
                section = sections_by_document[document_id][index // SECTION_SENTENCE_COUNT]
                yield ArgumentGroup(event, arguments, section, index - section.start_index)
