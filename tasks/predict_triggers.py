from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import read_vectors
from rolecall.cache.store import Table
from rolecall.config.ontology import Ontology
from rolecall.core.words import Encodable
from rolecall.extraction.novelty import compute_novelty
from rolecall.models.hub import ResolvedModel
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row

# Low-scoring triggers are stored, so that changing `trigger_threshold` does not rerun this stage.
MIN_STORED_SCORE = 0.05
_TRIGGER_TYPE = pa.struct({"word": pa.int64(), "type": pa.string(), "score": pa.float64()})


@dataclass(frozen=True, eq=False)
class PredictTriggers(Stage[Encodable]):
    """Predicts each sentence's candidate triggers, each with its most probable event type."""

    features: Table
    phrases: Table
    ontology: Ontology
    members: Sequence[ResolvedModel]
    known_types: Sequence[str]

    name = "predict_triggers"
    schema = pa.schema({"triggers": pa.list_(_TRIGGER_TYPE)})

    def get_cache_parameters(self) -> CacheParameters:
        return {
            "ontology": hash_json(self.ontology.trigger_key, self.compute_logit_offsets()),
            "heads": [weights.revision for weights in self.members],
        }

    def get_item_key(self, item: Encodable) -> str:
        return item.key

    def compute_logit_offsets(self) -> list[float]:
        """Return each event type's logit offset: `new_type_lift` scaled by the type's novelty."""
        novelty_scores = compute_novelty(self.ontology, self.known_types)
        return [round(self.settings.new_type_lift * novelty, 3) for novelty in novelty_scores]

    def compute_rows(self, items: Sequence[Encodable]) -> Iterator[Row]:
        from rolecall.models.trigger_head import TriggerHead, TypeWords, predict_word_types
        from rolecall.models.weights import load_head

        phrase_vectors = read_vectors(self.phrases, (phrase.key for phrase in self.ontology.passages))
        event_types = TypeWords(self.ontology, phrase_vectors)
        heads = [load_head(TriggerHead, weights) for weights in self.members]
        vectors = read_vectors(self.features, (sentence.key for sentence in items))
        sentences = ((vectors[sentence.key], sentence.pieces) for sentence in items)
        for word_scores in predict_word_types(heads, sentences, event_types, self.compute_logit_offsets()):
            yield {
                "triggers": [
                    {"word": word_index, "type": event_type, "score": round(score, 4)}
                    for word_index, (event_type, score) in enumerate(word_scores)
                    if score >= MIN_STORED_SCORE
                ]
            }
