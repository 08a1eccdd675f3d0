"""Renders an event's template as the matcher's prompt, in the styles of MMUTF's table 7."""

from typing import NamedTuple

from rolecall.config.ontology import SLOT, EventType, Ontology, split_identifier
from rolecall.config.settings import Architecture
from rolecall.core.words import Passage, WordRange
from rolecall.utils.hashing import hash_json


class TemplatePrompt(NamedTuple):
    passage: Passage
    # The word range of each role in `passage`.
    roles: dict[str, WordRange]

    @property
    def key(self) -> str:
        return hash_json(self.passage.key, list(self.roles.items()))


def build_prompts(ontology: Ontology, architecture: Architecture) -> dict[str, TemplatePrompt]:
    return {
        name: _build_prompt(name, event_type, architecture) for name, event_type in ontology.events.items()
    }


def _build_prompt(type_name: str, event_type: EventType, architecture: Architecture) -> TemplatePrompt:
    style = architecture.template_style
    template = (
        " ".join(f"[{role}]" for role in event_type.role_names)
        if style == "concatenated"
        else event_type.template
    )
    text = f"{split_identifier(type_name)}: " if architecture.template_names_type else ""
    role_spans: dict[str, tuple[int, int]] = {}
    for index, segment in enumerate(SLOT.split(template)):
        segment_text = split_identifier(segment) if index % 2 else segment
        if index % 2 and segment not in role_spans:
            role_spans[segment] = (len(text), len(text) + len(segment_text))
            if style == "enriched" and event_type.roles.get(segment):
                segment_text += f" ({event_type.roles[segment].rstrip('.')})"
        text += segment_text
    passage = Passage(text)
    return TemplatePrompt(
        passage,
        {
            role: word_range
            for role, span in role_spans.items()
            if (word_range := passage.get_word_range(*span))
        },
    )
