from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.core.collection import Article
from rolecall.ingestion.language import find_non_english_sentences
from rolecall.runtime.stage import Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class CheckLanguage(Stage[Article]):
    """Detects the indices of an article's non-English sentences, and their most frequent language."""

    name = "check_language"
    schema = pa.schema({"language": pa.string(), "foreign": pa.list_(pa.int64())})

    def get_item_key(self, item: Article) -> str:
        return hash_json(item.document.text, [sentence.start for sentence in item.sentences])

    def compute_rows(self, items: Sequence[Article]) -> Iterator[Row]:
        for article in items:
            texts = [sentence.text[sentence.start : sentence.end] for sentence in article.sentences]
            language, foreign_indices = find_non_english_sentences(texts)
            yield {"language": language, "foreign": foreign_indices}
