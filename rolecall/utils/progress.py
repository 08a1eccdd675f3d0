"""Progress reporting as terminal bars and log messages, each enabled by a context manager."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

LOG_INTERVAL_SECONDS = 15.0

_display: ContextVar[Progress | None] = ContextVar("progress", default=None)
_log_message: ContextVar[Callable[[str], None] | None] = ContextVar("log_message", default=None)


@contextmanager
def show_progress() -> Iterator[None]:
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


@contextmanager
def log_progress(log_message: Callable[[str], None]) -> Iterator[None]:
    """Pass the start of each progress bar to `log_message`, and its state every `LOG_INTERVAL_SECONDS`."""
    token = _log_message.set(log_message)
    try:
        yield
    finally:
        _log_message.reset(token)


@contextmanager
def open_progress_bar(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances the bar by an amount."""
    display, log_message = _display.get(), _log_message.get()
    bar_id = display.add_task(label, total=total) if display else None
    completed_amount, next_log_time = 0.0, 0.0

    def advance_progress(amount: float) -> None:
        nonlocal completed_amount, next_log_time
        completed_amount += amount
        if display and bar_id is not None:
            display.advance(bar_id, amount)
        if log_message and total and time.monotonic() >= next_log_time:
            next_log_time = time.monotonic() + LOG_INTERVAL_SECONDS
            log_message(f"{label}: {completed_amount:,.0f} of {total:,.0f}")

    try:
        advance_progress(0)
        yield advance_progress
    finally:
        if display and bar_id is not None:
            display.remove_task(bar_id)
