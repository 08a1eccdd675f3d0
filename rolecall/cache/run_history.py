"""The store's run history: one JSON file per run, which lists the shards that the run used."""

import json
import logging
import re
import uuid
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel

from rolecall.cache.store import Store
from rolecall.errors import RolecallError

# The keys under which the flows' run records list their inputs.
SOURCE_KEYS = ("inputs", "data", "gold", "predicted", "against", "ontology")
log = logging.getLogger(__name__)


class RunHistoryEntry(BaseModel):
    format: Literal[1] = 1
    time: AwareDatetime
    flow: str
    out: str
    made_from: list[str]
    computed: int
    reused: int
    shards: list[str]


def get_sources(record: Mapping[str, Any]) -> list[str]:
    values = [record.get(key) or [] for key in SOURCE_KEYS]
    return [str(name) for value in values for name in (value if isinstance(value, list) else [value])]


def save_run_history(store: Store, record: Mapping[str, Any], output_directory: str) -> None:
    """Add `record`, the content of `run.json`, to the history.

    The outputs are already written, so a failed write to the store only logs a warning.
    """
    entry = RunHistoryEntry(
        time=record["time"],
        flow=record["flow"],
        out=output_directory,
        made_from=get_sources(record),
        computed=sum(stage["computed"] for stage in record["stages"].values()),
        reused=sum(stage["reused"] for stage in record["stages"].values()),
        shards=sorted(store.used_shards),
    )
    try:
        name = f"runs/{entry.time:%Y%m%dT%H%M%S}-{uuid.uuid4().hex[:8]}.json"
        store.write_file(name, json.dumps(entry.model_dump(), default=str).encode())
    except RolecallError as error:
        log.warning("`rolecall inspect` won't list this run. %s", error)


def read_run_history(store: Store) -> Iterator[RunHistoryEntry]:
    """Yield the entries, newest first, reading each file lazily."""
    for name in reversed(store.list_names("runs", ".json")):
        if re.fullmatch(r"runs/\d{8}T\d{6}-[0-9a-f]{8}\.json", name):
            try:
                yield RunHistoryEntry.model_validate(json.loads(store.get(name)))
            except (FileNotFoundError, ValueError):
                log.warning("Skipped %s/%s: it is corrupt, or from a newer Rolecall.", store.url, name)
