"""Constructing a network draws from PyTorch's global generator, and Ultralytics sets the thread count."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def preserve_torch_state() -> Iterator[None]:
    thread_count = torch.get_num_threads()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(thread_count)
