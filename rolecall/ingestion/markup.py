"""Extraction of paragraphs and images from HTML, shared by the web page, Markdown and Word readers."""

import re
from collections.abc import Mapping
from typing import Any

import lxml.html
from lxml import etree

from rolecall.errors import RolecallError
from rolecall.ingestion.content import ArticleContent, EmbeddedImage

Element = Any
MAX_DEPTH = 500
MAX_TAGS = 500_000
# The inline tags of HTML and of trafilatura's output. Any other element starts a paragraph.
_INLINE_TAGS = frozenset(
    re.split(
        " ",
        "a abbr acronym b bdi bdo big cite code data del dfn em font hi i img ins kbd mark nobr q ref s samp "
        "small span strike strong sub sup time tt u var wbr",
    )
)
_PLACEHOLDER = re.compile(r"^data:|placeholder|(?:blank|spacer|pixel|transparent|1x1)\.(?:gif|png)", re.I)
_LAZY_SOURCE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original")


def parse_html(html: str) -> Element:
    if html.count("<") > MAX_TAGS:
        raise RolecallError(f"The file exceeds the limit of {MAX_TAGS:,} tags. Split it.")
    # Without `huge_tree`, the parser silently stops at a large embedded photo or at a depth of 256.
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    tree = lxml.html.document_fromstring(html.encode() if html.strip() else b"<p>", parser)
    if tree.xpath(f"boolean({'/*' * (MAX_DEPTH + 1)})"):
        raise RolecallError(f"The file's elements are nested past the limit of {MAX_DEPTH}.")
    return tree


def extract_paragraphs(root: Element) -> list[str]:
    fragments = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in ("br", "lb"):
            fragments.append("\n" * (event == "start"))
        elif element.tag not in _INLINE_TAGS:
            fragments.append("\f")
        text = element.text if event == "start" else element.tail if element is not root else ""
        fragments.append(re.sub(r"[ \t\r\n\f]+", " ", text or ""))
    paragraphs = (re.sub(r" +", " ", block).split("\n") for block in "".join(fragments).split("\f"))
    return [text for lines in paragraphs if (text := "\n".join(line.strip() for line in lines).strip())]


def get_element_text(element: Element) -> str:
    return " ".join(extract_paragraphs(element)).replace("\n", " ")


def extract_images(tree: Element, embedded_images: Mapping[str, bytes]) -> dict[Element, EmbeddedImage]:
    """Return the image of each `<img>` element with its caption, and remove the captions from `tree`."""
    images_by_element = {}
    for image in list(tree.iter("img")):
        source = image.get("src", "").strip()
        # A lazy-loaded image has a placeholder in `src`.
        if not source or _PLACEHOLDER.search(source):
            source = next(filter(None, map(image.get, _LAZY_SOURCE_ATTRIBUTES)), source)
        caption = _find_caption(image)
        caption_text = image.get("alt", "").strip() if caption is None else get_element_text(caption)
        if source := source or "".join(image.get("srcset", "").split()[:1]):
            images_by_element[image] = EmbeddedImage(
                embedded_images.get(source, source), caption_text or None
            )
            if caption is not None:
                caption.drop_tree()
    return images_by_element


def extract_content(html: str, embedded_images: Mapping[str, bytes]) -> ArticleContent:
    """Return the entire content of `html`, without boilerplate removal."""
    tree = parse_html(html)
    # Drop Word's footnote references too, which would be concatenated with the preceding word.
    for element in tree.xpath(
        "//head|//script|//style|//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"
    ):
        element.drop_tree()
    images_by_element = extract_images(tree, embedded_images)
    title = next(map(get_element_text, tree.iter("h1")), None)
    return ArticleContent(
        "\n\n".join(extract_paragraphs(tree)), title, None, list(images_by_element.values())
    )


def _find_caption(image: Element) -> Element | None:
    """Return the enclosing figure's caption, or a caption that follows `image` or a near ancestor."""
    for wrapper in [image, *image.iterancestors()][:5]:
        next_sibling = wrapper.getnext()
        if wrapper.tag == "figure":
            return wrapper.find(".//figcaption")
        if next_sibling is not None and _is_caption(next_sibling):
            return next_sibling
    return None


def _is_caption(element: Element) -> bool:
    has_caption_markup = element.tag == "figcaption" or "caption" in element.get("class", "").lower()
    return has_caption_markup and element.find(".//img") is None
