"""Phrase arguments: any word range is a candidate, and spans may be nested or have several roles."""

from collections.abc import Iterable, Sequence

from rolecall.core.words import WordRange

MAX_PHRASE_WORDS = 30


def enumerate_phrases(word_count: int) -> list[WordRange]:
    return [
        (start, end)
        for start in range(word_count)
        for end in range(start + 1, min(start + MAX_PHRASE_WORDS, word_count) + 1)
    ]


def remove_overlaps(
    scored_spans: Iterable[tuple[int, str, float]], spans: Sequence[WordRange]
) -> list[tuple[int, str, float]]:
    """Apply non-maximum suppression per role to tuples of (index into `spans`, role, score)."""
    selected: list[tuple[int, str, float]] = []
    for index, role, score in sorted(scored_spans, key=lambda scored_span: -scored_span[2]):
        start, end = spans[index]
        if not any(
            role == other_role and start < spans[other_index][1] and spans[other_index][0] < end
            for other_index, other_role, _ in selected
        ):
            selected.append((index, role, score))
    return sorted(selected)
