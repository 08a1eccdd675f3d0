from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import CHUNKS_SCHEMA, VECTORS_SCHEMA, pack_arrays, pack_chunks
from rolecall.core.words import Encodable
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class EncodeText(Stage[Encodable]):
    """Computes a vector per word or, with `trainable_layers`, the frozen layers' token states."""

    trainable_layers: int | str = 0

    name = "encode_text"
    resource = "gpu"

    @property
    def schema(self) -> pa.Schema:
        return CHUNKS_SCHEMA if self.trainable_layers else VECTORS_SCHEMA

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, "text_encoder")]

    def get_cache_parameters(self) -> CacheParameters:
        return {"layers": self.settings.text_layers, "trainable_layers": self.trainable_layers}

    def get_item_key(self, item: Encodable) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Encodable]) -> Iterator[Row]:
        from rolecall.models.text_encoder import load_text_encoder

        settings, device = self.settings, self.load_device()
        encoder = load_text_encoder(self.models["text_encoder"], settings.text_layers, device)
        words = [passage.pieces for passage in items]
        batch_tokens = device.batch_tokens if settings.batch_tokens == "auto" else settings.batch_tokens
        if self.trainable_layers:
            return map(pack_chunks, encoder.encode_frozen_layers(words, batch_tokens, self.trainable_layers))
        return (pack_arrays(vectors=vectors) for vectors in encoder.encode_sentences(words, batch_tokens))
