"""The matcher's input for one event: its prompt, its sentence or photo, and the candidates."""

from collections.abc import Sequence
from typing import NamedTuple

from rolecall.cache.features import Chunk, States, Vectors
from rolecall.core.documents import Detection
from rolecall.core.words import WordRange
from rolecall.models.template_prompts import TemplatePrompt


class TextFrame(NamedTuple):
    prompt: TemplatePrompt
    prompt_words: Vectors
    sentence: Vectors | list[Chunk]
    trigger: WordRange
    candidates: Sequence[WordRange]


class PhotoFrame(NamedTuple):
    prompt: TemplatePrompt
    prompt_words: Vectors
    photo: Vectors | States
    size: tuple[int, int]
    candidates: Sequence[Detection]


Frame = TextFrame | PhotoFrame
