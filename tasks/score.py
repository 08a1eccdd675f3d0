from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from rolecall.config.ontology import Ontology
from rolecall.evaluation.labels import LabelsById, hash_labels
from rolecall.evaluation.score_tables import get_rows_type
from rolecall.outputs.tables import Tables
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows
from rolecall.runtime.stage import CacheParameters, Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row


class ScoringInput(NamedTuple):
    gold: LabelsById
    predicted: LabelsById
    # The role names of each event type.
    roles: Mapping[str, Sequence[str]]
    # Other predictions to compare with.
    against: LabelsById | None


@dataclass(frozen=True, eq=False)
class Score(Stage[ScoringInput]):
    """Computes scores (overall, by type and by role), accuracies, and differences from a baseline."""

    name = "score"
    schema = pa.schema(
        {name: get_rows_type(name) for name in ("scores", "breakdown", "accuracy", "comparison")}
    )
    is_distributed = False

    def get_cache_parameters(self) -> CacheParameters:
        return {"samples": self.settings.bootstrap_samples}

    def get_item_key(self, item: ScoringInput) -> str:
        label_sets = (item.gold, item.predicted, item.against)
        return hash_json([hash_labels(labels) for labels in label_sets if labels is not None], item.roles)

    def compute_rows(self, items: Sequence[ScoringInput]) -> Iterator[Row]:
        from rolecall.evaluation.metrics import ScoreCounts, remove_ambiguous_boxes

        sample_count = self.settings.bootstrap_samples
        for gold_labels, predicted_labels, roles, baseline_labels in items:
            counts = ScoreCounts(gold_labels, predicted_labels, sample_count)
            unambiguous_labels = remove_ambiguous_boxes(gold_labels, predicted_labels)
            accuracy_counts = (
                counts
                if unambiguous_labels == predicted_labels
                else ScoreCounts(gold_labels, unambiguous_labels, sample_count)
            )
            yield {
                "scores": counts.compute_scores(),
                "breakdown": counts.compute_breakdown(),
                "accuracy": accuracy_counts.compute_accuracies(roles),
                "comparison": None
                if baseline_labels is None
                else counts.compare_scores(ScoreCounts(gold_labels, baseline_labels, sample_count)),
            }


def score_predictions(
    context: RunContext,
    gold: LabelsById,
    predicted: LabelsById,
    ontology: Ontology,
    against: LabelsById | None = None,
) -> Tables:
    """Return the tables of `Score`. `comparison` is included only if `against` is not None."""
    roles = {name: event_type.role_names for name, event_type in ontology.events.items()}
    stage = Score(context.settings)
    (row,) = read_stage_rows(context, stage, [ScoringInput(gold, predicted, roles, against)])
    return {name: row[name] for name in stage.schema.names if row[name] is not None}
