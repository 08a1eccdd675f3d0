"""The environment variables that disable the libraries' telemetry and package installation."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import attrgetter

from rolecall.utils.overrides import Override, override_attribute

ENVIRONMENT_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    # PyTorch's threads otherwise spin for each other, and one busy program beside them slows a run tenfold.
    "GOMP_SPINCOUNT": "2000",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
    "ULTRALYTICS_SAFE_LOAD": "true",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_OFFLINE": "true",
}
# Values that a library caches on import: the variable, the module, the attribute's path and its value.
PARSED_ENVIRONMENT_DEFAULTS = [
    ("HF_HUB_DISABLE_TELEMETRY", "huggingface_hub.constants", "HF_HUB_DISABLE_TELEMETRY", True),
    ("ULTRALYTICS_SAFE_LOAD", "ultralytics.nn.tasks", "SAFE_LOAD", True),
    ("YOLO_AUTOINSTALL", "ultralytics.utils.checks", "AUTOINSTALL", False),
    ("YOLO_OFFLINE", "ultralytics.utils.events", "events.enabled", False),
]


def set_environment_defaults() -> None:
    """Set each of `ENVIRONMENT_DEFAULTS` that is unset. Call it only in a process that Rolecall owns."""
    for name, value in ENVIRONMENT_DEFAULTS.items():
        os.environ.setdefault(name, value)


def set_variable(name: str, value: str | None) -> None:
    """Set the environment variable `name` to `value`, or unset it if `value` is None."""
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


_variable_overrides = {
    name: Override(partial(os.getenv, name), partial(set_variable, name), value)
    for name, value in ENVIRONMENT_DEFAULTS.items()
}


@contextmanager
def override_environment_defaults() -> Iterator[None]:
    """Apply `ENVIRONMENT_DEFAULTS` during the block, also to libraries that are already imported."""
    with ExitStack() as stack:
        for name, override in _variable_overrides.items():
            if name not in os.environ:
                stack.enter_context(override)
        for name, module_name, path, value in PARSED_ENVIRONMENT_DEFAULTS:
            if os.environ[name] == ENVIRONMENT_DEFAULTS[name] and (module := sys.modules.get(module_name)):
                parent, _, attribute = path.rpartition(".")
                owner = attrgetter(parent)(module) if parent else module
                stack.enter_context(override_attribute(owner, attribute, value))
        yield
