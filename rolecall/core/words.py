"""Word tokenization. Features are stored per word, and spans are ranges of words."""

import unicodedata
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

import regex
import snowballstemmer

from rolecall.utils.hashing import hash_json

WordRange = tuple[int, int]

_WORD = regex.compile(
    r"""(?:\p{L}\.){2,8}                                    # U.S.
      | \d{1,12}(?:[.,:]\d{1,12}){1,6}                      # 1,200.5
      | ['’](?:s|re|ve|ll|d|m|t)\b                          # the ending of army's
      | (?<![\w@])@\w{1,63}                                 # @tom_vale, but not an email address
      | [\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad]{0,63}
        (?: (?: (?<=\p{L})['’‘`](?!(?i:s|re|ve|ll|d|m|t)\b)(?=\p{L})  # O'Brien, Ma'arat
              | _ )                                         # tom_vale
            [\p{L}\p{N}\p{M}]{1,63} ){0,4}
      | [\U0001F1E6-\U0001F1FF]{2}(?=[\U0001F1E6-\U0001F1FF])  # a run of flags, where \X is quadratic
      | (?![\s\p{C}])\X""",
    regex.VERBOSE,
)
_NORMALIZATION_TABLE = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "\u00ad": None})


def find_words(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _WORD.finditer(text)]


@lru_cache(maxsize=100_000)
def stem_word(word: str) -> str:
    return str(snowballstemmer.stemmer("english").stemWord(word.strip().lower()))


class Encodable(Protocol):
    @property
    def key(self) -> str: ...
    @property
    def pieces(self) -> list[str]: ...


@dataclass(frozen=True)
class Passage:
    """A sentence, a window of a long one, or a phrase of the ontology."""

    text: str
    start: int = 0

    @cached_property
    def words(self) -> list[tuple[int, int]]:
        """The character offsets of each word in the document."""
        return [(self.start + start, self.start + end) for start, end in find_words(self.text)]

    @cached_property
    def pieces(self) -> list[str]:
        """The encoder's input words, with whitespace, quotes and Unicode form normalized."""
        pieces, previous_end = [], -1
        for start, end in self.words:
            word = self.text[start - self.start : end - self.start]
            space = "" if start == previous_end else " "
            pieces.append(space + unicodedata.normalize("NFKC", word).translate(_NORMALIZATION_TABLE))
            previous_end = end
        # Lowercase all-caps text such as headlines, on which the encoder is inaccurate.
        return [piece.lower() for piece in pieces] if self.text.isupper() and len(pieces) > 1 else pieces

    @cached_property
    def key(self) -> str:
        return hash_json(self.pieces)

    def get_word_range(self, start: int, end: int) -> WordRange | None:
        """Return the end-exclusive range of words that overlap the characters `start` to `end`, or None."""
        start_index = bisect_right(self.words, start, key=lambda word: word[1])
        end_index = bisect_left(self.words, end, key=lambda word: word[0])
        return (start_index, end_index) if start_index < end_index else None

    def get_offsets(self, words: WordRange) -> tuple[int, int]:
        return self.words[words[0]][0], self.words[words[1] - 1][1]
