"""The immutable inputs that all stages of a run share."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

from rolecall.cache.store import Store
from rolecall.config.settings import Settings
from rolecall.models.hub import ResolvedModel
from rolecall.models.specs import ModelSpec
from rolecall.runtime.statistics import RunStats


@dataclass(frozen=True, eq=False)
class RunContext:
    settings: Settings
    store: Store
    is_dry_run: bool = False
    stats: RunStats = field(default_factory=RunStats)

    def replace_settings(self, settings: Settings) -> Self:
        """Return a context with other `settings` that adds to the same statistics."""
        return replace(self, settings=settings)

    def resolve_model(self, spec: ModelSpec) -> ResolvedModel:
        """Return the model's files and revision. A run resolves each model once, so it never mixes two."""
        if spec not in self.stats.resolved_specs:
            self.stats.resolved_specs[spec] = spec.resolve_files(download=not self.is_dry_run)
        self.stats.models[spec.setting] = self.stats.resolved_specs[spec]
        return self.stats.resolved_specs[spec]

    def build_record(self) -> dict[str, Any]:
        """Return the part of `run.json` that all flows share."""
        return {"settings": self.settings.model_dump(), "store": self.store.url, **self.stats.build_record()}
