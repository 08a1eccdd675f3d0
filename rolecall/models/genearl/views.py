"""The image that a vision model receives for a photo or a box."""

from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image, ImageDraw

from rolecall.core.photos import Photo
from rolecall.utils.hashing import hash_json

MAX_IMAGE_SIDE = 1024
# The margin around a box, as a fraction of its longer side.
MARGIN = 0.25


class ImageView(NamedTuple):
    photo: Photo
    # "photo", or a value of the setting `object_view`.
    style: str = "photo"
    box: Sequence[float] = ()

    @property
    def key(self) -> str:
        return hash_json(self.photo.key, self.style, self.box)

    @property
    def encoder_view(self) -> "ImageView":
        """The view to encode: the whole photo if `style` is "patches", otherwise this view."""
        return ImageView(self.photo) if self.style == "patches" else self

    def render_image(self) -> Image.Image:
        pixels = self.photo.load_pixels(MAX_IMAGE_SIDE)
        image = pixels.image
        if self.style == "marked":
            scale, line_width = image.width / pixels.width, max(2, max(image.size) // 120)
            ImageDraw.Draw(image).rectangle(
                [scale * coordinate for coordinate in self.box], outline="red", width=line_width
            )
        elif self.style != "photo":
            left, top, right, bottom = self.box
            margin = MARGIN * max(right - left, bottom - top) if self.style == "surroundings" else 0
            image = pixels.crop((left - margin, top - margin, right + margin, bottom + margin))
        image.thumbnail((MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))
        # Remove metadata, such as EXIF location and time, so that it is not sent to an endpoint.
        image.info.clear()
        return image
