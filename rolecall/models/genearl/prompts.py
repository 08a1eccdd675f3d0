"""Prompt templates in YAML files. docs/genearl.md describes their keys and variables."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from jinja2 import StrictUndefined, Template, TemplateError
from jinja2.sandbox import SandboxedEnvironment
from pydantic import Field, ValidationError

from rolecall.config.ontology import StrictModel
from rolecall.errors import RolecallError, format_validation_error, suggest_choice
from rolecall.models.genearl.questions import Question
from rolecall.models.genearl.views import ImageView
from rolecall.templates import TEMPLATES
from rolecall.utils.yaml_file import read_yaml


class PromptTemplate(StrictModel):
    format: Literal[1] = 1
    text: str
    images: list[Literal["photo", "object"]] = Field(default_factory=list)
    # The reply prefix.
    lead: str = ""
    max_tokens: int = Field(default=64, ge=1, le=32_768)
    one_sentence: bool = False
    # The choices that mean no role. If any are set, each role's choices are its `looks` phrases.
    other: list[str] = Field(default_factory=list)

    @cached_property
    def _template(self) -> Template:
        return SandboxedEnvironment(undefined=StrictUndefined).from_string(self.text)

    def build_question(self, view: ImageView | None = None, **variables: Any) -> Question:
        try:
            text = self._template.render(variables)
        except (TemplateError, TypeError) as error:
            raise RolecallError(
                f"The prompt that begins {self.text[:40]!r} can't be rendered: {error}. "
                f"Its variables are: {', '.join(variables) or 'none'}."
            ) from error
        views = [ImageView(view.photo) if name == "photo" else view for name in self.images] if view else []
        return Question(
            re.sub(" +", " ", text).strip(),
            tuple(views),
            self.lead,
            self.max_tokens,
            self.one_sentence,
            tuple(variables.get("choices", ())),
        )


def list_builtin_prompts(prompt_type: str) -> dict[str, Path]:
    return {file.stem: file for file in (TEMPLATES / "prompts" / prompt_type).glob("*.yaml")}


def load_prompt(prompt_type: str, name: str) -> PromptTemplate:
    """Load `name`, which is a file path or a built-in prompt in templates/prompts/`prompt_type`."""
    file = list_builtin_prompts(prompt_type).get(name, Path(name).expanduser())
    if not file.is_file():
        raise RolecallError(
            f"The {prompt_type} prompt {name!r} is not a file or a built-in prompt. "
            f"{suggest_choice(name, list_builtin_prompts(prompt_type))}"
        )
    try:
        prompt = PromptTemplate.model_validate(read_yaml(file))
    except ValidationError as error:
        raise RolecallError(f"The prompt {file} is invalid: {format_validation_error(error)}.") from error
    required_image = {"caption": "photo", "describe": "object", "look": "object"}.get(prompt_type)
    if required_image not in prompt.images if required_image else prompt.images:
        suggestion = (
            f"List `{required_image}` under `images`"
            if required_image
            else "Remove `images`, which a language model does not accept"
        )
        raise RolecallError(f"The {prompt_type} prompt {file} has an invalid `images` value. {suggestion}.")
    return prompt
