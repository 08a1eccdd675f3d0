from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.core.events import Pairing
from rolecall.models.scenes import LOGIT_SCALE, compute_cosines
from rolecall.runtime.stage import Stage
from rolecall.tasks.encode_phrases import read_phrase_vectors
from rolecall.utils.rows import Row

# A sentence scores 0.5 when its cosine similarity with the photo is this far below the best sentence's,
SIMILARITY_MARGIN = 0.04
# or at this similarity, if that is higher: the photo may show an event that the text does not mention.
UNRELATED_SIMILARITY = -0.02


@dataclass(frozen=True, eq=False)
class LinkEvents(Stage[Pairing]):
    """Computes the probability that a photo event corefers with each text event of the same type."""

    features: Table
    phrases: Table

    name = "link_events"
    schema = pa.schema({"scores": pa.list_(pa.float64())})
    is_distributed = False

    def get_item_key(self, item: Pairing) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Pairing]) -> Iterator[Row]:
        scene_vectors = read_vectors(self.features, (pairing.photo.key for pairing in items))
        sentence_vectors = read_phrase_vectors(
            self.phrases, (sentence for pairing in items for sentence in pairing.sentences)
        )
        for pairing in items:
            similarities = compute_cosines(
                scene_vectors[pairing.photo.key], pairing.sentences, sentence_vectors
            )
            margins = similarities - max(similarities.max() - SIMILARITY_MARGIN, UNRELATED_SIMILARITY)
            yield {"scores": (1 / (1 + np.exp(-LOGIT_SCALE * margins))).round(4).tolist()}
