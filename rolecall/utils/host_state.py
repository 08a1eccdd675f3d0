"""Preserving the process-wide state of a program that calls Rolecall."""

import logging
import os
import random
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from rolecall.utils.environment_defaults import override_environment_defaults, set_variable
from rolecall.utils.overrides import override_attribute

# PyTorch, OpenCV, Ultralytics and Ray set these. Other variables are the host's, and are never restored.
LIBRARY_VARIABLES = (
    "CUBLAS_WORKSPACE_CONFIG",
    "CUDA_MODULE_LOADING",
    "CUDA_VISIBLE_DEVICES",
    "KINETO_LOG_LEVEL",
    "KMP_DUPLICATE_LIB_OK",
    "KMP_INIT_AT_FORK",
    "LD_LIBRARY_PATH",
    "NUMEXPR_MAX_THREADS",
    "OMP_NUM_THREADS",
    "QT_QPA_FONTDIR",
    "QT_QPA_PLATFORM_PLUGIN_PATH",
    "RAY_CLIENT_MODE",
    "TF_CPP_MIN_LOG_LEVEL",
    "TORCHINDUCTOR_CACHE_DIR",
    "TORCH_CPP_LOG_LEVEL",
)
# A library sets the level of these on import or when it loads a model.
LIBRARY_LOGGERS = (
    "coremltools",
    "huggingface_hub",
    "ray",
    "sentry_sdk",
    "stanza",
    "torch",
    "transformers",
    "ultralytics",
)

# Calls share the loaded models, which keep per-batch state, and concurrent first imports can deadlock.
_call_lock = threading.RLock()


@contextmanager
def preserve_host_state() -> Iterator[None]:
    """Run the block under a lock with `ENVIRONMENT_DEFAULTS` set, and revert the libraries' changes."""
    with (
        _call_lock,
        _preserve_library_settings(),
        _preserve_warnings_filters(),
        override_environment_defaults(),
    ):
        # Rich binds this function on import, and draws from it.
        with override_attribute(random, "getrandbits", random.Random().getrandbits):
            import_module("rich.style")
        yield


@contextmanager
def _preserve_library_settings() -> Iterator[None]:
    previous_variables = {name: os.environ.get(name) for name in LIBRARY_VARIABLES}
    previous_levels = {
        logger: logger.level for logger in map(logging.getLogger, LIBRARY_LOGGERS) if logger.level
    }
    sigterm_handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        for name, value in previous_variables.items():
            set_variable(name, value)
        for logger, level in previous_levels.items():
            logger.setLevel(level)
        # `ray.init` installs a handler. Only the main thread can.
        is_main_thread = threading.current_thread() is threading.main_thread()
        if is_main_thread and signal.getsignal(signal.SIGTERM) != sigterm_handler:
            signal.signal(signal.SIGTERM, sigterm_handler)


@contextmanager
def _preserve_warnings_filters() -> Iterator[None]:
    """Remove the warnings filters that this thread adds during the block. Keep those of other threads."""
    module: Any = warnings
    add_filter, thread_id, added_filters = module._add_filter, threading.get_ident(), set()

    def record_filter(*warnings_filter: object, append: bool) -> None:
        if threading.get_ident() == thread_id and warnings_filter not in module.filters:
            added_filters.add(warnings_filter)
        add_filter(*warnings_filter, append=append)

    try:
        with override_attribute(warnings, "_add_filter", record_filter):
            yield
    finally:
        for warnings_filter in added_filters:
            with suppress(ValueError):
                module.filters.remove(warnings_filter)
