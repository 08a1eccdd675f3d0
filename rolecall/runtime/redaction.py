"""Prefect logs, pickles and stores exceptions, whose messages may quote the user's documents.

Use `redact_errors` inside a flow or task function, and `restore_errors` around the call.
"""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from rolecall.errors import RolecallError

# The RolecallErrors of these modules quote only parameters, settings and paths.
PUBLIC_MODULES = frozenset(
    f"rolecall.{name}"
    for name in (
        "flows.pipelines.common",
        "extraction.heads",
        "models.hub",
        "outputs.writer",
        "config.settings",
        "cache.storage",
        "cache.store",
        "runtime.executor",
        "runtime.ray_executor",
        "models.specs",
    )
)


class PublicError(RolecallError):
    """Its message contains no document content, so Prefect may store it."""


class PrivateLine(str):
    """A summary line that may quote a document. It is omitted from the Prefect artifact."""


class RedactedError(RolecallError):
    """Replaces `original` while it propagates through Prefect's engine."""

    def __init__(self, message: str, original: Exception | None = None) -> None:
        super().__init__(message)
        self.original = original

    def __reduce__(self) -> tuple[type[RedactedError], tuple[object, ...]]:
        return RedactedError, (str(self),)


class RemoteRedactedError(RedactedError):
    """Pickles `original` too, for a Ray driver. Return it as the `data` of a state; never raise it."""

    def __reduce__(self) -> tuple[type[RedactedError], tuple[object, ...]]:
        return RedactedError, (str(self), self.original)


def get_public_message(error: Exception) -> str | None:
    """Return the message of `error`, or None if it may contain document content."""
    module, _ = _locate_origin(error)
    is_public = isinstance(error, PublicError | RedactedError) or (
        isinstance(error, RolecallError) and module in PUBLIC_MODULES
    )
    return str(error) if is_public else None


def redact_message(error: Exception) -> str:
    module, line_number = _locate_origin(error)
    return get_public_message(error) or (
        f"{type(error).__name__} in {module}, line {line_number}. "
        "The message is not stored in Prefect, since it may quote a document."
    )


def _locate_origin(error: Exception) -> tuple[str, int]:
    frame, line_number = list(traceback.walk_tb(error.__traceback__))[-1]
    return frame.f_globals.get("__name__", ""), line_number


@contextmanager
def redact_errors() -> Iterator[None]:
    try:
        yield
    except RedactedError:
        raise
    except Exception as error:
        raise RedactedError(redact_message(error), error) from None


@contextmanager
def restore_errors() -> Iterator[None]:
    try:
        yield
    except RedactedError as error:
        if error.original is None:
            raise
        original_error = error.original
    else:
        return
    raise original_error
