"""A sentence with the syntax head's predictions."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rolecall.core.syntax_labels import ENTITY_TYPES, NAME_TAGS, RELATIONS, TAGS
from rolecall.core.words import Passage


@dataclass
class ParsedSentence:
    """Parallel lists with one item for each word. `parents` is predicted greedily and may contain cycles."""

    # Normalized, in lower case.
    words: list[str]
    offsets: list[tuple[int, int]]
    tags: list[str]
    entity_types: list[str]
    name_tags: list[str]
    parents: list[int]
    relations: list[str]

    @cached_property
    def _children(self) -> dict[int, list[int]]:
        children: dict[int, list[int]] = {}
        for index, parent in enumerate(self.parents):
            if index != parent:
                children.setdefault(parent, []).append(index)
        return children

    def get_children(self, index: int, *relations: str) -> list[int]:
        return [child for child in self._children.get(index, ()) if self.relations[child] in relations]

    def has_child(self, index: int, words: Collection[str]) -> bool:
        return any(self.words[child] in words for child in self._children.get(index, ()))

    def get_word(self, index: int) -> str:
        """Return the word at `index`, or an empty string if `index` is out of range."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_attached(self, index: int) -> bool:
        """Return whether the word at `index` follows the previous word without white space."""
        return 0 < index < len(self.words) and self.offsets[index - 1][1] == self.offsets[index][0]

    def find_head(self, start: int, end: int) -> int:
        """Return the index of the syntactic head of the words from `start` to `end`, exclusive."""
        indices = range(start, end)
        roots = [
            index for index in indices if self.parents[index] not in indices or self.parents[index] == index
        ]
        nominals = [index for index in roots if self.tags[index].startswith(("NN", "PRP"))]
        # Two words that modify one outside the range are roots; the last of a flat sequence is its head.
        heads = [index for index in nominals if self.relations[index] != "compound"]
        return heads[0] if heads else (nominals or roots or indices)[-1]


def decode_labels(passage: Passage, labels: bytes) -> ParsedSentence:
    """Return `passage` with `labels`, the bytes of its matrix from `SyntaxHead.predict_labels`."""
    tags, entity_types, name_tags, parents, relations = (
        np.frombuffer(labels, np.int16).reshape(5, -1).tolist()
    )
    return ParsedSentence(
        words=[piece.strip().lower() for piece in passage.pieces],
        offsets=passage.words,
        tags=[TAGS[index] for index in tags],
        entity_types=[ENTITY_TYPES[index] for index in entity_types],
        name_tags=[NAME_TAGS[index] for index in name_tags],
        parents=parents,
        relations=[RELATIONS[index] for index in relations],
    )
