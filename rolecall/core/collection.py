"""The ingested input of a run: documents with their sentences and photos."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rolecall.core.documents import Document, Problem
from rolecall.core.photos import Photo
from rolecall.core.sentences import Window
from rolecall.core.words import Passage
from rolecall.utils.rows import Row, RowSource

# Cached because every stage and every grid cell tokenizes the same sentences.
_get_cached_passage = lru_cache(maxsize=4096)(Passage)


class Sentence(NamedTuple):
    """A sentence as offsets into `text`, so that a large collection keeps no tokens in memory.

    Only triggers that start from `partition_start` up to `partition_end` are assigned to it (see `Window`).
    """

    text: str
    start: int
    end: int
    partition_start: int
    partition_end: int
    key: str

    @property
    def passage(self) -> Passage:
        return _get_cached_passage(self.text[self.start : self.end], self.start)

    @property
    def pieces(self) -> list[str]:
        return self.passage.pieces


def build_sentences(text: str, windows: Sequence[Window]) -> list[Sentence]:
    """Return a sentence for each of `windows`, which are ranges of `text` in order."""
    bounds = pairwise([*(window.partition_start for window in windows), len(text)])
    return [
        Sentence(text, start, end, partition_start, partition_end, Passage(text[start:end]).key)
        for (start, end, _), (partition_start, partition_end) in zip(windows, bounds, strict=True)
    ]


@dataclass
class Article:
    document: Document
    sentences: list[Sentence]
    # The keys are the image paths in `document`. Unreadable photos are omitted.
    photos: dict[str, Photo]
    annotations: Row = field(default_factory=dict)


@dataclass
class Collection:
    articles: list[Article]
    thumbnails: RowSource
    problems: list[Problem] = field(default_factory=list)
