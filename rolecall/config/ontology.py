"""The ontology schema and its loader. Event types and roles are defined only by an ontology."""

import re
from collections.abc import Container
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from rolecall.config.validation_errors import format_validation_errors
from rolecall.core.documents import DocumentModel
from rolecall.core.words import Passage
from rolecall.errors import RolecallError, suggest_choice
from rolecall.templates import TEMPLATES
from rolecall.utils.hashing import hash_json
from rolecall.utils.yaml_file import YamlFile, write_yaml

SLOT = re.compile(r"\[([^\[\]]*)\]")


def split_identifier(name: str) -> str:
    """Split `name` into lowercase words: `Justice:ArrestJail` becomes `justice arrest jail`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


class StrictModel(DocumentModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, fields: Any) -> Any:
        for key in (
            sorted(map(str, fields.keys() - cls.model_fields.keys())) if isinstance(fields, dict) else ()
        ):
            raise ValueError(f"{key!r} is not a valid key here. {suggest_choice(key, cls.model_fields)}")
        return fields


class BoxRule(StrictModel):
    """The detector classes and phrases that qualify a box for a role."""

    classes: list[str] = Field(default_factory=list)
    looks_like: list[str] = Field(default_factory=list)
    # If set, a class match is not sufficient: the crop must be more similar to `phrases` than to these.
    unlike: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not self.phrases:
            raise ValueError("set `classes`, `looks_like` or both")
        return self

    @property
    def phrases(self) -> list[str]:
        return self.looks_like or [f"a {name}" for name in self.classes]


class EventType(StrictModel):
    description: str = ""
    template: str
    triggers: list[str] = Field(default_factory=list)
    # The role whose `count` is the number of people who died, or were injured.
    death_role: str | None = None
    injury_role: str | None = None
    # If true, an event of this type can be the cause of one whose type has a `death_role` or `injury_role`.
    causes_casualties: bool = False
    roles: dict[str, str] = Field(default_factory=dict)
    photos: list[str] = Field(default_factory=list)
    boxes: dict[str, BoxRule] = Field(default_factory=dict)
    # If true, no photo is classified as this type.
    text_only: bool = False

    @field_validator("template")
    @classmethod
    def _check_slots(cls, template: str) -> str:
        if re.search(r"[\[\]]", SLOT.sub("", template)):
            raise ValueError("a bracket is unmatched. Write each role as [Role]")
        slots = SLOT.findall(template)
        if not slots or not all(map(split_identifier, slots)):
            raise ValueError("it names no role, or has an empty []. Write each role as [Role]")
        return template

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        casualty_roles = [role for role in (self.death_role, self.injury_role) if role is not None]
        if len(casualty_roles) + self.causes_casualties > 1:
            raise ValueError("set at most one of `death_role`, `injury_role` and `causes_casualties`")
        for role in (*self.roles, *self.boxes, *casualty_roles):
            if role not in self.role_names:
                raise ValueError(
                    f"the role {role!r} is not in the template. {suggest_choice(role, self.role_names)}"
                )
        return self

    @cached_property
    def role_names(self) -> list[str]:
        return list(dict.fromkeys(SLOT.findall(self.template)))

    @cached_property
    def examples(self) -> list[Passage]:
        return [passage for passage in map(Passage, self.triggers) if passage.words]


class Ontology(StrictModel):
    format: Literal[1] = 1
    events: dict[str, EventType] = Field(min_length=1)
    no_event: list[str] = Field(default_factory=list)

    @cached_property
    def scenes(self) -> dict[str, list[str]]:
        """The phrases that describe a photo of each event type that is not `text_only`."""
        return {
            name: definition.photos or [definition.description or split_identifier(name)]
            for name, definition in self.events.items()
            if not definition.text_only
        }

    @cached_property
    def summaries(self) -> dict[str, Passage]:
        """Each type's name and description as one phrase."""
        return {
            name: Passage(f"{split_identifier(name)}: {definition.description}")
            for name, definition in self.events.items()
        }

    @cached_property
    def passages(self) -> list[Passage]:
        """All passages that are input to the trigger head."""
        return [
            *self.summaries.values(),
            *(phrase for definition in self.events.values() for phrase in definition.examples),
        ]

    @cached_property
    def trigger_key(self) -> str:
        """A hash of exactly the fields that are input to the trigger head."""
        return hash_json(
            [
                (name, self.summaries[name].key, [example.key for example in definition.examples])
                for name, definition in self.events.items()
            ]
        )

    def exclude_types(self, type_names: Container[str]) -> "Ontology":
        """Return a copy without the event types in `type_names`."""
        events = {name: definition for name, definition in self.events.items() if name not in type_names}
        return Ontology(events=events, no_event=self.no_event)

    def describe_unknown_label(self, event_type: str, role: str | None = None) -> str | None:
        """Return an error message if `event_type` or `role` is not in this ontology, otherwise None."""
        if event_type not in self.events:
            return (
                f"the event type {event_type!r} is not in the "
                f"ontology. {suggest_choice(event_type, self.events)}"
            )
        roles = self.events[event_type].role_names
        if role is not None and role not in roles:
            return f"{event_type} has no role {role!r}. {suggest_choice(role, roles)}"
        return None


def list_builtin_ontologies() -> dict[str, Path]:
    return {file.stem: file for file in sorted((TEMPLATES / "ontologies").glob("*.yaml"))}


def resolve_ontology_file(path: str | Path) -> Path:
    """Return the file for `path`. A built-in name takes precedence, so a file of that name is `./name`."""
    builtin_files = list_builtin_ontologies()
    file = builtin_files.get(str(path)) if isinstance(path, str) else None
    file = file or Path(path).expanduser()
    if not file.suffix and not file.exists():
        raise RolecallError(
            f"The ontology {str(path)!r} is not a file or a built-in name. "
            f"{suggest_choice(file.name.lower(), builtin_files)}"
        )
    return file


def load_ontology(path: str | Path | None = None) -> Ontology:
    """Load an ontology from a file path or a built-in name. The default is `news`."""
    source = YamlFile(file := resolve_ontology_file(path or "news"))
    try:
        return Ontology.model_validate(source.content or {})
    except ValidationError as error:
        error_summary = format_validation_errors(source, error, [Ontology, EventType, BoxRule])
        raise RolecallError(
            f"The ontology {file} is invalid: {error_summary} (docs/ontology.md shows the format)."
        ) from error


def save_ontology(ontology: Ontology, file: Path) -> None:
    """Write `ontology` to `file`, which must not exist."""
    write_yaml(file, {"format": ontology.format, **ontology.model_dump(exclude_defaults=True)})
