from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.core.events import DocumentBatch
from rolecall.incidents.signatures import pack_trigger_vector
from rolecall.tasks.trigger_annotator import Trigger, TriggerAnnotator
from rolecall.utils.rows import Row


@dataclass(frozen=True, eq=False)
class DescribeTriggers(TriggerAnnotator):
    """A binary code of each trigger's word vectors. Clustering reads it; it adds no output column."""

    name = "describe_triggers"
    schema = pa.schema({"trigger_signature": pa.binary()})
    output_columns: ClassVar = {}

    def compute_rows(self, items: Sequence[Trigger]) -> Iterator[Row]:
        assert self.features is not None, "run_stage needs the `features` of select_sentences()"
        vectors = read_vectors(self.features, (sentence.key for sentence, _ in items))
        for sentence, words in items:
            yield {"trigger_signature": pack_trigger_vector(vectors[sentence.key], *words)}

    def set_default_annotations(self, batch: DocumentBatch) -> None:
        for event in batch.text_events:
            event.annotations["sentence_span"] = event.sentence.start, event.sentence.end
