"""Temporary, thread-safe changes to process-wide state."""

import logging
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ContextDecorator, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from typing import Any


class Override(ContextDecorator):
    """Sets `value` on the first entry, and restores the previous value on the last exit (reference-counted).

    If other code has set a different value meanwhile, that value is kept.
    """

    def __init__(self, getter: Callable[[], Any], setter: Callable[[Any], object], value: Any) -> None:
        self._getter, self._setter, self._value = getter, setter, value
        self._lock = threading.RLock()
        self._entry_count = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._entry_count:
                self._previous_value = self._getter()
                self._setter(self._value)
            self._entry_count += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._entry_count -= 1
            if not self._entry_count and self._getter() == self._value:
                self._setter(self._previous_value)


def override_attribute(owner: object, name: str, value: object) -> Override:
    """Return an `Override` of the attribute `name` of `owner`. Concurrent threads must share it."""
    return Override(partial(getattr, owner, name), partial(setattr, owner, name), value)


@cache
def log_errors_only(logger_name: str) -> Override:
    logger = logging.getLogger(logger_name)
    return Override(lambda: logger.level, logger.setLevel, logging.ERROR)


_ignoring_warnings = ContextVar("ignoring_warnings", default=False)


class _ContextPattern:
    """A warnings filter's message pattern that matches only inside `ignore_warnings`."""

    def match(self, _message: str) -> bool:
        return _ignoring_warnings.get()


_IGNORE_FILTER = ("ignore", _ContextPattern(), Warning, None, 0)


def _set_filter_installed(is_installed: bool) -> None:
    filters: Any = warnings.filters
    if is_installed:
        filters.insert(0, _IGNORE_FILTER)
    else:
        filters.remove(_IGNORE_FILTER)


_filter_override = Override(
    lambda: _IGNORE_FILTER in list[object](warnings.filters), _set_filter_installed, True
)


@contextmanager
def ignore_warnings() -> Iterator[None]:
    """Ignore warnings in the calling thread only, unlike `warnings.catch_warnings`."""
    token = _ignoring_warnings.set(True)
    try:
        with _filter_override:
            yield
    finally:
        _ignoring_warnings.reset(token)
