"""The prompt variables for a photo's event, its objects and its few-shot examples."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from rolecall.config.ontology import EventType, Ontology, split_identifier
from rolecall.core.documents import Detection
from rolecall.core.photos import Photo
from rolecall.utils.hashing import hash_json

OTHER = "Other"
MAX_CAPTION_CHARACTERS = 400


class PromptEventType(NamedTuple):
    name: str
    words: str
    description: str
    template: str


class Role(NamedTuple):
    name: str
    description: str
    looks: list[str]


@dataclass(eq=False)
class Participant:
    detection: Detection
    # The roles that the object's class allows.
    roles: list[Role]
    description: str | None = None
    # The gold role, if the object belongs to a few-shot example.
    role: str | None = None
    score: float = 0.0

    @property
    def looks(self) -> str:
        return next((role.looks[0] for role in self.roles if role.name == self.role), "something else")


@dataclass(eq=False)
class Case:
    photo: Photo
    event: PromptEventType
    roles: list[Role]
    objects: list[Participant]
    article_caption: str = ""
    caption: str = ""
    shots: list["Case"] = field(default_factory=list)

    @property
    def variables(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("event", "roles", "article_caption")}


def build_prompt_event_types(ontology: Ontology) -> dict[str, PromptEventType]:
    short_names = {type_name: split_identifier(type_name.rpartition(":")[2]) for type_name in ontology.events}
    has_distinct_names = len({*short_names.values(), OTHER.lower()}) > len(short_names)
    return {
        type_name: PromptEventType(
            type_name,
            short_names[type_name] if has_distinct_names else type_name,
            event_type.description or f"{short_names[type_name].capitalize()}.",
            event_type.template,
        )
        for type_name, event_type in ontology.events.items()
    }


def get_visible_roles(event_type: EventType, class_label: str | None = None) -> list[Role]:
    """Return the roles in `event_type.boxes` that allow class `class_label`, or all roles if it is empty."""
    roles = []
    for role_name in event_type.boxes or event_type.role_names:
        rule = event_type.boxes.get(role_name)
        if not (class_label and rule and rule.classes) or class_label.lower() in map(str.lower, rule.classes):
            phrases = rule.phrases if rule else [f"the {split_identifier(role_name)}"]
            roles.append(Role(role_name, event_type.roles.get(role_name, ""), phrases))
    return roles


def collapse_whitespace(text: str | None) -> str:
    """Return `text` as one truncated line, so that untrusted input can't add lines to a prompt."""
    return " ".join((text or "")[: 4 * MAX_CAPTION_CHARACTERS].split())[:MAX_CAPTION_CHARACTERS]


def sample_shots(cases: Sequence[Case], examples: Sequence[Case], shot_count: int, seed: int) -> None:
    """Set each case's `shots` from `examples`, same event type first, excluding the case's photo."""
    shuffled_examples = sorted(
        {shot.photo.key: shot for shot in examples}.values(), key=lambda shot: hash_json(seed, shot.photo.key)
    )
    examples_by_type: dict[PromptEventType, list[Case]] = defaultdict(list)
    for example in shuffled_examples:
        examples_by_type[example.event].append(example)
    for case in cases:
        start_index = int(hash_json(seed, case.photo.key), 16)
        candidates = chain(
            _rotate_examples(start_index, examples_by_type[case.event]),
            (shot for shot in _rotate_examples(start_index, shuffled_examples) if shot.event != case.event),
        )
        case.shots = list(
            islice((shot for shot in candidates if shot.photo.key != case.photo.key), shot_count)
        )


def _rotate_examples(start_index: int, examples: Sequence[Case]) -> Iterator[Case]:
    return (examples[(start_index + offset) % len(examples)] for offset in range(len(examples)))


def select_best_choice(
    choice_labels: Sequence[str | None], likelihoods: Sequence[float]
) -> tuple[str | None, float]:
    """Return the most likely label and its probability against the label None.

    `choice_labels` has the role, event type or None that each choice maps to.
    """
    max_likelihoods: dict[str | None, float] = {}
    for label, likelihood in zip(choice_labels, likelihoods, strict=True):
        max_likelihoods[label] = max(likelihood, max_likelihoods.get(label, -math.inf))
    null_likelihood = max_likelihoods.pop(None)
    best_label = max(max_likelihoods, key=max_likelihoods.__getitem__)
    return best_label, round(1 / (1 + math.exp(min(null_likelihood - max_likelihoods[best_label], 50))), 4)
