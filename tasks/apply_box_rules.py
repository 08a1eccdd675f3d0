from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.config.ontology import Ontology
from rolecall.core.events import ROLES_FIELDS, PhotoEvent, build_roles_row
from rolecall.core.photos import Crop
from rolecall.models.box_rules import choose_role, list_role_options
from rolecall.runtime.stage import Stage
from rolecall.tasks.encode_phrases import read_phrase_vectors
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class ApplyBoxRules(Stage[PhotoEvent]):
    """Assigns each box of an event a role and a score, using the ontology's box rules."""

    crops: Table
    phrases: Table
    ontology: Ontology

    name = "label_roles"
    schema = pa.schema(ROLES_FIELDS)
    is_distributed = False

    def get_item_key(self, item: PhotoEvent) -> str:
        rules = self.ontology.events[item.type].boxes
        return hash_json(item.content, [(role, rule.model_dump()) for role, rule in rules.items()])

    def compute_rows(self, items: Sequence[PhotoEvent]) -> Iterator[Row]:
        crops_by_event = [select_crops(event, self.ontology) for event in items]
        crop_vectors = read_vectors(
            self.crops, (crop.key for crops in crops_by_event for crop in crops.values())
        )
        phrase_vectors = read_phrase_vectors(self.phrases, list_rule_phrases(items, self.ontology))
        for event, crops in zip(items, crops_by_event, strict=True):
            event_type = self.ontology.events[event.type]
            best_roles = [
                choose_role(
                    event_type,
                    role_options,
                    crop_vectors[crops[index].key] if index in crops else None,
                    phrase_vectors,
                )
                for index, role_options in enumerate(list_role_options(event_type, event.boxes))
            ]
            yield build_roles_row(best_roles)


def list_rule_phrases(events: Iterable[PhotoEvent], ontology: Ontology) -> list[str]:
    """Return the phrases that the crops of `events` are compared with."""
    phrases: dict[str, None] = {}
    for event in events:
        event_type = ontology.events[event.type]
        for role_options in list_role_options(event_type, event.boxes):
            for role in role_options.roles if event.photo and role_options.needs_crop else ():
                rule = event_type.boxes[role]
                phrases |= dict.fromkeys(rule.phrases + rule.unlike + role_options.class_phrases)
    return list(phrases)


def select_crops(event: PhotoEvent, ontology: Ontology) -> dict[int, Crop]:
    """Return, by box index, the crops whose role depends on their appearance."""
    boxes = event.boxes
    return {
        index: Crop(event.photo, boxes[index].box)
        for index, role_options in enumerate(list_role_options(ontology.events[event.type], boxes))
        if event.photo and role_options.needs_crop
    }
