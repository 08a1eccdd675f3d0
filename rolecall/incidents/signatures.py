"""Fixed-size bit sets of hashed terms, whose pairwise similarities take a few array operations."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, filterfalse
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.float64]

WORD = re.compile(r"[^\W_]+")
# Truncation conflates most inflections, at a small fraction of the cost of a stemmer.
TERM_LENGTH = 6
_STOP_WORD_LIST = """
a about according after again against ago all also am an and another any are around as at back be because been
before being between both but by can could d day did do does down during each even few first for from get had
has have he her here hers him his how however i if in including into is it its just last least like ll m made
make many may me more most mr mrs ms much my near new news no not now of off officials on one only or other
others our out over own people re reported reports s said same say says several she should since so some still
such t than that the their them then there these they this those through time to told under until up us ve
very was we were what when where which while who whom whose will with would year years yet you your
"""
STOP_WORDS = frozenset(_STOP_WORD_LIST.split())


@lru_cache(maxsize=1 << 15)
def get_term(token: str) -> int:
    """Return a hash of the start of the first word in `token` that is no stop word, or 0."""
    words = (word for word in WORD.findall(token.lower()) if word not in STOP_WORDS)
    return hash_text(word.removesuffix("s")[:TERM_LENGTH]) if (word := next(words, None)) else 0


def hash_text(text: str) -> int:
    # CRC-32 is linear, so the multiplication decorrelates the low bits of similar texts.
    return (crc32(text.encode(errors="surrogatepass")) * 0x9E3779B97F4A7C15 >> 24) % (1 << 31) + 1


def list_terms(text: str) -> list[int]:
    return list(filter(None, map(get_term, text.split())))


def list_name_tokens(tokens: Sequence[str]) -> list[str]:
    """Return the capitalized `tokens` that never occur in lower case."""
    distinct_tokens = set(tokens)
    return [
        token
        for token in filterfalse(str.islower, tokens)
        if token[0].isupper() and token.lower() not in distinct_tokens
    ]


def select_frequent_terms(tokens: Iterable[str], limit: int) -> list[int]:
    """Return the `limit` most frequent terms of `tokens`. Ties go to the first occurrence."""
    counts = Counter(filter(None, map(get_term, tokens)))
    return sorted(counts, key=counts.__getitem__, reverse=True)[:limit]


def pack_trigger_vector(word_vectors: NDArray[np.float16], start: int, end: int) -> bytes:
    """Return one bit for each channel: whether the words `start:end` exceed the mean of their sentence."""
    vectors = word_vectors.astype(np.float32)
    return np.packbits(vectors[start:end].mean(0) > vectors.mean(0)).tobytes()


class SignatureLayout:
    """The fields of a signature, which is the concatenation of their bit sets. Sizes are multiples of 64."""

    def __init__(self, bit_counts: Mapping[str, int]) -> None:
        self.bit_counts, self.byte_count = bit_counts, sum(bit_counts.values()) // 8
        offsets = [0, *accumulate(bit_counts.values())][:-1]
        self._bit_offsets, self._word_offsets = (
            dict(zip(bit_counts, offsets, strict=True)),
            np.array(offsets) // 64,
        )

    def pack_terms(self, terms_by_field: Mapping[str, Iterable[int]]) -> int:
        """Return a signature as a little-endian integer. A field that is not in `terms_by_field` is empty."""
        signature = 0
        for name, terms in terms_by_field.items():
            bits, bit_count = 0, self.bit_counts[name]
            for term in terms:
                bits |= 1 << term % bit_count
            signature |= bits << self._bit_offsets[name]
        return signature

    def compare_signatures(
        self, blocks: Sequence[Sequence[bytes]]
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Return arrays [field, block, row, column]: cosine similarities, and whether both sets have a bit.

        All `blocks` have the same number of signatures.
        """
        if len(blocks) == 1 and len(distinct_signatures := list(dict.fromkeys(blocks[0]))) < len(blocks[0]):
            # Copies of one report are common, and are compared once.
            indices = {signature: index for index, signature in enumerate(distinct_signatures)}
            rows = [indices[signature] for signature in blocks[0]]
            similarities, are_filled = self.compare_signatures([distinct_signatures])
            return similarities.take(rows, 2).take(rows, 3), are_filled.take(rows, 2).take(rows, 3)
        words = np.frombuffer(b"".join(chain.from_iterable(blocks)), np.uint64).reshape(
            len(blocks), -1, self.byte_count // 8
        )
        shared_bits = np.bitwise_count(words[:, :, None] & words[:, None])
        overlaps = (
            np.add.reduceat(shared_bits, self._word_offsets, 3, np.uint16)
            .transpose(3, 0, 1, 2)
            .astype(np.float32, "C")
        )
        sizes = overlaps.diagonal(0, 2, 3)
        products = sizes[..., None] * sizes[:, :, None]
        return overlaps / np.sqrt(np.maximum(products, 1)), products > 0
