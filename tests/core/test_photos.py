"""Photo decoding. Box coordinates refer to the full-size photo after EXIF orientation."""

import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from rolecall.core.photos import Pixels, create_thumbnail, open_photo
from rolecall.errors import RolecallError

RED = (255, 0, 0)
# By EXIF orientation, the transpose that converts the upright image to the stored one.
STORAGE_TRANSPOSES = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


class RedDetector:
    """A deterministic detector that returns the bounding box of the red pixels."""

    def detect_objects(self, image):
        pixel_values = np.asarray(image).astype(int)
        rows, columns = np.nonzero(pixel_values[..., 0] - pixel_values[..., 1] > 128)
        return [
            (
                [
                    float(coordinate)
                    for coordinate in (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
                ],
                "red",
                1,
            )
        ]


class ListDetector(list):
    def detect_objects(self, image):
        return self


def encode_photo(size, box, orientation, image_format):
    image, exif, file = Image.new("RGB", size, "white"), Image.Exif(), io.BytesIO()
    image.paste(RED, box)
    exif[ExifTags.Base.Orientation] = orientation
    (image.transpose(STORAGE_TRANSPOSES[orientation]) if orientation > 1 else image).save(
        file, image_format, exif=exif.tobytes()
    )
    return file


@st.composite
def draw_size_and_box(draw):
    width, height = draw(st.integers(128, 500)), draw(st.integers(128, 500))
    left, top = draw(st.integers(0, width - 64)), draw(st.integers(0, height - 64))
    right, bottom = draw(st.integers(left + 64, width)), draw(st.integers(top + 64, height))
    return (width, height), (left, top, right, bottom)


@pytest.fixture(scope="module")
def find_objects():
    # Import inside the fixture, because the module imports PyTorch.
    from rolecall.models.detectors import find_objects

    return find_objects


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "TIFF"])
@given(
    size_and_box=draw_size_and_box(), orientation=st.integers(1, 8), min_side=st.sampled_from([64, 100, 1000])
)
def test_boxes_and_crops_are_correct_after_orientation_and_downscaling(
    find_objects, image_format, size_and_box, orientation, min_side
):
    size, box = size_and_box
    pixels = open_photo(encode_photo(size, box, orientation, image_format), min_side)
    assert (pixels.width, pixels.height) == size
    assert min(pixels.image.size) >= min(min_side, *size)
    (detection,) = find_objects(RedDetector(), pixels)
    scale_factor = pixels.width / pixels.image.width
    assert detection.box == pytest.approx(box, abs=2 * scale_factor + 1)
    crop = pixels.crop(box)
    assert np.median(np.asarray(crop), axis=(0, 1)) == pytest.approx(RED, abs=30)
    assert crop.size == pytest.approx(
        ((box[2] - box[0]) / scale_factor, (box[3] - box[1]) / scale_factor), abs=2
    )


@pytest.mark.parametrize("image_format", ["HEIF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_orientation_is_applied_once_for_phone_formats(find_objects, image_format, orientation):
    pixels = open_photo(encode_photo((320, 200), (20, 40, 120, 100), orientation, image_format), 100)
    assert (pixels.width, pixels.height) == (320, 200)
    assert find_objects(RedDetector(), pixels)[0].box == pytest.approx((20, 40, 120, 100), abs=4)


@given(box=st.lists(st.floats(-1000, 1000), min_size=4, max_size=4))
def test_crops_and_detections_are_clamped_to_image_bounds(find_objects, box):
    pixels = Pixels(Image.new("RGB", (40, 30), RED), 400, 300)
    crop = pixels.crop(box)
    assert crop.getcolors() == [(crop.width * crop.height, RED)]
    for detection in find_objects(ListDetector([(box, "bus", 0.9)]), pixels):
        left, top, right, bottom = detection.box
        assert 0 <= left < right <= 400
        assert 0 <= top < bottom <= 300


def test_detections_are_deduplicated_and_sorted_by_score(find_objects):
    raw_detections = [
        ([0, 0, 20, 20], "bus", 0.5),
        ([0, 0, 20, 21], "bus", 0.8),
        ([0, 0, 20, 20], "person", 0.9),
    ]
    detections = find_objects(ListDetector(raw_detections), Pixels(Image.new("RGB", (40, 30)), 400, 300))
    assert [(detection.label, detection.box) for detection in detections] == [
        ("person", (0, 0, 200, 200)),
        ("bus", (0, 0, 200, 210)),
    ]


@pytest.mark.parametrize(
    ("mode", "colour", "image_format", "expected_pixel"),
    [
        ("RGBA", (0, 0, 0, 0), "PNG", (255, 255, 255)),
        ("I;16", 32768, "PNG", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "JPEG", RED),
        ("P", RED, "GIF", RED),
        ("L", 90, "JPEG", (90, 90, 90)),
        ("LA", (0, 0), "PNG", (255, 255, 255)),
        ("I;16", 32768, "TIFF", (128, 128, 128)),
        ("I;16B", 32768, "TIFF", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "TIFF", RED),
        ("RGBA", (0, 0, 0, 0), "WEBP", (255, 255, 255)),
    ],
)
def test_colour_modes_are_converted_to_rgb(tmp_path, mode, colour, image_format, expected_pixel):
    Image.new(mode, (32, 32), colour).save(tmp_path / "photo", image_format)
    assert open_photo(tmp_path / "photo", 32).image.getpixel((9, 9)) == pytest.approx(expected_pixel, abs=3)


def test_thumbnail_is_upright_and_has_no_metadata():
    pixels = open_photo(encode_photo((200, 100), (0, 0, 50, 50), 6, "JPEG"), 100)
    thumbnail = Image.open(io.BytesIO(create_thumbnail(pixels)))
    assert (thumbnail.size, dict(thumbnail.getexif())) == ((200, 100), {})


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF"])
@pytest.mark.parametrize("kept_fraction", [0, 0.1, 0.8])
def test_truncated_photo_raises_rolecall_error(tmp_path, image_format, kept_fraction):
    content = encode_photo((200, 100), (0, 0, 50, 50), 1, image_format).getvalue()
    (tmp_path / "photo").write_bytes(content[: int(kept_fraction * len(content))])
    with pytest.raises(RolecallError, match="photo"):
        open_photo(tmp_path / "photo", 100)
