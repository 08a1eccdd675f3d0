"""What a run has computed, reused and loaded, for `run.json`."""

import platform
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rolecall.models.device_resolution import ResolvedDevice
from rolecall.models.hub import ResolvedModel
from rolecall.models.specs import ModelSpec

LIBRARIES = ("rolecall", "prefect", "torch", "transformers", "pyarrow", "sentencex", "stanza", "ultralytics")


@dataclass
class StageStats:
    """An item counts once in a batch of documents, however often the stage is run on it."""

    computed_count: int = 0
    reused_count: int = 0
    seconds: float = 0.0
    # The time that the reused items took when they were computed.
    saved_seconds: float = 0.0
    # For the current batch: by table id and item key, whether the item was computed.
    counted_items: dict[tuple[str, str], bool] = field(default_factory=dict)

    def count_item(self, table_id: str, key: str, *, is_computed: bool, saved_seconds: float = 0) -> None:
        was_computed = self.counted_items.get((table_id, key))
        if was_computed is None or is_computed > was_computed:
            self.counted_items[table_id, key] = is_computed
            self.computed_count += is_computed
            # A reused item is computed after all if its shard proves to be corrupt.
            self.reused_count += (not is_computed) - (was_computed is False)
            self.saved_seconds += saved_seconds


@dataclass
class RunStats:
    stages: defaultdict[str, StageStats] = field(default_factory=lambda: defaultdict(StageStats))
    token_counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    # By setting, the pretrained models. By name, the heads.
    models: dict[str, ResolvedModel] = field(default_factory=dict)
    heads: dict[str, ResolvedModel] = field(default_factory=dict)
    resolved_specs: dict[ModelSpec, ResolvedModel] = field(default_factory=dict)
    device: ResolvedDevice | None = None
    cache_miss_count: int = 0
    # By file, why a photo failed after `ingest` had accepted it.
    photo_errors: defaultdict[Path, list[str]] = field(default_factory=lambda: defaultdict(list))

    def end_batch(self) -> None:
        """Clear `counted_items`, so that memory does not grow with the number of batches."""
        for stage_stats in self.stages.values():
            stage_stats.counted_items.clear()

    def merge_stats(self, other: RunStats) -> None:
        """Add the statistics of `other`, a grid cell, to those of this run."""
        for name, other_stats in other.stages.items():
            self.stages[name].seconds += other_stats.seconds
            for (table_id, key), is_computed in other_stats.counted_items.items():
                self.stages[name].count_item(table_id, key, is_computed=is_computed)
        for name, token_counts in other.token_counts.items():
            self.token_counts[name].update(token_counts)
        self.models |= {model.name: model for model in other.models.values()}
        self.device = other.device or self.device

    def build_record(self) -> dict[str, Any]:
        return {
            "models": {
                role: {"name": model.name, "revision": model.revision}
                for role, model in (self.models | self.heads).items()
            },
            "device": self.device and {"name": self.device.name, "precision": self.device.precision},
            "versions": dict(_get_versions()),
            "stages": {
                name: {
                    "computed": stats.computed_count,
                    "reused": stats.reused_count,
                    "seconds": round(stats.seconds, 3),
                }
                for name, stats in self.stages.items()
            },
            "tokens": {name: dict(counts) for name, counts in self.token_counts.items()},
        }


@cache
def _get_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: version(name) for name in LIBRARIES}}
