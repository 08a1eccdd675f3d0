"""A host program that calls `rolecall.extract` from two threads, and prints its state before and after."""

import csv
import gc
import json
import logging
import os
import random
import signal
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy
import torch
from PIL import Image
from transformers.utils import logging as transformers_logging


class HostHandler(logging.StreamHandler):
    is_closed = False

    def close(self):
        self.is_closed = True


def get_state():
    loggers = [logging.getLogger(name) for name in ("", "host", "uvicorn", "huggingface_hub", "transformers")]
    return {
        "logging": repr([(logger.level, logger.handlers, logger.propagate) for logger in loggers]),
        "handler_closed": handler.is_closed,
        "progress_bars": transformers_logging.is_progress_bar_enabled(),
        "gc": gc.get_threshold(),
        "random": hash(random.getstate()),
        "numpy_random": hash(repr(numpy.random.get_state())),
        "torch_random": hash(torch.get_rng_state().numpy().tobytes()),
        "torch_threads": torch.get_num_threads(),
        "pillow": Image.MAX_IMAGE_PIXELS,
        "csv": csv.field_size_limit(),
        "warnings": list(map(repr, warnings.filters)),
        "signals": repr([signal.getsignal(number) for number in signal.valid_signals()]),
        "environment": dict(os.environ),
    }


def extract_event_types(path):
    barrier.wait()
    result = rolecall.extract(path, store=store)
    return {
        "event_types": sorted(result.events.event_type),
        "image_count": len(result.images),
        "problems": list(result.problems.reason),
    }


store, *paths = sys.argv[1:]
handler = HostHandler()
logging.root.addHandler(handler)
logging.root.setLevel(logging.ERROR)
logging.getLogger("host").addHandler(handler)
csv.field_size_limit(10)
Image.MAX_IMAGE_PIXELS = 100_000
barrier = threading.Barrier(len(paths))
before = get_state()

import rolecall  # noqa: E402

after_import = get_state()
with ThreadPoolExecutor(len(paths)) as executor:
    results = list(executor.map(extract_event_types, paths))
after_threads = get_state()
barrier = threading.Barrier(1)
sequential_results = list(map(extract_event_types, paths))
states = {"import": after_import, "threads": after_threads, "main_thread": get_state()}
print(json.dumps({"before": before, "after": states, "results": results, "expected": sequential_results}))
