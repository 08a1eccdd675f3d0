"""Reader for plain text, which preserves it exactly."""

from pathlib import Path

from rolecall.core.documents import MAX_TEXT_CHARACTERS
from rolecall.ingestion.content import ArticleContent
from rolecall.utils.files import read_text


def read_plain(file: Path) -> ArticleContent:
    return ArticleContent(read_text(file, 4 * MAX_TEXT_CHARACTERS))
