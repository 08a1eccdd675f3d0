from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.core.events import DocumentBatch
from rolecall.models.hub import ResolvedModel, resolve_local_model
from rolecall.runtime.stage import CacheParameters
from rolecall.tasks.trigger_annotator import Trigger, TriggerAnnotator
from rolecall.templates import TEMPLATES
from rolecall.utils.rows import Row

STATUS_WEIGHTS_PATH = TEMPLATES / "status" / "status.safetensors"


@dataclass(frozen=True, eq=False)
class ClassifyStatus(TriggerAnnotator):
    """Whether each event happened, by the status head. The result is independent of the event's type."""

    weights: ResolvedModel = field(default_factory=lambda: resolve_local_model(STATUS_WEIGHTS_PATH))

    name = "classify_status"
    schema = pa.schema({"status": pa.string()})
    output_columns: ClassVar = {"events": schema}

    def get_cache_parameters(self) -> CacheParameters:
        return {"head": self.weights.revision}

    def compute_rows(self, items: Sequence[Trigger]) -> Iterator[Row]:
        from rolecall.models.status_head import StatusHead, predict_status
        from rolecall.models.weights import load_head

        assert self.features is not None, "run_stage needs the `features` of select_sentences()"
        head = load_head(StatusHead, self.weights)
        vectors = read_vectors(self.features, (sentence.key for sentence, _ in items))
        for sentence, words in items:
            yield {"status": predict_status(head, vectors[sentence.key], sentence.pieces, words)}

    def set_default_annotations(self, batch: DocumentBatch) -> None:
        for event in batch.image_events:
            event.annotations["status"] = "happened"
