"""Normalizes place names to the keys of the gazetteer's index."""

import re
import unicodedata
from functools import lru_cache

# NFKD does not decompose these letters.
_CHARACTER_TABLE = str.maketrans(
    {"\u0131": "i", "ł": "l", "ø": "o", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "ħ": "h", "ə": "a"}
    | dict.fromkeys("'’‘`.\u02bb\u02bc\u02bf\u02be\u00ad")
)
_DIACRITICS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_EXPANSIONS = {"st": "saint", "ft": "fort", "mt": "mount"}


@lru_cache(maxsize=50_000)
def normalize_name(name: str) -> str:
    """Return `name` in lower case, without diacritics and punctuation: "St. John's" is "saint johns"."""
    text = _DIACRITICS.sub("", unicodedata.normalize("NFKD", name.casefold())).translate(_CHARACTER_TABLE)
    return " ".join(_EXPANSIONS.get(word, word) for word in _WORD.findall(text))
