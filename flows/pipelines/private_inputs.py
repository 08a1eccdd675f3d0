"""Passes texts and URLs with tokens to a flow in a ContextVar, because Prefect stores its parameters."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from rolecall.utils.urls import redact_url

if TYPE_CHECKING:
    from rolecall.ingestion.loader import Input

_inputs: ContextVar[Sequence[Input] | None] = ContextVar("inputs", default=None)


def get_public_name(source: Input) -> str:
    return redact_url(str(source)) if isinstance(source, str | Path) else source.source


@contextmanager
def register_private_inputs(inputs: Sequence[Input]) -> Iterator[list[str]]:
    """Yield the redacted names to pass to the flow instead of `inputs`."""
    token = _inputs.set(inputs)
    try:
        yield list(map(get_public_name, inputs))
    finally:
        _inputs.reset(token)


def resolve_private_inputs(names: Sequence[str]) -> Sequence[Input]:
    return _inputs.get() or names
