from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rolecall.cache.features import VECTORS_SCHEMA, Vectors, pack_arrays, read_vectors
from rolecall.cache.store import Table
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class EncodePhrases(Stage[str]):
    """Computes an embedding for each phrase that photos are compared with."""

    name = "encode_phrases"
    schema = VECTORS_SCHEMA
    resource = "gpu"

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, "image_encoder")]

    def get_item_key(self, item: str) -> str:
        return hash_json(item)

    def compute_rows(self, items: Sequence[str]) -> Iterator[Row]:
        from rolecall.models.phrase_encoder import load_phrase_encoder

        encoder = load_phrase_encoder(self.models["image_encoder"], self.load_device())
        return (pack_arrays(vectors=vector) for vector in encoder.encode_phrases(items))


def read_phrase_vectors(table: Table, phrases: Iterable[str]) -> dict[str, Vectors]:
    phrases_by_key = {hash_json(phrase): phrase for phrase in phrases}
    return {phrases_by_key[key]: vector for key, vector in read_vectors(table, phrases_by_key).items()}
