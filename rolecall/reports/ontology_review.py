"""The text output of `rolecall ontology`: an outline, warnings, and predictions for a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rolecall.config.ontology import SLOT, EventType, Ontology, split_identifier
from rolecall.config.settings import Settings
from rolecall.core.words import stem_word
from rolecall.errors import format_truncated_list
from rolecall.utils.formatting import format_count

MIN_TRIGGER_COUNT = 3
# Predictions below their threshold are still listed if they reach this score.
MIN_REPORTED_SCORE = 0.1

ResultRow = Mapping[Any, Any]


def format_outline(ontology: Ontology) -> list[str]:
    role_count = sum(len(event_type.role_names) for event_type in ontology.events.values())
    return [
        f"{format_count(len(ontology.events), 'event type')}, {format_count(role_count, 'role')}",
        *(f"  {name}: {', '.join(event_type.role_names)}" for name, event_type in ontology.events.items()),
    ]


def list_warnings(ontology: Ontology) -> list[str]:
    """Return each distinct warning, with the event types that it applies to."""
    types_by_warning = defaultdict(list)
    types_by_triggers = defaultdict(list)
    for name, event_type in ontology.events.items():
        for warning in _list_type_warnings(event_type):
            types_by_warning[warning].append(name)
        if event_type.triggers:
            types_by_triggers[frozenset(map(stem_word, event_type.triggers))].append(name)
    for names in (names for names in types_by_triggers.values() if len(names) > 1):
        types_by_warning[
            "The same `triggers` as another type, and a word gets one type. Give each its own"
        ] += names
    lines = [
        f"{warning} "
        f"({'all types' if 1 < len(names) == len(ontology.events) else format_truncated_list(names)})."
        for warning, names in types_by_warning.items()
    ]
    if not ontology.no_event and any(
        event_type.photos or event_type.boxes for event_type in ontology.events.values()
    ):
        lines.append("No `no_event`, so unrelated photos may get an event. List a few kinds of them.")
    return lines


def _list_type_warnings(event_type: EventType) -> Iterator[str]:
    if not event_type.examples:
        yield "No example `triggers`, so most events in text will be missed. List 4 to 10 words"
    elif len(event_type.examples) < MIN_TRIGGER_COUNT:
        yield "Few example `triggers`, so events in text will be missed. List 4 to 10, irregular forms too"
    if any(re.search(r"[,;]| - ", trigger) for trigger in event_type.triggers):
        yield "One of the `triggers` holds several. Write them as [one, another]"
    if not event_type.description:
        yield "No `description`, so only the name tells what the type means. Add a sentence"
    if not re.search(r"\w", SLOT.sub("", event_type.template)):
        yield "The `template` has only roles, so they are hard to tell apart. Make it a sentence"
    if len({split_identifier(role) for role in event_type.role_names}) < len(event_type.role_names):
        yield "Two roles differ only in case or punctuation. Spell them alike, or rename one"
    if not (event_type.photos or event_type.text_only):
        yield "No `photos`, so photos are matched by the description alone. Say what they show"
    if not (event_type.boxes or event_type.text_only):
        yield "No `boxes`, so events in photos get no arguments. Say what can play each role"


def format_predictions(
    events: Sequence[ResultRow], candidates: Sequence[ResultRow], settings: Settings
) -> list[str]:
    """Format the rows of a run with a low trigger threshold, marking those below `settings`' thresholds."""

    def format_line(label: str, row: ResultRow, setting: str) -> str:
        threshold = getattr(settings, setting)
        threshold_note = "" if row["score"] >= threshold else f"  near miss: {setting} is {threshold:g}"
        return f'{label} "{row["text"]}" {row["score"]:.2f}{threshold_note}'

    lines = []
    if not any(event["score"] >= settings.trigger_threshold for event in events):
        lines.append("No event was found. If one is meant, add the word that names it to `triggers`.")
    for event in sorted(events, key=lambda event: -event["score"]):
        lines.append(format_line(event["event_type"], event, "trigger_threshold"))
        lines += [
            format_line(f"  {row['role']}", row, "role_threshold")
            for row in candidates
            if row["event_id"] == event["event_id"]
            and isinstance(row["role"], str)
            and row["score"] >= min(MIN_REPORTED_SCORE, settings.role_threshold)
        ]
    return lines
