"""A benchmark's past runs, one JSON file each in the store, and the baseline among them."""

import json
import subprocess
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from rolecall.cache.store import Store
from rolecall.errors import RolecallError, format_validation_error
from rolecall.utils.rows import Row


class HistoryEntry(BaseModel):
    format: Literal[1] = 1
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    commit: str | None
    settings: dict[str, Any]
    models: dict[str, Any]
    scores: list[Row]
    seconds: float
    # The scores that are below the baseline by more than the margin. Any of them fails the run.
    regressions: list[str] = Field(default_factory=list)
    accepted: bool = False


def format_score_name(row: Row) -> str:
    return f"{row['setting']}: {row['protocol']} {row['modality']} {row['task']}"


class History:
    def __init__(self, store: Store, series: str) -> None:
        self.store, self.directory = store, f"history/{series}"
        self.entries = sorted(
            map(self._read_entry, store.list_names(self.directory, ".json")), key=lambda entry: entry.time
        )

    @property
    def baseline(self) -> HistoryEntry | None:
        """The latest accepted entry. Other runs don't replace it, so small regressions can't accumulate."""
        return next((entry for entry in reversed(self.entries) if entry.accepted), None)

    def find_regressions(self, entry: HistoryEntry, margin: float, accept: bool) -> None:
        """Set `entry.regressions` and append `entry`, as the baseline if none exists or `accept` is set."""
        baseline = self.baseline
        entry.accepted = accept or baseline is None
        scores = {format_score_name(row): row for row in entry.scores}
        for baseline_row in baseline.scores if baseline and not accept else ():
            current_row = scores.get(
                score_name := format_score_name(baseline_row), {"gold": 0, "f1": baseline_row["f1"]}
            )
            if current_row["gold"] != baseline_row["gold"]:
                entry.regressions.append(
                    f"{score_name} is scored on {current_row['gold']} gold items, not {baseline_row['gold']}"
                )
            elif current_row["f1"] < baseline_row["f1"] - margin:
                entry.regressions.append(
                    f"{score_name} decreased from {baseline_row['f1']:.1f} to {current_row['f1']:.1f}"
                )
        self.entries.append(entry)

    def save_entry(self, entry: HistoryEntry) -> None:
        entry_path = f"{self.directory}/{entry.time:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:8]}.json"
        self.store.write_file(entry_path, entry.model_dump_json(indent=1).encode())

    def _read_entry(self, entry_path: str) -> HistoryEntry:
        try:
            return HistoryEntry.model_validate_json(self.store.get(entry_path))
        except ValidationError as error:
            raise RolecallError(
                f"{self.store.url}/{entry_path} is corrupt, or from a "
                f"newer Rolecall: {format_validation_error(error)}. "
                "Restore it, or move it out of the store."
            ) from error


def get_current_commit() -> str | None:
    """Return the commit of the checkout, or of the git URL that Rolecall was installed from."""
    repository_directory = Path(__file__).resolve().parents[2]
    if (repository_directory / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(
                command, cwd=repository_directory, capture_output=True, text=True, check=True
            ).stdout.strip()
    direct_url_metadata = json.loads(distribution("rolecall").read_text("direct_url.json") or "{}")
    commit: str | None = direct_url_metadata.get("vcs_info", {}).get("commit_id")
    return commit
