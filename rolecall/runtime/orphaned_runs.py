"""Marks flow runs Crashed whose process ended without reporting a final state."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rolecall.utils.directory_locks import LockedDirectory, find_orphaned_directories

RUNS_DIRECTORY = "rolecall/runs"
CRASHED = {"type": "CRASHED", "name": "Crashed", "message": "The process of this run was terminated."}
UNFINISHED = {"type": {"any_": ["RUNNING", "CANCELLING"]}}


@contextmanager
def lock_flow_run(prefect_home: Path, flow_run_id: str) -> Iterator[None]:
    """Lock a directory for `flow_run_id` during the block.

    It is not removed after a signal, since the server may have received the same signal.
    """
    directory = LockedDirectory(prefect_home / RUNS_DIRECTORY / flow_run_id)
    try:
        yield
    except Exception:
        directory.cleanup()
        raise
    else:
        directory.cleanup()
    finally:
        directory.release_lock()


def crash_orphaned_runs(prefect_home: Path, post_json: Callable[[str, dict[str, Any]], Any]) -> None:
    """Set the state of each run whose process has terminated to Crashed. Skip other servers' runs.

    `post_json(path, body)` returns the API's JSON response.
    """
    for directory in find_orphaned_directories((prefect_home / RUNS_DIRECTORY).glob("*")):
        id_filter = {"id": {"any_": [directory.name]}}
        if not post_json("/flow_runs/filter", {"flow_runs": id_filter}):
            continue
        queries: dict[str, dict[str, Any]] = {
            "task_runs": {"flow_runs": id_filter, "task_runs": {"state": UNFINISHED}},
            "flow_runs": {"flow_runs": {**id_filter, "state": UNFINISHED}},
        }
        for resource, query in queries.items():
            for run in post_json(f"/{resource}/filter", query):
                post_json(f"/{resource}/{run['id']}/set_state", {"state": CRASHED, "force": True})
        shutil.rmtree(directory, ignore_errors=True)
