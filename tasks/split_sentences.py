from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.core.collection import build_sentences
from rolecall.core.sentences import split_sentences
from rolecall.runtime.stage import Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row

_OFFSET_FIELDS = dict.fromkeys(("start", "end", "partition_start", "partition_end"), pa.int64())


@dataclass(frozen=True, eq=False)
class SplitSentences(Stage[str]):
    """Computes the offsets and the key of each sentence of a text."""

    name = "ingest"
    schema = pa.schema({"sentences": pa.list_(pa.struct(_OFFSET_FIELDS | {"key": pa.string()}))})

    def get_item_key(self, item: str) -> str:
        return hash_json(item)

    def compute_rows(self, items: Sequence[str]) -> Iterator[Row]:
        for text in items:
            sentences = build_sentences(text, split_sentences(text))
            yield {
                "sentences": [
                    {name: getattr(sentence, name) for name in (*_OFFSET_FIELDS, "key")}
                    for sentence in sentences
                ]
            }
