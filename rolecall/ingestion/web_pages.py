"""Reader for saved web pages, which extracts the article and drops navigation and adverts."""

import email
import email.policy
import re
from collections.abc import Mapping
from pathlib import Path

import trafilatura
from bs4.dammit import EncodingDetector, UnicodeDammit
from trafilatura.settings import Extractor

from rolecall.errors import RolecallError
from rolecall.ingestion.content import ArticleContent
from rolecall.ingestion.markup import (
    Element,
    extract_images,
    extract_paragraphs,
    get_element_text,
    parse_html,
)
from rolecall.utils.files import read_bytes

MAX_PAGE_BYTES = 128 << 20
# An element that contains more than this fraction of the page's paragraph text is not an advert.
MIN_BODY_FRACTION = 0.8
_ADVERT = re.compile(
    r"(?:^|\s)(?:ads?|advert|advertisement|adsbygoogle|sponsored|ad-(?:slot|container|banner))(?:\s|$)"
)
_STANDFIRST = re.compile(r"stand-?first|(?<![a-z])(?:dek|lede|sub-?(?:headline|title))(?![a-z])")


def read_page(file: Path) -> ArticleContent:
    return _extract_article(read_bytes(file, MAX_PAGE_BYTES), {})


def read_single_file_page(file: Path) -> ArticleContent:
    """Read an MHTML file, which stores the page and its photos as MIME parts."""
    message = email.message_from_bytes(read_bytes(file, MAX_PAGE_BYTES), policy=email.policy.default)
    mime_parts = [
        (mime_part, body)
        for mime_part in message.walk()
        if isinstance(body := mime_part.get_payload(decode=True), bytes)
    ]
    page = next((body for mime_part, body in mime_parts if mime_part.get_content_type() == "text/html"), b"")
    return _extract_article(
        page, {str(mime_part["Content-Location"]): body for mime_part, body in mime_parts}
    )


def _extract_article(page: bytes, embedded_images: Mapping[str, bytes]) -> ArticleContent:
    declared_encoding = EncodingDetector.find_declared_encoding(page, is_html=True) or "cp1252"
    # Browsers decode Latin-1 as Windows-1252.
    html = UnicodeDammit(
        page, user_encodings=["utf-8", declared_encoding, "cp1252"], exclude_encodings=["iso-8859-1"]
    )
    tree = parse_html(html.unicode_markup or "")
    metadata = trafilatura.extract_metadata(tree, extensive=False)
    _remove_boilerplate(tree)
    # trafilatura would remove a `<time>` element from its sentence.
    for time_element in tree.xpath("//p[normalize-space(text())]//time"):
        time_element.tag = "span"
    headline = _find_headline(tree, metadata.title or "")
    images_by_element = extract_images(tree, embedded_images)
    title = metadata.title if headline is None else get_element_text(headline)
    elements_by_placeholder = {
        f"/rolecall-{index}.jpg": image_element for index, image_element in enumerate(images_by_element)
    }
    for placeholder, image_element in elements_by_placeholder.items():
        image_element.attrib.clear()
        image_element.set("src", placeholder)

    body = _extract_body(tree)
    if (
        headline is not None
        and (container := _find_body_container(headline, _select_body_paragraphs(tree, body))) is not None
    ):
        # trafilatura selects the first element that is marked as an article body.
        container.set("itemprop", "articleBody")
        body = _extract_body(tree)
    paragraphs = extract_paragraphs(body)
    article_images = {
        elements_by_placeholder.get("/" + graphic.get("src", "").rpartition("/")[2])
        for graphic in body.iter("graphic")
    }
    if headline is not None:
        # trafilatura omits the content that precedes the article's first paragraph.
        lead_elements = _find_lead_paragraphs(headline, _select_body_paragraphs(tree, body))
        article_images |= set(headline.xpath("ancestor::article[1]//figure//img"))
        article_images |= {
            image_element
            for element in lead_elements
            if element.tag == "figure"
            for image_element in element.iter("img")
        }
        standfirst = [get_element_text(element) for element in lead_elements if _is_standfirst(element)]
        lead_texts = dict.fromkeys(filter(None, [title, *standfirst[-1:]]))
        paragraphs = [
            *lead_texts,
            *(text for text in paragraphs if text.replace("\n", " ") not in lead_texts),
        ]
    photos = [image for image_element, image in images_by_element.items() if image_element in article_images]
    return ArticleContent("\n\n".join(paragraphs), title, metadata.date, photos)


def _extract_body(tree: Element) -> Element:
    options = Extractor(images=True, comments=False)
    # Below its default minimum, trafilatura returns a short article as one line, with adjacent boilerplate.
    options.min_extracted_size = 1
    extraction = trafilatura.bare_extraction(tree, options=options)
    if extraction is None or isinstance(extraction, dict) or not extract_paragraphs(extraction.body):
        raise RolecallError(
            'The page has no article text. If JavaScript renders it, save it as "complete" or as a PDF.'
        )
    return extraction.body


def _select_body_paragraphs(tree: Element, body: Element) -> list[Element]:
    """Return the paragraphs of `tree` whose text is in the extracted `body`."""
    lines = {paragraph.replace("\n", " ") for paragraph in extract_paragraphs(body)}
    return [paragraph for paragraph in tree.iter("p") if get_element_text(paragraph) in lines]


def _find_body_container(headline: Element, body_paragraphs: list[Element]) -> Element | None:
    """Return the common ancestor of a body's sections, if trafilatura extracted only some of them.

    Adverts and live blog updates split a body into sections with the same class and ancestor tags.
    """

    def get_signature(section: Element) -> tuple[str, ...]:
        return section.get("class"), section.tag, *(ancestor.tag for ancestor in section.iterancestors())

    sections = {paragraph.getparent() for paragraph in body_paragraphs}
    signatures = {get_signature(section) for section in sections if section.get("class")}
    # An infinite-scroll page contains further articles, each with its own headline.
    candidates = headline.xpath("(ancestor::article|ancestor::main)[count(.//h1) = 1][1]//*[p]")
    if not (
        missed_sections := [
            section
            for section in candidates
            if section not in sections and get_signature(section) in signatures
        ]
    ):
        return None
    ancestor_paths = [list(section.iterancestors())[::-1] for section in (*sections, *missed_sections)]
    return [ancestors[0] for ancestors in zip(*ancestor_paths, strict=False) if len(set(ancestors)) == 1][-1]


def _is_standfirst(element: Element) -> bool:
    """Return whether `element` has a standfirst class and one paragraph. Wrappers may have the class too."""
    return (
        bool(_STANDFIRST.search(element.get("class", "").lower())) and len(extract_paragraphs(element)) == 1
    )


def _find_lead_paragraphs(headline: Element, body_paragraphs: list[Element]) -> list[Element]:
    following_elements, body_elements = list(headline.xpath("following::*")), set(body_paragraphs)
    return following_elements[
        : next((index for index, element in enumerate(following_elements) if element in body_elements), 0)
    ]


def _remove_boilerplate(tree: Element) -> None:
    """Remove adverts, and navigation elements that could be mistaken for the text of a short article."""

    def drop_elements(elements: list[Element]) -> None:
        for element in elements:
            if not element.xpath(".//h1|.//main"):
                element.drop_tree()

    drop_elements(list(tree.iter("nav", "aside", "footer", "noscript")))
    adverts = [
        element for element in tree.xpath("//body//*[@class]") if _ADVERT.search(element.get("class").lower())
    ]
    # `class="story ads"` may mark the article body itself, so keep an element that has most of the text.
    max_advert_characters = MIN_BODY_FRACTION * _count_prose_characters(tree)
    drop_elements(
        [
            element
            for element in adverts
            if len(element.findall(".//p")) < 2 or _count_prose_characters(element) <= max_advert_characters
        ]
    )


def _count_prose_characters(element: Element) -> int:
    return sum(map(len, element.xpath(".//p//text()")))


def _find_headline(tree: Element, title: str) -> Element | None:
    """Return the article's `<h1>`. The site name may be an `<h1>` too."""
    article_headings = tree.xpath("//article//h1|//main//h1")
    title_headings = [
        heading for heading in tree.iter("h1") if title.startswith(get_element_text(heading) or "\0")
    ]
    return next(
        iter(
            [heading for heading in title_headings if heading in article_headings]
            or article_headings
            or title_headings
        ),
        None,
    )
