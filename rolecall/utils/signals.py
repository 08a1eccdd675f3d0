"""Termination signals of the command line."""

import signal


def interrupt_on_termination() -> None:
    """Make SIGTERM and SIGHUP raise `KeyboardInterrupt`, unless they are ignored, as under `nohup`."""
    for signal_number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(signal_number) != signal.SIG_IGN:
            signal.signal(signal_number, signal.default_int_handler)
