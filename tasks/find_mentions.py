from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.core.events import WORD_RANGES_TYPE
from rolecall.core.mention_boundaries import correct_mention_boundaries
from rolecall.core.words import Encodable
from rolecall.models.hub import ResolvedModel
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.utils.rows import Row

MENTIONS_SCHEMA = pa.schema({"mentions": WORD_RANGES_TYPE})


@dataclass(frozen=True, eq=False)
class FindMentions(Stage[Encodable]):
    """Predicts each sentence's candidate argument spans with the mention head."""

    features: Table
    weights: ResolvedModel

    name = "find_mentions"
    schema = MENTIONS_SCHEMA

    def get_cache_parameters(self) -> CacheParameters:
        return {"head": self.weights.revision}

    def get_item_key(self, item: Encodable) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Encodable]) -> Iterator[Row]:
        from rolecall.models.mention_head import MentionHead
        from rolecall.models.weights import load_head

        head = load_head(MentionHead, self.weights)
        vectors = read_vectors(self.features, (sentence.key for sentence in items))
        for sentence in items:
            mentions = head.find_mentions(vectors[sentence.key])
            yield {"mentions": correct_mention_boundaries(mentions, sentence.pieces)}
