"""The content that a reader extracts from a single-article file."""

from collections.abc import Sequence
from typing import NamedTuple

from rolecall.core.documents import MAX_TEXT_CHARACTERS
from rolecall.errors import RolecallError


class EmbeddedImage(NamedTuple):
    """An article's image. `source` is its bytes, or the URL or path that the article references."""

    source: bytes | str
    caption: str | None = None


class ArticleContent(NamedTuple):
    text: str
    title: str | None = None
    date: str | None = None
    pictures: Sequence[EmbeddedImage] = ()
    # Messages about content that was skipped in an otherwise readable file.
    problems: Sequence[str] = ()


def check_length(character_count: int) -> None:
    if character_count > MAX_TEXT_CHARACTERS:
        raise RolecallError(f"The text exceeds the limit of {MAX_TEXT_CHARACTERS:,} characters. Split it.")
