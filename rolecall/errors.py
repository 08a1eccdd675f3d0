"""Errors that a user can fix. Their messages give the value, the cause and the fix."""

import difflib
from collections.abc import Iterable

from pydantic import BaseModel, ValidationError


class RolecallError(Exception):
    """An error whose message is printed without a traceback."""


def suggest_choice(value: str, choices: Iterable[str]) -> str:
    """Return a hint with the closest match to `value`, or with all `choices` if none is close."""
    sorted_choices = sorted(choices)
    close_matches = difflib.get_close_matches(value, sorted_choices, n=1)
    return (
        f"Did you mean {close_matches[0]!r}?"
        if close_matches
        else f"Choose from: {', '.join(sorted_choices)}."
    )


def format_truncated_list(items: Iterable[str], limit: int = 5) -> str:
    all_items = list(items)
    suffix = f"; and {len(all_items) - limit} more" if len(all_items) > limit else ""
    return ("; ".join(all_items[:limit]) + suffix).replace(".; ", "; ")


def format_validation_error(error: ValidationError) -> str:
    """Format the details of `error` on one line, each with its field path."""
    messages = []
    for detail in error.errors():
        location = ".".join(map(str, detail["loc"]))
        message = detail["msg"].removeprefix("Value error, ")
        if location and isinstance(detail["input"], str | int | float):
            location += f" = {detail['input']!r:.60}"
        messages.append(f"{location}: {message}" if location else message)
    return format_truncated_list(messages, 3)


def validate_fields[Model: BaseModel](
    model: type[Model], fields: object, *, subject: str, unknown_key_reason: str
) -> Model:
    """Return `fields` as a `model`. An error names `subject`, or an unknown key and `unknown_key_reason`."""
    for key in fields if isinstance(fields, dict) else ():
        if key not in model.model_fields:
            raise RolecallError(
                f"{key!r} {unknown_key_reason}. {suggest_choice(str(key), model.model_fields)}"
            )
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise RolecallError(f"{subject} is invalid: {format_validation_error(error)}.") from error
