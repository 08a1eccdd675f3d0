"""Reader for PDFs, which extracts text lines and photos with their page coordinates."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from rolecall.core.photos import MAX_PIXELS, to_rgb
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.ingestion.content import ArticleContent, EmbeddedImage, check_length
from rolecall.ingestion.embedded_images import MAX_IMAGES, is_photo_sized
from rolecall.ingestion.pdf_layout import Area, Layout, Line
from rolecall.utils.files import read_bytes
from rolecall.utils.hashing import hash_bytes

MAX_PAGES = 5000
# A page is a scan if images cover more than this fraction and it has fewer characters than this.
SCAN_AREA_FRACTION, MIN_PAGE_CHARACTERS = 0.7, 80
# PDFium marks a hyphen at the end of a line as \x02, and breaks no line after it.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")


def read_pdf(file: Path) -> ArticleContent:
    pages: list[list[Line]] = []
    photos: dict[str, tuple[int, Area, bytes]] = {}
    scanned_pages: list[str] = []
    problems: list[str] = []
    character_count = 0
    with closing(_open_pdf(file)) as document:
        for page_index in range(len(document)):
            with closing(document[page_index]) as page, closing(page.get_textpage()) as text_page:
                check_length(character_count := character_count + text_page.count_chars())
                pages.append(list(_extract_lines(text_page, page_index, page.get_size())))
                images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
                area_fractions = [
                    _get_image_area(image).size / math.prod(page.get_size()) for image in images
                ]
                if sum(area_fractions) > SCAN_AREA_FRACTION and text_page.count_chars() < MIN_PAGE_CHARACTERS:
                    scanned_pages.append(str(page_index + 1))
                    continue
                for image, area_fraction in zip(images, area_fractions, strict=True):
                    if math.prod(image.get_px_size()) > MAX_PIXELS:
                        problems.append(
                            f"A photo on page {page_index + 1} is past the limit of {MAX_PIXELS:,} pixels."
                        )
                    elif (
                        area_fraction <= SCAN_AREA_FRACTION
                        and is_photo_sized(image.get_px_size())
                        and len(photos) <= MAX_IMAGES
                    ):
                        image_hash = hash_bytes(bytes(image.get_data()))
                        photos[image_hash] = photos.get(image_hash) or (
                            page_index,
                            _get_image_area(image),
                            _render_image(image),
                        )
        title = document.get_metadata_value("Title").strip()
    if len(scanned_pages) == len(pages) or not any(pages):
        raise RolecallError(
            "The PDF has no text: it is scanned or blank. Run OCR on it first, as with ocrmypdf."
        )
    if scanned_pages:
        problems.append(
            "These pages are scanned and have no text: "
            f"{format_truncated_list(scanned_pages)}. Run OCR on the PDF first."
        )
    layout = Layout(pages)
    embedded_images = [
        EmbeddedImage(photo, layout.extract_caption(page_index, area))
        for page_index, area, photo in photos.values()
    ]
    body = layout.build_text()
    # The metadata title is often a file or template name, so it is used only if the body contains it.
    return ArticleContent(
        body,
        layout.find_headline() or (title if title and title in body else None),
        None,
        embedded_images,
        problems,
    )


def _open_pdf(file: Path) -> Any:
    try:
        document = pdfium.PdfDocument(read_bytes(file))
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise RolecallError("The PDF has a password. Save a copy without one.") from error
        raise
    if len(document) > MAX_PAGES:
        raise RolecallError(f"The PDF has more than the limit of {MAX_PAGES:,} pages. Split it.")
    return document


def _extract_lines(text_page: Any, page_index: int, page_size: tuple[float, float]) -> Iterator[Line]:
    # Read the characters individually, so that string indices match PDFium's character box indices.
    handle = text_page.raw
    characters = "".join(
        chr(raw.FPDFText_GetUnicode(handle, index)) for index in range(text_page.count_chars())
    )
    for match in _LINE.finditer(characters):
        raw_text = match[0].rstrip()
        end_indices = (match.start(), match.start() + len(raw_text) - 1)
        quarter_turns = round(raw.FPDFText_GetCharAngle(handle, end_indices[0]) / (math.pi / 2)) % 4
        first_box, last_box = (
            Area(*text_page.get_charbox(index, loose=True)).rotate_area(quarter_turns)
            for index in end_indices
        )
        decoded_text = (
            raw_text.replace("\x02", "-").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        )
        area = Area(first_box.left, first_box.bottom, max(first_box.right, last_box.right), first_box.top)
        yield Line(re.sub(r"[\x00-\x1f\ufffe]", " ", decoded_text), page_index, area, page_size[1])


def _get_image_area(image: Any) -> Area:
    bounds, container = image.get_bounds(), image.container
    while container is not None:
        bounds, container = container.get_matrix().on_rect(*bounds), container.container
    return Area(*bounds)


def _render_image(image: Any) -> bytes:
    """Return `image` as a JPEG at its native resolution, with the page's rotation and mask applied."""
    to_rgb(image.get_bitmap(render=True).to_pil()).save(file := io.BytesIO(), "JPEG", quality=95)
    return file.getvalue()
