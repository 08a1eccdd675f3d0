"""Detection of non-English sentences. Inconclusive ones, such as names and short lines, count as English."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

# These words are rare in other languages, so most English sentences skip the classifier.
_ENGLISH_STOPWORDS = regex.compile(
    r"\b(?:the|and|with|that|this|from|were|have|been|they|their|said|which|would|after)\b"
)
# The lookbehind tries each token once, which keeps the search linear.
_IGNORED_TOKENS = regex.compile(
    r"(?<!\S)\S*(?:://|www\.|[@#_])\S*|\b(?:al|el|bin|ibn|abu|van|von|der|de|da|di|del|la)\b"
)
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}-]*")
# English function words that also occur in other languages, and so are not evidence of either.
_AMBIGUOUS_WORDS = regex.compile("an?|as|at|by|for|had|has|in|is|met|of|on|or|to|vs?|was")
# The classifier's codes for English, Nigerian Pidgin (which it confuses with English) and no language.
_ACCEPTED_LANGUAGES = ("en", "pcm", "zxx")
# The maximum probability of English for a non-English sentence: without its names, and in full.
MAX_PROBABILITIES = (0.1, 0.01)
# The minimum word counts, names excluded, to flag a sentence, and to skip it in a mostly English text.
MIN_WORDS, MIN_QUOTED_WORDS = 3, 8


def find_non_english_sentences(sentences: Sequence[str]) -> tuple[str, list[int]]:
    """Return the most frequent non-English language and the indices of the `sentences` to skip.

    If most of the text is non-English, the inconclusive sentences are skipped too.
    """
    languages_by_index = {
        index: language
        for index, text in enumerate(sentences)
        if (language := _detect_language(text, MIN_WORDS))
    }
    if not languages_by_index:
        return "", []
    language = Counter(languages_by_index.values()).most_common(1)[0][0]
    if sum(len(sentences[index]) for index in languages_by_index) > sum(map(len, sentences)) / 2:
        return language, [
            index
            for index, text in enumerate(sentences)
            if index in languages_by_index or _load_identifier().classify(text)[0] != "en"
        ]
    return language, [
        index for index in languages_by_index if _detect_language(sentences[index], MIN_QUOTED_WORDS)
    ]


def _detect_language(text: str, min_words: int) -> str | None:
    words = _WORD.findall(_IGNORED_TOKENS.sub(" ", text))
    if 12 * len(_ENGLISH_STOPWORDS.findall(text.lower())) >= len(words):
        return None
    letters = "".join(words).replace("-", "")
    if (non_latin_count := len(regex.findall(r"\P{Latin}", letters))) > len(letters) / 2:
        return str(_load_identifier().classify(text)[0]) if non_latin_count >= 2 * min_words else None
    # In uppercase text, names are indistinguishable from other words, so more words are required.
    common_words = [word.lower() for word in words if word.islower() or (text.isupper() and len(words) > 5)]
    if sum(not _AMBIGUOUS_WORDS.fullmatch(word) for word in common_words) < min_words:
        return None
    samples = (" ".join(common_words), text.lower() if text.isupper() else text)
    for sample, max_probability in zip(samples, MAX_PROBABILITIES, strict=True):
        probabilities = dict(_load_identifier().rank(sample))
        if sum(probabilities[language] for language in _ACCEPTED_LANGUAGES) > max_probability:
            return None
    return str(next(iter(probabilities)))


@cache
def _load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
