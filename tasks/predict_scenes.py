from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.config.ontology import Ontology
from rolecall.core.photos import Photo
from rolecall.models.scenes import predict_event_type
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.tasks.encode_phrases import read_phrase_vectors
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class PredictScenes(Stage[Photo]):
    """Predicts the most probable event type of each photo."""

    features: Table
    phrases: Table
    ontology: Ontology

    name = "predict_scenes"
    schema = pa.schema({"type": pa.string(), "score": pa.float64()})
    is_distributed = False

    def get_cache_parameters(self) -> CacheParameters:
        return {"ontology": hash_json(list(self.ontology.scenes.items()), self.ontology.no_event)}

    def get_item_key(self, item: Photo) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Photo]) -> Iterator[Row]:
        scene_vectors = read_vectors(self.features, (photo.key for photo in items))
        phrase_vectors = read_phrase_vectors(self.phrases, list_scene_phrases(self.ontology))
        for photo in items:
            event_type, score = predict_event_type(scene_vectors[photo.key], self.ontology, phrase_vectors)
            yield {"type": event_type, "score": round(score, 4)}


def list_scene_phrases(ontology: Ontology) -> list[str]:
    return [phrase for phrases in (*ontology.scenes.values(), ontology.no_event) for phrase in phrases]
