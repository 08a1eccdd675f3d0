"""Splits a long document into sections, so that the memory for resolving its names is bounded."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from rolecall.core.collection import Sentence
from rolecall.utils.hashing import hash_json

SECTION_SENTENCE_COUNT = 768
# The sentences before and after a section from which its mentions can also take names.
CONTEXT_SENTENCE_COUNT = 128


@dataclass(frozen=True)
class Section:
    """Consecutive sentences of a document, including the context. The first has the index `start_index`."""

    sentences: Sequence[Sentence]
    start_index: int

    @cached_property
    def key(self) -> str:
        # `Sentence.key` omits the letter case of upper-case text, which names keep.
        return hash_json(
            [
                (text[start:end], partition_start - start, min(partition_end, end) - start)
                for text, start, end, partition_start, partition_end, _ in self.sentences
            ]
        )


def split_sections(sentences: Sequence[Sentence]) -> list[Section]:
    """Return sections such that sentence `index` belongs to section `index // SECTION_SENTENCE_COUNT`."""
    sections = []
    for index in range(0, len(sentences), SECTION_SENTENCE_COUNT):
        start, end = (
            max(0, index - CONTEXT_SENTENCE_COUNT),
            index + SECTION_SENTENCE_COUNT + CONTEXT_SENTENCE_COUNT,
        )
        sections.append(Section(sentences[start:end], start))
    return sections


class HasSentences(Protocol):
    @property
    def sentences(self) -> Sequence[Sentence]: ...


def split_by_sentence_count[Item: HasSentences](
    items: Mapping[str, Item], shard_size: int
) -> Iterator[dict[str, Item]]:
    """End a shard when it has `shard_size` sentences, which bounds the word vectors in memory."""
    shard: dict[str, Item] = {}
    sentence_count = 0
    for key, item in items.items():
        shard[key] = item
        sentence_count += len(item.sentences)
        if sentence_count >= shard_size:
            yield shard
            shard, sentence_count = {}, 0
    if shard:
        yield shard
