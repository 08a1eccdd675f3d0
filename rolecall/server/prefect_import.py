"""Importing Prefect into a host program, without its changes to logging and to `random`'s state."""

import logging
import os
import random
import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module

from rolecall.utils.overrides import override_attribute

CONSOLE_LEVEL_VARIABLE = "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"


@cache
def import_prefect() -> AbstractContextManager[None]:
    """Import Prefect, and return a context in which its log records don't propagate to the root logger.

    If the host has already imported Prefect, its logging configuration applies.
    """
    is_configured = "prefect.main" in sys.modules
    # Run names, retry jitter and WebSocket pings would draw from the global generator.
    random_generator = random.Random()
    # coolname binds `randrange` on import, and draws from it.
    with override_attribute(random, "randrange", random_generator.randrange):
        import_module("coolname").replace_random(random_generator)
    for module_name in ("prefect.utilities.math", "websockets.asyncio.connection"):
        vars(import_module(module_name))["random"] = random_generator
    if is_configured:
        return nullcontext()
    configuration = import_module("prefect.logging.configuration")
    # `setup_logging` calls `dictConfig`, which closes every handler in the process and replaces the root's.
    with override_attribute(configuration, "setup_logging", _configure_prefect_loggers):
        import_module("prefect.main")
    return override_attribute(logging.getLogger("prefect"), "propagate", False)


def _configure_prefect_loggers() -> None:
    """Send run logs to the Prefect API, and to the console only if `CONSOLE_LEVEL_VARIABLE` is set."""
    from prefect.logging import configuration
    from prefect.logging.handlers import APILogHandler

    config = configuration.load_logging_config(configuration.DEFAULT_LOGGING_SETTINGS_PATH)
    api_handler = APILogHandler()
    for name, logger_config in config["loggers"].items():
        if name.startswith("prefect"):
            logger = logging.getLogger(name)
            logger.setLevel(logger.level or logger_config["level"])
            if "api" in logger_config.get("handlers", ()):
                logger.addHandler(api_handler)
    console_level = os.environ.get(CONSOLE_LEVEL_VARIABLE)
    console_handler = logging.StreamHandler() if console_level else logging.NullHandler()
    console_handler.setLevel(console_level or logging.NOTSET)
    logging.getLogger("prefect").addHandler(console_handler)
    # Prefect calls `setup_logging` again while this is empty.
    configuration.PROCESS_LOGGING_CONFIG.update(config)
