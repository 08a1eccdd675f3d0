"""The settings schema. A recipe overrides the defaults, and `--set` overrides the recipe."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from rolecall.errors import RolecallError, suggest_choice, validate_fields
from rolecall.templates import TEMPLATES
from rolecall.utils.yaml_file import read_yaml

Threshold = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1)]


class SettingsGroup(BaseModel):
    """docs/settings.md describes each setting."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Architecture(SettingsGroup):
    """The settings that are fixed when heads are trained."""

    text_encoder: str = "FacebookAI/roberta-base"
    text_layers: Count = 8
    patch_encoder: str = "google/siglip-base-patch16-224"
    trainable_layers: Annotated[int, Field(ge=0)] | Literal["all"] = 0
    query_model: Literal["head", "decoder", "prototypes"] = "head"
    shared_queries: bool = True
    cross_attention: bool = True
    template_style: Literal["standard", "concatenated", "enriched"] = "standard"
    template_names_type: bool = False
    reread_sentence: bool = True
    argument_spans: Literal["auto", "mentions", "phrases"] = "auto"
    box_pooling: Literal["max", "mean", "roi"] = "max"
    box_features: bool = True
    width: int = Field(default=192, ge=8, multiple_of=8)
    mapping_factor: Count = 2

    @field_validator("text_encoder", "patch_encoder")
    @classmethod
    def _make_directory_absolute(cls, name: str) -> str:
        """Make a directory path absolute, since heads store it and may be loaded from another directory."""
        return str(Path(name).absolute()) if Path(name).is_dir() else name


class TrainingSettings(SettingsGroup):
    """The hyperparameters of matcher training."""

    seed: int = Field(default=0, ge=0, lt=2**32)
    strategy: Literal["joint", "text_then_image", "image_then_text", "image_locked"] = "joint"
    map_to_news: bool = True
    text_epochs: Count = 4
    image_epochs: Count = 20
    fewest_steps: int = Field(default=300, ge=0)
    text_batch: Count = 32
    image_batch: Count = 8
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    dropout: float = Field(default=0.35, ge=0, lt=1)
    validation_share: float = Field(default=0, ge=0, le=0.5)
    tune_thresholds: bool = False

    @model_validator(mode="after")
    def _check_validation(self) -> Self:
        if self.tune_thresholds and not self.validation_share:
            raise ValueError("tune_thresholds needs validation data. Set validation_share above 0")
        return self


class GenerativeSettings(SettingsGroup):
    """GenEARL's models and prompts."""

    vision_model: str = "HuggingFaceTB/SmolVLM-500M-Instruct"
    vision_url: str = ""
    labeller_model: str = "google/flan-t5-base"
    labeller_url: str = ""
    endpoint_requests: int = Field(default=4, ge=1, le=256)
    endpoint_timeout: float = Field(default=120, gt=0)
    endpoint_retries: int = Field(default=4, ge=0)
    reply_retries: int = Field(default=2, ge=0, le=5)

    object_view: Literal["auto", "patches", "crop", "surroundings", "marked"] = "auto"
    object_threshold: Threshold = 0.8
    use_classes: bool = True
    caption_prompt: str = "short"
    describe_prompt: str = "pointed"
    label_prompt: str = "auto"
    look_prompt: str = "photo-and-event"
    event_prompt: str = "caption"
    labelling: Literal["auto", "joint", "likelihood"] = "auto"
    calibrate_labels: bool = False
    shots: int = Field(default=0, ge=0)
    examples: str = ""

    @model_validator(mode="after")
    def _check_endpoints(self) -> Self:
        # Pydantic would include the URL, which may contain an API key, in the message of a ValueError.
        for component in ("vision", "labeller"):
            url = getattr(self, f"{component}_url")
            if url and not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s@?#]*)?", url):
                raise RolecallError(
                    f"{component}_url must be an HTTP URL without a login or query, "
                    "such as http://localhost:8080/v1. "
                    f"Set the API key in the environment variable ROLECALL_{component.upper()}_API_KEY."
                )
            if url and f"{component}_model" not in self.model_fields_set:
                raise RolecallError(
                    f"{component}_url needs {component}_model: the endpoint's name for its model."
                )
        if self.vision_url and self.object_view == "patches":
            raise ValueError("object_view = 'patches' needs a local vision model. Use another view")
        if self.shots and not self.examples:
            raise ValueError("shots needs labelled examples. Set examples=FILE to a labelled .jsonl file")
        return self

    def uses_text_answers(self, component: str) -> bool:
        """Return whether `component` generates text instead of scoring each choice by likelihood.

        `component` is "vision" or "labeller". Not every endpoint returns likelihoods.
        """
        return self.labelling == "joint" or (
            self.labelling == "auto" and bool(getattr(self, f"{component}_url"))
        )


class CalibrationSettings(SettingsGroup):
    """The weights that convert raw text scores to probabilities. Trained heads may override them."""

    trigger_slope: float = Field(default=1, gt=0)
    trigger_support: float = Field(default=0, ge=0)
    # The default is ln(1/5), because the trigger head is trained on a fifth of the non-trigger words.
    trigger_offset: float = -1.61
    role_slope: float = Field(default=1, gt=0)
    role_rivalry: float = Field(default=0, ge=0)
    role_repeat: float = Field(default=0, ge=0)
    role_offset: float = 0
    new_type_lift: float = Field(default=4, ge=0)
    # These two model which events a corpus labels. They are neither fitted by `train` nor saved with heads.
    trigger_position: float = Field(default=0, ge=0)
    trigger_type_offsets: dict[str, float] = {}

    @field_validator("trigger_type_offsets", mode="before")
    @classmethod
    def _parse_json(cls, offsets: object) -> object:
        """Parse a string, which `--set` passes, as JSON."""
        return json.loads(offsets) if isinstance(offsets, str) else offsets


class Settings(Architecture, TrainingSettings, GenerativeSettings, CalibrationSettings):
    image_encoder: str = "google/siglip-base-patch16-224"
    mentions: Literal["head", "stanza"] = "head"
    stanza_folder: str = "~/stanza_resources"
    detector: Literal["transformers", "yolo"] = "transformers"
    detector_model: str = "facebook/detr-resnet-50"
    detector_size: int = Field(default=480, ge=64, le=4096, multiple_of=32)
    image_roles: Literal["rules", "mmutf", "genearl", "vision", "zero_shot", "contrastive"] = "rules"
    image_events: Literal["phrases", "captions"] = "phrases"
    gazetteer: str = ""

    trigger_threshold: float = Field(default=0.3, ge=0.05, le=1)
    role_threshold: Threshold = 0.35
    scene_threshold: Threshold = 0.38
    box_threshold: Threshold = 0.5
    link_threshold: Threshold = 0.5

    from_scratch: bool = False
    members: int = Field(default=1, ge=1, le=5)
    holdout_share: float = Field(default=0.2, ge=0, le=0.5)

    bootstrap_samples: int = Field(default=1000, ge=0, le=100_000)
    regression_margin: float = Field(default=1, ge=0)

    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "mixed", "int8"] = "auto"
    batch_tokens: Count | Literal["auto"] = "auto"
    shard_size: Count = 1024
    batch_documents: Count = 10_000
    ray_address: str = ""

    @field_validator("ray_address")
    @classmethod
    def _check_ray_address(cls, address: str) -> str:
        # Pydantic would include `address`, which may contain a token, in the message of a ValueError.
        if not re.fullmatch(r"|auto|(ray://)?([\w.-]+|\[[\w:]+\]):\d{1,5}", address):
            raise RolecallError(
                "ray_address must be auto, HOST:PORT or ray://HOST:PORT, of a running cluster."
            )
        return address

    def __hash__(self) -> int:
        """Hash all fields but `trigger_type_offsets`, which is a dict."""
        return hash(tuple(self.model_dump(exclude={"trigger_type_offsets"}).values()))

    def select_group[Group: SettingsGroup](self, group: type[Group]) -> Group:
        return group.model_validate(self.model_dump(include=set(group.model_fields)))


def load_settings(recipe: str | None = None, overrides: Mapping[str, object] | None = None) -> Settings:
    values = {**_read_recipe(recipe), **(overrides or {})}
    return validate_fields(Settings, values, subject="A setting", unknown_key_reason="is not a setting")


def list_builtin_recipes() -> dict[str, Path]:
    return {file.stem: file for file in (TEMPLATES / "recipes").glob("*.yaml")}


def _read_recipe(recipe: str | None) -> dict[str, object]:
    if recipe is None:
        return {}
    file = list_builtin_recipes().get(recipe, Path(recipe))
    if not file.is_file():
        raise RolecallError(
            f"The recipe {recipe!r} is not a file. {suggest_choice(file.name, list_builtin_recipes())}"
        )
    values = read_yaml(file) or {}
    if not isinstance(values, dict):
        raise RolecallError(f"The recipe {file} is not a mapping. Write one `name: value` per line.")
    return values
