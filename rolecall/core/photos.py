"""Photo decoding, with EXIF orientation applied and conversion to RGB."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from PIL import ExifTags, Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from rolecall.errors import RolecallError
from rolecall.utils.files import read_bytes
from rolecall.utils.hashing import hash_bytes, hash_json
from rolecall.utils.overrides import ignore_warnings, override_attribute

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "TIFF", "BMP", "AVIF", "HEIF"]
SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".jfif",
        ".png",
        ".webp",
        ".gif",
        ".tif",
        ".tiff",
        ".bmp",
        ".avif",
        ".heic",
        ".heif",
        ".hif",
    ]
)
MAX_PHOTO_BYTES = 256 << 20
MAX_PIXELS = 250_000_000
MAX_ASPECT_RATIO = 50
THUMBNAIL_SIDE = 640
# The keys are values of the EXIF Orientation tag.
ORIENTATION_TRANSPOSES: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()
# Pillow raises an error above twice `MAX_IMAGE_PIXELS`. Its default rejects 200-megapixel phone photos.
PIXEL_LIMIT = override_attribute(Image, "MAX_IMAGE_PIXELS", MAX_PIXELS // 2)


class PhotoError(RolecallError):
    """A photo failed after `ingest` had read it. `run_with_recovery` then ingests it again."""

    def __init__(self, file: Path, reason: str) -> None:
        super().__init__(file, reason)
        self.file, self.reason = file, reason

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}"


@dataclass(frozen=True)
class Photo:
    """`key` is the digest of the file's content. `width` and `height` are those of the upright photo."""

    key: str
    file: Path
    width: int = 0
    height: int = 0
    # Set for a Ray worker, which has no access to `file`.
    content: bytes | None = field(default=None, compare=False, repr=False)

    def read_content(self) -> bytes:
        """Return the file content, verified against `key` so that no result is cached under a wrong key."""
        try:
            content = self.content or read_bytes(self.file, MAX_PHOTO_BYTES)
        except RolecallError as error:
            raise PhotoError(self.file, str(error)) from error
        if hash_bytes(content) != self.key:
            raise PhotoError(self.file, "The photo changed during the run. Run again when it is complete.")
        return content

    def load_pixels(self, min_side: int) -> "Pixels":
        content = self.read_content()
        try:
            return open_photo(io.BytesIO(content), min_side)
        except RolecallError as error:
            raise PhotoError(self.file, str(error)) from error


@dataclass(frozen=True)
class Crop:
    photo: Photo
    box: Sequence[float]

    @property
    def key(self) -> str:
        return hash_json(self.photo.key, self.box)


class Pixels(NamedTuple):
    image: Image.Image
    width: int
    height: int

    @PIXEL_LIMIT
    def crop(self, box: Sequence[float]) -> Image.Image:
        """Return the region for `box`, given in full-size coordinates, clamped to at least one pixel."""
        scale = self.image.width / self.width
        left = min(max(int(box[0] * scale), 0), self.image.width - 1)
        top = min(max(int(box[1] * scale), 0), self.image.height - 1)
        right = min(max(round(box[2] * scale), left + 1), self.image.width)
        bottom = min(max(round(box[3] * scale), top + 1), self.image.height)
        return self.image.crop((left, top, right, bottom))


def open_photo(file: Path | io.BytesIO, min_side: int) -> Pixels:
    """Return upright RGB pixels, downscaled to no less than `min_side` per side, and the full size."""
    try:
        with PIXEL_LIMIT, ignore_warnings(), Image.open(file, formats=FORMATS) as source_image:
            width, height = source_image.size
            if max(width, height) > MAX_ASPECT_RATIO * min(width, height):
                raise ValueError(
                    f"the aspect ratio of {width} × {height} pixels exceeds {MAX_ASPECT_RATIO}:1"
                )
            # Pillow applies the orientation of a TIFF itself, and reports its upright size.
            orientation = (
                None
                if source_image.format == "TIFF"
                else source_image.getexif().get(ExifTags.Base.Orientation)
            )
            if orientation in (5, 6, 7, 8):
                width, height = height, width
            source_image.draft("RGB", (min_side, min_side))
            source_image.load()
            # `ImageOps.exif_transpose` also rewrites the other tags, and fails on one of a wrong type.
            transpose = ORIENTATION_TRANSPOSES.get(orientation)
            image = to_rgb(source_image if transpose is None else source_image.transpose(transpose))
            return Pixels(image.reduce(max(1, min(image.size) // min_side)), width, height)
    except Image.DecompressionBombError as error:
        raise RolecallError(
            f"The photo has more than the limit of {MAX_PIXELS:,} pixels. Reduce it."
        ) from error
    except (UnidentifiedImageError, ImportError) as error:
        # After Ultralytics is imported, Pillow imports an optional HEIF library for any unidentified file.
        raise RolecallError(f"It is not a photo in a known format ({', '.join(FORMATS)}).") from error
    except Exception as error:  # Decoders raise errors of every type on corrupt files.
        raise RolecallError(f"The photo can't be decoded: {str(error).strip().rstrip('.')}.") from error


def create_thumbnail(pixels: Pixels) -> bytes:
    """Return a JPEG of at most `THUMBNAIL_SIDE` pixels per side, without metadata."""
    image, buffer = pixels.image.copy(), io.BytesIO()
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    image.info.clear()
    image.save(buffer, "JPEG", quality=75)
    return buffer.getvalue()


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda level: level / 256).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
