"""The base class of the annotators that compute one row for each trigger from its sentence's vectors."""

from dataclasses import dataclass
from typing import NamedTuple

from rolecall.cache.store import Table
from rolecall.core.collection import Sentence
from rolecall.core.events import DocumentBatch
from rolecall.core.words import WordRange
from rolecall.runtime.stage import Annotator
from rolecall.utils.hashing import hash_json


class Trigger(NamedTuple):
    sentence: Sentence
    words: WordRange


@dataclass(frozen=True, eq=False)
class TriggerAnnotator(Annotator[Trigger]):
    """Each column of `schema` becomes an annotation of the trigger's event."""

    def select_sentences(self, batch: DocumentBatch) -> list[Sentence]:
        return [event.sentence for event in batch.text_events]

    def select_items(self, batch: DocumentBatch) -> list[Trigger]:
        return [Trigger(event.sentence, event.words) for event in batch.text_events]

    def get_item_key(self, item: Trigger) -> str:
        return hash_json(item.sentence.key, item.words)

    def get_input_keys(self, item: Trigger) -> list[str]:
        return [item.sentence.key]

    def set_annotations(self, batch: DocumentBatch, rows: Table) -> None:
        keys = [self.get_item_key(trigger) for trigger in self.select_items(batch)]
        rows_by_key, columns = rows.read(keys), self.schema.names
        for event, key in zip(batch.text_events, keys, strict=True):
            event.annotations |= {column: rows_by_key[key][column] for column in columns}
