"""The built-in weight files of the syntax and coreference heads."""

from pathlib import Path
from typing import NamedTuple

from rolecall.models.hub import ResolvedModel, resolve_local_model
from rolecall.templates import TEMPLATES

WEIGHTS_DIRECTORY = TEMPLATES / "participants"
SYNTAX_FILE, COREFERENCE_FILE = "syntax.safetensors", "coreference.safetensors"


class ParticipantWeights(NamedTuple):
    """Both heads read layer 8 of `FacebookAI/roberta-base`."""

    syntax: ResolvedModel
    coreference: ResolvedModel


def resolve_participant_weights(directory: Path = WEIGHTS_DIRECTORY) -> ParticipantWeights:
    return ParticipantWeights(
        *(resolve_local_model(directory / name) for name in (SYNTAX_FILE, COREFERENCE_FILE))
    )
