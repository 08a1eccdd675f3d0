from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from PIL.Image import Image

from rolecall.cache.features import VECTORS_SCHEMA, pack_arrays
from rolecall.core.photos import Crop
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.runtime.stage import Stage
from rolecall.utils.rows import Row

DECODED_SIDE = 896


@dataclass(frozen=True, eq=False)
class EncodeCrops(Stage[Crop]):
    """Computes an embedding for each box, cropped from its photo."""

    name = "encode_crops"
    schema = VECTORS_SCHEMA
    resource = "gpu"
    max_shard_size = 128
    opens_photos = True

    def get_required_models(self) -> list[ModelSpec]:
        return [get_model_spec(self.settings, "image_encoder")]

    def get_item_key(self, item: Crop) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Crop]) -> Iterator[Row]:
        from rolecall.models.image_encoder import load_image_encoder

        encoder = load_image_encoder(self.models["image_encoder"], self.load_device())
        return (
            pack_arrays(vectors=vector)
            for vector, _ in encoder.encode_images(_crop_images(items), quantized=True)
        )


def _crop_images(crops: Sequence[Crop]) -> Iterator[Image]:
    for photo, photo_crops in groupby(crops, lambda crop: crop.photo):
        pixels = photo.load_pixels(DECODED_SIDE)
        yield from (pixels.crop(crop.box) for crop in photo_crops)
