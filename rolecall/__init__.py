"""Rolecall: events and their participants, from news articles and their photos."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rolecall.api import extract

__all__ = ["extract"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the command line starts at once.
    if name == "extract":
        from rolecall.utils.host_state import preserve_host_state

        with preserve_host_state():
            from rolecall.api import extract

        globals()[name] = extract
        return extract
    raise AttributeError(f"module 'rolecall' has no attribute {name!r}")
