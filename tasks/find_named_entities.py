from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rolecall.core.words import Encodable
from rolecall.models.specs import ModelSpec
from rolecall.runtime.stage import Stage
from rolecall.tasks.find_mentions import MENTIONS_SCHEMA
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class FindNamedEntities(Stage[Encodable]):
    """Predicts each sentence's candidate argument spans with Stanza's named-entity recogniser."""

    name = "find_mentions"
    schema = MENTIONS_SCHEMA

    def get_required_models(self) -> list[ModelSpec]:
        return [ModelSpec("stanza_folder", self.settings.stanza_folder, "stanza")]

    def get_item_key(self, item: Encodable) -> str:
        return item.key

    def compute_rows(self, items: Sequence[Encodable]) -> Iterator[Row]:
        from rolecall.models.stanza_mentions import find_named_entities

        word_ranges = find_named_entities(
            [sentence.pieces for sentence in items], self.models["stanza_folder"]
        )
        return ({"mentions": sentence_ranges} for sentence_ranges in word_ranges)
