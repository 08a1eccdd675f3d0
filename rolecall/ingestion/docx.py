"""Reader for Word documents."""

from pathlib import Path
from typing import Any

import mammoth

from rolecall.ingestion.archives import check_office_file
from rolecall.ingestion.content import ArticleContent
from rolecall.ingestion.markup import extract_content

MAX_XML_BYTES = 32 << 20
_STYLE_MAP = "p[style-name='Title'] => h1:fresh\np[style-name='Caption'] => p.caption:fresh"


def read_word(file: Path) -> ArticleContent:
    check_office_file(file, MAX_XML_BYTES)
    embedded_images: dict[str, bytes] = {}

    def collect_image(image: Any) -> dict[str, str]:
        with image.open() as content:
            embedded_images[image_id := str(len(embedded_images))] = content.read()
        return {"src": image_id}

    with file.open("rb") as document:
        conversion = mammoth.convert_to_html(
            document,
            style_map=_STYLE_MAP,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(collect_image),
            external_file_access=False,
        )
    external_link_messages = [
        message.message for message in conversion.messages if "external" in message.message
    ]
    problems = (
        ["The file links to external photos, which are not read. Embed them."]
        if external_link_messages
        else []
    )
    return extract_content(conversion.value, embedded_images)._replace(problems=problems)
