"""Raises the collector's threshold: Prefect and PyTorch create many long-lived objects on import."""

import gc

from rolecall.utils.overrides import Override

GC_THRESHOLD = 100_000

_threshold_override = Override(lambda: gc.get_threshold()[0], gc.set_threshold, GC_THRESHOLD)


def raise_gc_threshold() -> Override:
    return _threshold_override
