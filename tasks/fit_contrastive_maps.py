from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from rolecall.cache.features import get_tensor_fields, pack_arrays, read_vectors
from rolecall.cache.store import Table
from rolecall.core.photos import Crop
from rolecall.models.contrast import Projections, train_projections
from rolecall.runtime.stage import Stage
from rolecall.tasks.encode_phrases import read_phrase_vectors
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row

# Each labelled crop with the sentence of its role.
type TrainingPairs = Sequence[tuple[Crop, str]]


@dataclass(frozen=True, eq=False)
class FitContrastiveMaps(Stage[TrainingPairs]):
    """Trains the linear projections of GenEARL's contrastive baseline."""

    crops: Table
    phrases: Table

    name = "compare_crops"
    schema = pa.schema(get_tensor_fields(*Projections._fields))
    is_distributed = False

    def get_item_key(self, item: TrainingPairs) -> str:
        return hash_json([(crop.key, sentence) for crop, sentence in item], self.settings.seed)

    def compute_rows(self, items: Sequence[TrainingPairs]) -> Iterator[Row]:
        for pairs in items:
            crop_vectors = read_vectors(self.crops, (crop.key for crop, _ in pairs))
            sentence_vectors = read_phrase_vectors(self.phrases, (sentence for _, sentence in pairs))
            projections = train_projections(
                np.concatenate([crop_vectors[crop.key] for crop, _ in pairs]),
                np.concatenate([sentence_vectors[sentence] for _, sentence in pairs]),
                self.settings.seed,
            )
            yield pack_arrays(**projections._asdict())
