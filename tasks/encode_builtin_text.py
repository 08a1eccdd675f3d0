from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rolecall.config.settings import Settings
from rolecall.core.words import Encodable
from rolecall.models.specs import ModelSpec
from rolecall.tasks.encode_text import EncodeText
from rolecall.utils.rows import Row

# The backbone that the annotators' built-in weights were trained on.
BUILTIN_BACKBONE = {"text_encoder": "FacebookAI/roberta-base", "text_layers": 8}


@dataclass(frozen=True, eq=False)
class EncodeBuiltinText(EncodeText):
    """Computes the annotators' word vectors if the heads of `--model` use a different backbone."""

    name = "encode_builtin_text"

    def get_required_models(self) -> list[ModelSpec]:
        # A separate key distinguishes this model from the heads' `text_encoder` in `run.json`.
        return [ModelSpec("builtin_text_encoder", self.settings.text_encoder)]

    def compute_rows(self, items: Sequence[Encodable]) -> Iterator[Row]:
        models = {"text_encoder": self.models["builtin_text_encoder"]}
        return EncodeText(self.settings, models=models, device=self.device).compute_rows(items)


def create_annotator_encoding_stage(settings: Settings) -> EncodeText:
    """Return the stage that encodes with `BUILTIN_BACKBONE`. It shares the heads' table if they use it."""
    if settings.model_dump(include=set(BUILTIN_BACKBONE)) == BUILTIN_BACKBONE:
        return EncodeText(settings)
    return EncodeBuiltinText(settings.model_copy(update=BUILTIN_BACKBONE))
