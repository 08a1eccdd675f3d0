"""A labelled corpus, and helpers for the readers of tokenised ones."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rolecall.config.ontology import Ontology
from rolecall.core.documents import Document, Event, Problem
from rolecall.errors import RolecallError, format_validation_error
from rolecall.ingestion import jsonl
from rolecall.utils.files import read_text

MAX_EXAMPLE_TRIGGERS = 6
# For a corpus without templates, a template is generated from this many of a type's most frequent roles.
MAX_TEMPLATE_ROLES = 6


@dataclass
class Corpus:
    name: str
    documents: list[Document]
    # None when the corpus labels mentions only.
    ontology: Ontology | None
    # False when only one event per passage is labelled, so the other words are not negative examples.
    labels_other_words: bool = True
    # False when the annotators omitted many events or most mentions.
    is_exhaustive: bool = True
    # True for user data, on which the built-in heads are fine-tuned instead of trained from scratch.
    is_user_data: bool = False


@contextmanager
def locate_parse_errors(path: Path, location: str) -> Iterator[None]:
    """Convert a parse error to a RolecallError that names `path` and `location`, a line or key."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        if isinstance(error, ValidationError):
            cause = format_validation_error(error)
        else:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise RolecallError(
            f"{path}, {location}: {cause}" + ("" if cause.endswith((".", "?")) else ".")
        ) from error


def parse_lines[T](path: Path, parse_record: Callable[[dict[str, Any]], T]) -> Iterator[T]:
    for record in jsonl.parse_lines(path, may_be_empty=True):
        with locate_parse_errors(path, f"line {record.source.rpartition(':')[2]}"):
            if isinstance(record, Problem):
                raise ValueError(record.reason)
            parsed_record = parse_record(record.fields)
        yield parsed_record


def read_json_lines(path: Path) -> Iterator[Any]:
    return parse_lines(path, lambda record: record)


def read_json_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise RolecallError(f"{path}, line {error.lineno}, is not valid JSON: {error.msg}.") from error
    if not isinstance(value, dict):
        raise RolecallError(f"{path} must contain one JSON object, {{...}}.")
    return value


def get_first_sentence(text: str) -> str:
    return re.split(r"(?<=\.)\s", text)[0]


def find_common_triggers(documents: Sequence[Document]) -> dict[str, list[str]]:
    """Return each event type's most frequent triggers, for a corpus whose ontology has no examples."""
    trigger_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        for event in document.events:
            trigger_counts[event.type][document.text[event.start : event.end].lower()] += 1
    return {
        event_type: [word for word, _ in word_counts.most_common(MAX_EXAMPLE_TRIGGERS)]
        for event_type, word_counts in trigger_counts.items()
    }


def group_events_by_type(documents: Sequence[Document]) -> dict[str, list[Event]]:
    events_by_type = defaultdict(list)
    for event in (event for document in documents for event in document.events):
        events_by_type[event.type].append(event)
    return dict(sorted(events_by_type.items()))


def infer_template(
    events: Sequence[Event], verb: str, prepositions: Mapping[str, str] | None = None
) -> tuple[str, list[str]]:
    """Return a template and its roles by descending frequency.

    The subject is the role that most often precedes the trigger.
    """
    role_counts = Counter(argument.role for event in events for argument in event.arguments)
    preceding_counts = Counter(
        argument.role for event in events for argument in event.arguments if argument.start < event.start
    )
    roles = [role for role, _ in role_counts.most_common(MAX_TEMPLATE_ROLES)] or ["Participant"]
    role_prepositions = prepositions or {}
    subject = max(
        roles,
        key=lambda role: (role not in role_prepositions, preceding_counts[role] / (role_counts[role] + 2)),
    )
    other_roles = sorted(
        (role for role in roles if role != subject), key=lambda role: role in role_prepositions
    )
    slots = [f"{role_prepositions.get(role, '')} [{role}]".lstrip() for role in other_roles]
    return " ".join([f"[{subject}]", verb, *slots]) + ".", roles


def convert_numbered_template(template: str, roles: Sequence[str]) -> str:
    """Convert a template such as `<arg1> attacked <arg2> target` to `[Attacker] attacked [Target].`"""

    def format_slot(match: re.Match[str]) -> str:
        role, noun = roles[int(match[1]) - 1], match[2] or ""
        return f"[{role}]" + ("" if noun.strip() in ("place", role.lower()) else noun)

    return re.sub(r"<arg(\d)>( [a-z]+\b)?", format_slot, template).strip() + "."


class Tokens:
    """Detokenized text, spaced like the input at inference time, with the offsets of each token."""

    _NO_SPACE_BEFORE = re.compile(r"[,.;:!?%)\]”’/-]|n't|'(s|re|ve|ll|d|m)")
    _NO_SPACE_AFTER = re.compile(r"[(\[“‘$/-]")

    def __init__(self, tokens: Sequence[str], sentence_starts: Sequence[int] = ()) -> None:
        if isinstance(tokens, str):
            raise ValueError("the tokens are a string. Use a list of words")
        self.text, self._spans = "", []
        break_indices, in_quotes = set(sentence_starts), False
        for index, token in enumerate(tokens):
            previous_token = tokens[index - 1] if index else ""
            if token == '"':
                in_quotes = not in_quotes
            omit_space = (
                self._NO_SPACE_BEFORE.fullmatch(token)
                or self._NO_SPACE_AFTER.fullmatch(previous_token)
                or '"' == (previous_token if in_quotes else token) != (token if in_quotes else previous_token)
                or (token == "'" and tokens[index + 1 : index + 2] == ["s"])
                or (previous_token in ("’", "'") and token in ("s", "t", "re", "ve", "ll", "d", "m"))
                or (len(token) == 1 and token.isupper() and re.search(r"\b[A-Z]\.$", self.text[-3:]))
                or (len(token) == 3 and token.isdigit() and re.search(r"\d,$", self.text[-2:]))
            )
            if index:
                self.text += "\n\n" if index in break_indices else "" if omit_space else " "
            self._spans.append((len(self.text), len(self.text) + len(token)))
            self.text += token

    def get_span(self, start: int, end: int) -> dict[str, Any]:
        """Return the character offsets of the tokens from `start` to `end`, exclusive."""
        if type(start) is not int or type(end) is not int:
            raise ValueError(f"the token offsets {start!r} and {end!r} must be integers")
        if not 0 <= start < end <= len(self._spans):
            raise ValueError(f"the span {start}-{end} is empty or outside the {len(self._spans)} tokens")
        return {"start": self._spans[start][0], "end": self._spans[end - 1][1]}
