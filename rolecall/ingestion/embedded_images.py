"""Resolution of the photos that an article embeds or references."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit

import PIL.Image

from rolecall.core.documents import Document, Image
from rolecall.core.photos import FORMATS, MAX_ASPECT_RATIO, MAX_PHOTO_BYTES, PIXEL_LIMIT, SUFFIXES
from rolecall.errors import RolecallError
from rolecall.ingestion.content import EmbeddedImage
from rolecall.ingestion.context import IngestionContext, InputFile
from rolecall.ingestion.file_types import detect_suffix
from rolecall.ingestion.remote import download_file
from rolecall.utils.urls import is_http_url, redact_url

MAX_IMAGES = 2000
# Images with a side below this many pixels are icons or tracking pixels.
MIN_SIDE_PIXELS = 50


def is_photo_sized(size: tuple[int, int]) -> bool:
    return min(size) >= MIN_SIDE_PIXELS and max(size) <= MAX_ASPECT_RATIO * min(size)


def attach_images(
    images: Sequence[EmbeddedImage], document: Document, file: InputFile, context: IngestionContext
) -> None:
    distinct_images = list({image.source: image for image in images}.values())
    if len(distinct_images) > MAX_IMAGES:
        context.record_problem(
            file.path, f"Photos above the limit of {MAX_IMAGES:,} are not read. Split the file."
        )
    skipped_remote_count = 0
    for number, (source, caption) in enumerate(distinct_images[:MAX_IMAGES], 1):
        with context.record_failures(file.path):
            if isinstance(source, str) and not source.startswith("data:"):
                if urlsplit(source).path.lower().endswith(".svg"):
                    continue
                resolved_url = urljoin(file.url or "https://" * source.startswith("//"), source)
                if not is_http_url(resolved_url):
                    if not _is_decorative_image(photo_file := _resolve_local_image(file.path, resolved_url)):
                        relative_path = Path(os.path.relpath(photo_file, document.base_directory)).as_posix()
                        document.images.append(Image(path=relative_path, caption=caption))
                    continue
                if not context.fetch_photos:
                    skipped_remote_count += 1
                    continue
                source = _fetch_image(resolved_url, context)
            content = source if isinstance(source, bytes) else _decode_data_url(source)
            # Skip vector graphics, such as SVG and Word's EMF.
            if (suffix := detect_suffix(content[:8192])) in SUFFIXES and not _is_decorative_image(
                io.BytesIO(content)
            ):
                extracted_file = context.allocate_path(
                    f"{file.path}/{number}{suffix}", f"{number}{suffix}"
                ).path
                extracted_file.write_bytes(content)
                relative_path = f"{file.path.relative_to(file.root).as_posix()}/{extracted_file.name}"
                document.images.append(Image(path=relative_path, caption=caption))
                document.extracted_files[relative_path] = extracted_file
    if skipped_remote_count:
        context.record_problem(
            file.path,
            f"Remote photos ({skipped_remote_count}) are not read. To fetch them, use --fetch-photos.",
        )


def is_inside(path: Path, directory: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(directory))


def _resolve_local_image(page_file: Path, address: str) -> Path:
    """Return the path that `address` references, and reject one outside the directory of `page_file`.

    The page is untrusted, so it must not copy the user's other photos into the results.
    """
    name = address.replace("\\", "/").removeprefix("file://")
    candidates = [
        page_file.parent / variant for variant in (unquote(name.partition("?")[0].partition("#")[0]), name)
    ]
    if not all(is_inside(path, page_file.parent) for path in candidates):
        raise RolecallError(
            f"The photo {address.partition('?')[0]!r:.200} is outside the page's directory, and is not read."
        )
    existing_files = (path for path in candidates if os.path.isfile(path))  # noqa: PTH113
    return Path(os.path.normpath(next(existing_files, candidates[0])))


def _fetch_image(url: str, context: IngestionContext) -> bytes:
    downloaded_file = context.allocate_path(redact_url(url), "photo").path
    try:
        download_file(url, downloaded_file, MAX_PHOTO_BYTES)
    except RolecallError as error:
        raise RolecallError(f"The photo {redact_url(url)} is not read. {error}") from None
    if detect_suffix(content := downloaded_file.read_bytes()) not in SUFFIXES:
        raise RolecallError(f"The photo {redact_url(url)} is not in a known format.")
    return content


def _decode_data_url(url: str) -> bytes:
    from urllib.request import urlopen

    with urlopen(url) as content:
        return bytes(content.read())


def _is_decorative_image(photo: Path | io.BytesIO) -> bool:
    """Return whether `photo` is icon- or banner-sized. If it is unreadable, `ingest` reports it later."""
    if isinstance(photo, Path) and not photo.is_file():
        return False
    try:
        with PIXEL_LIMIT, PIL.Image.open(photo, formats=FORMATS) as image:
            return not is_photo_sized(image.size)
    except OSError, ValueError, ImportError, PIL.Image.DecompressionBombError:
        return False
