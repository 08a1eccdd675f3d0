"""Groups documents into stories: the blocks in which events without a day or a place are compared."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from rolecall.incidents.disjoint_sets import DisjointSets
from rolecall.incidents.linkage import average_sample_scores, merge_in_windows, select_samples
from rolecall.incidents.mentions import DOCUMENT_LAYOUT
from rolecall.incidents.signatures import Matrix
from rolecall.utils.sorted_spool import SortedSpool
from rolecall.utils.spool import Spool

# Two documents are compared if they share one of their first terms, and are in one window by date.
KEY_TERM_COUNT, POSTING_WINDOW_SIZE, POSTING_WINDOW_OVERLAP = 5, 48, 8
# The share of names, as opposed to all words, in the similarity of two documents.
NAME_WEIGHT = 0.25
MIN_NEIGHBOUR_SIMILARITY, MIN_STORY_SIMILARITY = 0.2, 0.19
MAX_SAMPLES = 4


class Story(NamedTuple):
    document_index: int
    samples: tuple[bytes, ...]
    size: int


class StoryIndex:
    """Call `add_document` for each document, then `build_stories`, then `get_story_id`.

    Links between neighbours form components. These may chain unrelated documents, so average linkage then
    splits each component into stories.
    """

    def __init__(self) -> None:
        self._components, self._stories = DisjointSets(), DisjointSets()
        self._postings, self._documents = SortedSpool(Story._make), Spool[tuple[str, int, bytes]]()

    def add_document(self, digest: int, sort_key: str, signature: bytes, terms: Sequence[int]) -> int:
        """Return the index of the document. `signature` and `terms` come from `build_document_signature`."""
        self._components.add_element(digest)
        document = Story(self._stories.add_element(digest), (signature,), 1)
        self._documents.append((sort_key, document.document_index, signature))
        for term in terms[:KEY_TERM_COUNT]:
            self._postings.add_item(str(term), sort_key, document)
        return document.document_index

    def build_stories(self) -> None:
        for postings in self._postings.iterate_groups():
            window = list(islice(postings, 1))
            while new_postings := list(islice(postings, POSTING_WINDOW_SIZE - POSTING_WINDOW_OVERLAP)):
                window = window[-POSTING_WINDOW_OVERLAP:] + new_postings
                self._link_neighbours(window)
        components = SortedSpool(Story._make)
        for sort_key, index, signature in self._documents:
            components.add_item(self._components.get_set_id(index), sort_key, Story(index, (signature,), 1))
        for documents in components.iterate_groups():
            for _ in merge_in_windows(documents, _score_stories, self._merge_stories):
                pass

    def get_story_id(self, index: int) -> str:
        return self._stories.get_set_id(index)

    def _link_neighbours(self, documents: Sequence[Story]) -> None:
        """Link each document to the most similar one before it."""
        scores = np.tril(_compare_stories(documents), -1)
        neighbours = scores.argmax(1).tolist()
        for row in np.flatnonzero(scores.max(1) >= MIN_NEIGHBOUR_SIMILARITY).tolist():
            self._components.merge_sets(
                documents[row].document_index, documents[neighbours[row]].document_index
            )

    def _merge_stories(self, stories: Sequence[Story]) -> Story:
        first_index = stories[0].document_index
        for story in stories[1:]:
            self._stories.merge_sets(first_index, story.document_index)
        return Story(first_index, select_samples(stories, MAX_SAMPLES), sum(story.size for story in stories))


def _score_stories(stories: Sequence[Story]) -> Matrix:
    return _compare_stories(stories) - MIN_STORY_SIMILARITY


def _compare_stories(stories: Sequence[Story]) -> Matrix:
    similarities, _ = DOCUMENT_LAYOUT.compare_signatures(
        [[sample for story in stories for sample in story.samples]]
    )
    words, names = similarities[:, 0].astype(np.float64)
    return average_sample_scores((1 - NAME_WEIGHT) * words + NAME_WEIGHT * names, stories)
