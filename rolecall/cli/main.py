"""The command line."""

import atexit
import gc
import os
import sys

import typer

from rolecall.cli import extraction, inspection, ontologies, training
from rolecall.cli.options import print_message
from rolecall.server.prefect_import import CONSOLE_LEVEL_VARIABLE
from rolecall.utils.garbage_collection import raise_gc_threshold
from rolecall.utils.signals import interrupt_on_termination

app = typer.Typer(
    help="Events and their participants, from news articles and their photos.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for group in (extraction, inspection, ontologies, training):
    app.add_typer(group.app)


def _skip_final_collection() -> None:
    """Skip garbage collection at exit, unless a loaded extension would then report its objects as leaks."""
    if not sys.modules.keys() & {"triton", "duckdb"}:
        gc.freeze()


def main() -> None:
    from rolecall.errors import RolecallError

    # Rolecall shows its own progress bar for downloads.
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    # Failures reach the user as messages. Prefect's own log of them stays in its UI.
    os.environ.setdefault(CONSOLE_LEVEL_VARIABLE, "CRITICAL")
    atexit.register(_skip_final_collection)
    interrupt_on_termination()
    try:
        with raise_gc_threshold():
            app(prog_name="rolecall")
    except RolecallError as error:
        print_message(f"Error: {error}", err=True)
        sys.exit(1)
