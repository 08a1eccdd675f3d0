"""A directory of trained heads: `model.json`, and a safetensors file for each head."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from rolecall.config.ontology import Ontology
from rolecall.config.settings import Architecture, Settings
from rolecall.errors import RolecallError, format_validation_error
from rolecall.extraction.heads_migrations import migrate_model_card
from rolecall.models.hub import ResolvedModel, resolve_local_model
from rolecall.templates import TEMPLATES
from rolecall.utils.files import read_text

BUILTIN_HEADS_DIRECTORY = TEMPLATES / "heads"
HEADS = ("triggers", "mentions", "matcher")
FILES = ("model.json", *(f"{head}.safetensors" for head in HEADS))
PHOTO_EXAMPLES = "matcher (photos)"


def get_weights_filename(head: str, member_index: int) -> str:
    return f"{head}-{member_index + 1}.safetensors" if member_index else f"{head}.safetensors"


class ModelCard(BaseModel):
    format: Literal[2] = 2
    settings: dict[str, Any]
    # By head and corpus, the number of training examples.
    examples: dict[str, dict[str, int]]
    # Thresholds and weights of scores that were fitted to these heads. They replace the defaults.
    thresholds: dict[str, float] = {}
    # By setting, each backbone's commit or, for a local directory, the digest of its content.
    revisions: dict[str, str] = {}
    # Heads without training data, which are copies of the built-in heads.
    kept: list[str] = []
    # By head, the ensemble size if it exceeds 1. The members' text scores are averaged.
    members: dict[str, int] = {}
    # Heads that were initialized from the built-in heads.
    continued: list[str] = []
    # The ontology passed to `train`, which is then the default for these heads.
    ontology: Ontology | None = None
    # The trigger stems of each event type that the trigger head was trained on.
    known_types: list[str] = []


def _read_model_card(file: Path) -> ModelCard:
    try:
        return ModelCard.model_validate(migrate_model_card(json.loads(read_text(file))))
    except (ValueError, RecursionError) as error:
        cause = format_validation_error(error) if isinstance(error, ValidationError) else error
        raise RolecallError(f"{file} is corrupt, or from a newer Rolecall: {cause}.") from error


class Heads:
    """The model card and weight files in `model_directory`, which defaults to the built-in heads."""

    def __init__(self, model_directory: str | Path | None = None) -> None:
        self.directory = Path(model_directory) if model_directory else BUILTIN_HEADS_DIRECTORY
        self.card = _read_model_card(self._locate_file("model.json"))
        self.members = {
            head: [
                resolve_local_model(self._locate_file(get_weights_filename(head, member_index)))
                for member_index in range(self.card.members.get(head, 1))
            ]
            for head in HEADS
        }
        self.weights = {head: first_member for head, (first_member, *_) in self.members.items()}
        self.supports_photos = PHOTO_EXAMPLES in self.card.examples

    @property
    def files(self) -> dict[str, bytes | Path]:
        paths = [
            self.directory / "model.json",
            *(Path(weights.path) for members in self.members.values() for weights in members),
        ]
        return {path.name: path.read_bytes() for path in paths}

    def _locate_file(self, name: str) -> Path:
        if not (self.directory / name).is_file():
            raise RolecallError(
                f"{self.directory} has no {name}. --model takes a directory from `rolecall train`."
            )
        return self.directory / name

    def check_backbones(self, models: Mapping[str, ResolvedModel]) -> None:
        for setting, revision in self.card.revisions.items():
            if setting in models and models[setting].revision != revision:
                raise RolecallError(
                    f"{models[setting].name} has changed since the heads in {self.directory} were trained "
                    "on it. Restore it, or train them again."
                )

    def bind_settings(self, settings: Settings) -> Settings:
        """Return `settings` with these heads' architecture and thresholds. Raise if the two conflict."""
        explicit_settings = settings.model_dump(exclude_unset=True)
        architecture = {
            name: value for name, value in self.card.settings.items() if name in Architecture.model_fields
        }
        for name in sorted(architecture.keys() & explicit_settings.keys()):
            if explicit_settings[name] not in (architecture[name], "auto"):
                raise RolecallError(
                    f"{name} = {explicit_settings[name]!r}, but the heads in {self.directory} were trained "
                    f"with {architecture[name]!r}. Remove the setting, or pass other heads as --model."
                )
        if settings.image_roles == "mmutf" and not self.supports_photos:
            raise RolecallError(
                f"image_roles = 'mmutf', but the heads in {self.directory} were not trained on photos. Run "
                "`rolecall train` on labelled photos and pass its output as --model, or use "
                "image_roles=rules."
            )
        fitted_thresholds = dict(self.card.thresholds)
        if settings.image_roles != "mmutf":
            fitted_thresholds.pop("box_threshold", None)
        return Settings.model_validate(fitted_thresholds | explicit_settings | architecture)
