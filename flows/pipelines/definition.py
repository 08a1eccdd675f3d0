"""The decorator of all flows. It limits what Prefect stores of their parameters and errors."""

import traceback
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from prefect import Flow
from prefect.runtime import flow_run
from prefect.settings import get_current_settings

from rolecall.errors import RolecallError
from rolecall.flows.pipelines.common import is_deployed
from rolecall.runtime.credentials import write_private_file
from rolecall.runtime.orphaned_runs import lock_flow_run
from rolecall.runtime.redaction import (
    RedactedError,
    get_public_message,
    redact_errors,
    redact_message,
    restore_errors,
)

MAX_RECORDED_ITEMS = 50
MAX_ERROR_FILES = 100


class RolecallFlow[**Parameters, Result](Flow[Parameters, Result]):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        with restore_errors():
            return super().__call__(*args, **kwargs)

    def serialize_parameters(self, parameters: dict[str, Any] | Any) -> dict[str, Any]:
        """Truncate the lists in the recorded `parameters`, because the server rejects more than 512 kB.

        The flow function still receives the complete lists.
        """
        return super().serialize_parameters(
            {name: _truncate_list(value) for name, value in parameters.items()}
        )


def define_flow[**Parameters, Result](function: Callable[Parameters, Result]) -> Flow[Parameters, Result]:
    @wraps(function)
    def run_function(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        return _run_redacted(lambda: function(*args, **kwargs))

    return RolecallFlow(run_function, persist_result=False)


def _truncate_list(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) > MAX_RECORDED_ITEMS:
        return [*value[:MAX_RECORDED_ITEMS], f"<{len(value) - MAX_RECORDED_ITEMS:,} more>"]
    return value


def _run_redacted[Result](function: Callable[[], Result]) -> Result:
    prefect_home = get_current_settings().home
    with redact_errors(), lock_flow_run(prefect_home, flow_run.id):
        try:
            return function()
        except Exception as error:
            if not is_deployed() or get_public_message(error):
                raise
            # A deployment run has no caller that could receive the original exception.
            path = _save_error(prefect_home / "rolecall" / "errors", error)
            raise RedactedError(f"{redact_message(error)} It is on the worker, in {path}", error) from None


def _save_error(directory: Path, error: Exception) -> Path:
    text = str(error) if isinstance(error, RolecallError) else "".join(traceback.format_exception(error))
    write_private_file(path := directory / f"{flow_run.id}.txt", text)
    for expired_file in sorted(directory.glob("*.txt"), key=lambda file: file.stat().st_mtime)[
        :-MAX_ERROR_FILES
    ]:
        expired_file.unlink(missing_ok=True)
    return path
