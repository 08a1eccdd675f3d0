"""The document schema, shared by input, training data and gold labels."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    model_validator,
)

from rolecall.errors import format_truncated_list

MAX_TEXT_CHARACTERS = 5_000_000


def _validate_box_corners(box: tuple[float, float, float, float]) -> tuple[float, float, float, float]:
    if box[0] >= box[2] or box[1] >= box[3]:
        raise ValueError(f"{list(box)} is not [x0, y0, x1, y1] with x0 < x1 and y0 < y1")
    return box


Box = Annotated[
    tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat], AfterValidator(_validate_box_corners)
]
# Input files may use these keys for other types. A non-string value becomes None instead of failing
# validation.
OptionalText = Annotated[str | None, BeforeValidator(lambda value: value if isinstance(value, str) else None)]
# Any value that does not mean false, such as a reviewer's name, counts as true.
CheckedFlag = Annotated[
    bool, BeforeValidator(lambda value: str(value).lower() not in ("false", "no", "0", ""))
]


class Problem(NamedTuple):
    source: str
    reason: str


def format_problems(problems: Iterable[Problem]) -> str:
    message = format_truncated_list(f"{source}: {reason.rstrip('.')}" for source, reason in problems)
    return message + "." * (message[-1:] not in "?")


class DocumentModel(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_null_fields(cls, fields: Any) -> Any:
        if isinstance(fields, dict):
            return {name: value for name, value in fields.items() if value is not None}
        return fields


class Span(DocumentModel):
    start: int
    end: int


class Argument(Span):
    role: str


class Event(Span):
    type: str
    arguments: list[Argument] = Field(default_factory=list)
    images: list[str] = Field(default_factory=list, description="Paths of the photos that show this event.")


class Detection(DocumentModel):
    box: Box
    label: str | None = Field(default=None, max_length=200)
    score: float = Field(default=1.0, ge=0, le=1)


class BoxArgument(DocumentModel):
    role: str
    box: Box


class ImageEvent(DocumentModel):
    type: str
    arguments: list[BoxArgument] = Field(default_factory=list)


class Image(DocumentModel):
    path: str = Field(min_length=1)
    caption: str | None = Field(default=None, max_length=MAX_TEXT_CHARACTERS)
    boxes: list[Detection] = Field(default_factory=list)
    event: ImageEvent | None = None


class Document(DocumentModel):
    id: str = Field(min_length=1)
    text: str = Field(default="", max_length=MAX_TEXT_CHARACTERS)
    title: OptionalText = None
    date: OptionalText = None
    mentions: list[Span] = Field(default_factory=list)
    events: list[Event] = Field(default_factory=list)
    images: list[Image] = Field(default_factory=list)
    # False in exported predictions, which are not gold labels until a person has reviewed them.
    checked: CheckedFlag = Field(default=True, exclude=True)
    # The reader sets these: the document's origin, and the base directory of its relative image paths.
    source: str = Field(default="", exclude=True)
    base_directory: Path = Field(default=Path(), exclude=True)
    # A row's extra columns, and by image path the extracted or downloaded files.
    columns: dict[str, Any] = Field(default_factory=dict, exclude=True)
    extracted_files: dict[str, Path] = Field(default_factory=dict, exclude=True)

    @model_validator(mode="after")
    def _check_offsets(self) -> Self:
        arguments = [argument for event in self.events for argument in event.arguments]
        for span in (*self.mentions, *self.events, *arguments):
            if not 0 <= span.start < span.end <= len(self.text):
                raise ValueError(
                    f"span {span.start}-{span.end} of document {self.id!r} is empty or outside its text of "
                    f"{len(self.text)} characters. Offsets count characters, end exclusive"
                )
        paths = {image.path for image in self.images}
        for path in (path for event in self.events for path in event.images if path not in paths):
            raise ValueError(f"an event is linked to {path!r}, which is not among the document's images")
        return self

    def resolve_file(self, image: Image) -> Path:
        # Documents written on Windows use a backslash as the path separator.
        return self.extracted_files.get(image.path) or self.base_directory / image.path.replace("\\", "/")
