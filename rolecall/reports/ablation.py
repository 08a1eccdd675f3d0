"""Statistics of an ablation: means, standard deviations, and paired differences from the first variant."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from rolecall.utils.rows import Row


class Statistic(NamedTuple):
    mean: float
    spread: float | None

    @classmethod
    def from_values(cls, values: Sequence[float]) -> Statistic:
        return cls(fmean(values), stdev(values) if len(values) > 1 else None)

    def format_value(self, sign: str = "") -> str:
        return f"{self.mean:{sign}.1f}" + ("" if self.spread is None else f" ± {self.spread:.1f}")


class AblationSummary:
    def __init__(self, rows: Sequence[Row]) -> None:
        cells = {(row["variant"], row["seed"]): row for row in rows}.values()
        self.variants = {row["variant"]: row["settings"] for row in cells}
        self.failures = list(
            dict.fromkeys((row["variant"], row["failure"]) for row in cells if row["failure"])
        )
        self.failed, self.cached = (sum(bool(row[name]) for row in cells) for name in ("failure", "cached"))
        self.problems = {row["variant"]: row["problems"] for row in rows if row.get("problems")}
        self.seconds, self.saved_seconds = (
            sum(row[name] for row in cells) for name in ("seconds", "saved_seconds")
        )
        # F1 by measure, variant and seed, under the `paper` protocol that the published tables use.
        self._f1: dict[str, dict[str, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
        for row in rows:
            is_given_event = row.get("task") == "event" and "published" in row["setting"]
            if row.get("protocol") == "paper" and not is_given_event:
                measure = f"{row['data']}: {row['modality']} {row['task']}s, {row['setting']}"
                self._f1[measure][row["variant"]][row["seed"]] = row["f1"]
                if row.get("accuracy") is not None:
                    self._f1[f"{measure}, accuracy"][row["variant"]][row["seed"]] = row["accuracy"]
        self.measures, self.base = list(self._f1), next(iter(self.variants))

    def get_f1(self, measure: str, variant: str) -> Statistic | None:
        scores = self._f1[measure][variant]
        return Statistic.from_values(list(scores.values())) if scores else None

    def compute_difference(self, measure: str, variant: str) -> Statistic | None:
        """Return `variant` minus the base, paired by seed so that both use the same held-out photos."""
        base, scores = self._f1[measure][self.base], self._f1[measure][variant]
        differences = [f1 - base[seed] for seed, f1 in scores.items() if seed in base]
        return Statistic.from_values(differences) if differences and variant != self.base else None

    def format_cell(self, measure: str, variant: str) -> str:
        f1, difference = self.get_f1(measure, variant), self.compute_difference(measure, variant)
        return (f1.format_value() if f1 else "no score") + (
            f" ({difference.format_value('+')})" if difference else ""
        )

    def format_lines(self) -> list[str]:
        width = max(map(len, self.variants))
        return [
            line
            for measure in self.measures
            for line in (
                measure if measure.endswith("accuracy") else f"{measure} (paper F1)",
                *(f"  {variant:<{width}}  {self.format_cell(measure, variant)}" for variant in self.variants),
            )
        ]
