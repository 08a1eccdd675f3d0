import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.core.photos import THUMBNAIL_SIDE, Photo, create_thumbnail, open_photo
from rolecall.errors import RolecallError
from rolecall.runtime.stage import Stage
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class MeasurePhotos(Stage[Photo]):
    """Computes each photo's size after EXIF rotation and its thumbnail, or records its decoding error."""

    name = "ingest"
    schema = pa.schema(
        {"width": pa.int64(), "height": pa.int64(), "thumbnail": pa.binary(), "problem": pa.string()}
    )
    max_shard_size = 128
    is_distributed = False

    def get_item_key(self, item: Photo) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Photo]) -> Iterator[Row]:
        for photo in items:
            content = photo.read_content()
            try:
                pixels = open_photo(io.BytesIO(content), THUMBNAIL_SIDE // 2)
            except RolecallError as error:
                yield {"problem": str(error)}
            else:
                yield {"width": pixels.width, "height": pixels.height, "thumbnail": create_thumbnail(pixels)}
