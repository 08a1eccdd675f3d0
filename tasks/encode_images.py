from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import get_tensor_fields, pack_arrays
from rolecall.core.photos import Photo
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.utils.rows import Row

DECODED_SIDE = 448


@dataclass(frozen=True, eq=False)
class EncodeImages(Stage[Photo]):
    """Computes an embedding for each photo and for each of its patches."""

    model_setting: str = "image_encoder"
    trainable_layers: int | str = 0

    name = "encode_images"
    resource = "gpu"
    max_shard_size = 64
    opens_photos = True

    @property
    def schema(self) -> pa.Schema:
        return pa.schema(get_tensor_fields(*([] if self.trainable_layers else ["vectors"]), "patches"))

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, self.model_setting)]

    def get_cache_parameters(self) -> CacheParameters:
        return {"trainable_layers": self.trainable_layers}

    def get_item_key(self, item: Photo) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Photo]) -> Iterator[Row]:
        from rolecall.models.image_encoder import load_image_encoder

        encoder = load_image_encoder(self.models[self.model_setting], self.load_device())
        images = (photo.load_pixels(DECODED_SIDE).image for photo in items)
        if self.trainable_layers:
            return (
                pack_arrays(patches=states)
                for states in encoder.encode_frozen_layers(images, self.trainable_layers)
            )
        return (
            pack_arrays(vectors=scene_vector, patches=patches)
            for scene_vector, patches in encoder.encode_images(images)
        )
