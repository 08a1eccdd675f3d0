"""Formatting of an ontology's schema validation errors, with line numbers and fixes."""

import json
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rolecall.errors import format_truncated_list
from rolecall.utils.yaml_file import YamlFile

KeyPath = tuple[Any, ...]
# The expected position of top-level keys, event type keys and box rule keys, in that order.
KEY_LOCATIONS = (
    "at the start of its line",
    "one level under an event type's name",
    "under a role of `boxes`",
)


def format_validation_errors(
    source: YamlFile, error: ValidationError, models: Sequence[type[BaseModel]]
) -> str:
    key_locations = {
        key: location
        for model, location in zip(models, KEY_LOCATIONS, strict=True)
        for key in model.model_fields
    }
    messages_by_line: dict[int, str] = {}
    for detail in error.errors():
        key_path, message = _describe_error(detail, key_locations)
        # Report one error per line, since one cause can invalidate several values.
        messages_by_line.setdefault(source.find_line(key_path), message)
    messages = (f"line {line}: {message}" for line, message in sorted(messages_by_line.items()))
    return format_truncated_list(messages, 3).rstrip(".")


def _describe_error(detail: ErrorDetails, key_locations: dict[str, str]) -> tuple[KeyPath, str]:
    key_path, value, error_type = detail["loc"], detail["input"], detail["type"]
    message = detail["msg"].removeprefix("Value error, ")
    key, name = (str(key_path[-1]) if key_path else ""), ".".join(map(str, key_path)) or "the file"
    if key_path == ("events", key) and key in key_locations and not _is_event_type(value):
        return key_path, _describe_misplaced_key(key, key_locations[key])
    if error_type == "value_error" and isinstance(value, dict):
        return _describe_key_error(key_path, value, message, key_locations)
    if error_type == "missing":
        example = '`template: "[Buyer] bought [Goods]."`' if key == "template" else f"`{key}:` and the types"
        return key_path, f"{name} is required. Add {example}, and check the indentation below"
    if key == "[key]":
        return key_path[:-1], 'YAML does not parse this name as a string. Put "quotes" around it'
    if error_type == "list_type" and isinstance(value, str):
        items = ", ".join(filter(None, map(str.strip, re.split("[,;]", value))))
        return key_path, f"{key} must be a list. Write: {key}: [{items}]"
    if error_type == "list_type":
        return key_path, f"{name} must be a list. Write: {key}: [one, another]"
    if error_type == "string_type":
        return key_path, f"{name} {_describe_non_string(value)}"
    if error_type in ("dict_type", "model_type"):
        return (
            key_path,
            f"{name} must contain `key: value` lines, indented under it and with no dash before them",
        )
    value_suffix = f" = {value!r:.60}" if isinstance(value, str | int | float) else ""
    return key_path, f"{name}{value_suffix}: {message}"


def _describe_key_error(
    key_path: KeyPath, fields: dict[Any, Any], message: str, key_locations: dict[str, str]
) -> tuple[KeyPath, str]:
    """Locate a model validator's error, whose `message` names the invalid key of `fields`."""
    for key, value in fields.items():
        if message.startswith(f"{str(key)!r} is not a valid key"):
            if key in key_locations:
                message = _describe_misplaced_key(key, key_locations[key])
            elif _is_event_type(value):
                message = _describe_misplaced_key(key, "one level under `events:`, like every event type")
            elif f"[{key}]" in str(fields.get("template")):
                message = _describe_misplaced_key(key, "one level under `roles:` or `boxes:`")
            return (*key_path, key), message
    for section in ("roles", "boxes"):
        for role in fields.get(section) or ():
            if message.startswith(f"the role {str(role)!r} "):
                if role in key_locations:
                    return (*key_path, section, role), _describe_misplaced_key(role, key_locations[role])
                return (*key_path, section, role), f"{message} Or add [{role}] to the template"
    return key_path, f"{'.'.join(map(str, key_path))}: {message}"


def _is_event_type(value: Any) -> bool:
    return isinstance(value, dict) and "template" in value


def _describe_misplaced_key(key: str, location: str) -> str:
    return f"{key!r} has the wrong indentation. It belongs {location}"


def _describe_non_string(value: Any) -> str:
    if value is None:
        return 'is empty. Add text (the word null needs "quotes"), or remove it'
    if isinstance(value, list) and len(value) == 1:
        return f'is read as a list. Put "quotes" around it: {json.dumps(f"[{value[0]}]")}'
    return 'must be text. Put "quotes" around text that has a colon or starts with [ or {'
