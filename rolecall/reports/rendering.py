"""The rendering code that all HTML reports share: templates, marked text and photos."""

import base64
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rolecall.core.photos import Photo
from rolecall.templates import TEMPLATES
from rolecall.utils.formatting import format_count
from rolecall.utils.rows import RowSource


class Mark(NamedTuple):
    start: int
    end: int
    style: str
    label: str
    # The index of the mark's event among the page's events.
    event: int = 0


class Segment(NamedTuple):
    """A substring that one set of marks covers. `ending` holds the marks that end with it."""

    text: str
    style: str
    ending: list[Mark]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(mark.label for mark in self.ending))


def split_segments(text: str, start: int, end: int, marks: Sequence[Mark]) -> list[Segment]:
    """Split `text[start:end]` at every start and end of `marks`, which may overlap."""
    marks_by_start: dict[int, list[Mark]] = defaultdict(list)
    for mark in marks:
        marks_by_start[max(mark.start, start)].append(mark)
    boundaries = sorted(
        {start, end, *(offset for mark in marks for offset in mark[:2] if start < offset < end)}
    )
    segments: list[Segment] = []
    active_marks: list[Mark] = []
    for segment_start, segment_end in pairwise(boundaries):
        active_marks = [
            mark for mark in (*active_marks, *marks_by_start[segment_start]) if mark.end > segment_start
        ]
        ending_marks = [mark for mark in active_marks if min(mark.end, end) == segment_end]
        style = " ".join(sorted({mark.style for mark in active_marks}))
        segments.append(Segment(text[segment_start:segment_end], style, ending_marks))
    return segments


def format_box_style(box: Sequence[float], photo: Photo) -> str:
    return format_relative_box(box, photo.width, photo.height)


def format_relative_box(box: Sequence[float], width: int, height: int) -> str:
    """Return CSS that positions `box`, in pixels of a `width` by `height` photo, at any displayed size."""
    left, top, right, bottom = (
        100 * min(max(coordinate / size, 0), 1)
        for coordinate, size in zip(box, 2 * (width, height), strict=True)
    )
    return f"left:{left:.2f}%;top:{top:.2f}%;width:{right - left:.2f}%;height:{bottom - top:.2f}%"


def build_thumbnail_urls(thumbnails: RowSource, photos: Iterable[Photo]) -> dict[str, str]:
    rows = thumbnails.read((photo.key for photo in photos), ["thumbnail"])
    return {key: encode_data_url("image/jpeg", row["thumbnail"]) for key, row in rows.items()}


def encode_data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def render_template(template_name: str, **values: Any) -> str:
    return _get_environment().get_template(template_name).render(**values)


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES / "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(format_count=format_count, format_box_style=format_box_style)
    return environment
