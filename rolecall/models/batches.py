"""Runs batches through a network, prefetching them on a GPU and halving those that run out of memory."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor

from rolecall.models.device import Device

Inputs = Mapping[str, Tensor]


def prefetch_batches(batches: Iterator[Inputs]) -> Iterator[Inputs]:
    with ThreadPoolExecutor(1) as executor:
        next_batch = executor.submit(next, batches, None)
        while batch := next_batch.result():
            next_batch = executor.submit(next, batches, None)
            yield batch


class BatchRunner:
    def __init__(self, device: Device) -> None:
        self.device = device
        # The element count of the smallest batch that has run out of memory.
        self.oom_batch_size = float("inf")

    def run_batches[Output](
        self, forward: Callable[[Inputs], Iterable[Output]], batches: Iterable[Inputs]
    ) -> Iterator[Output]:
        """Yield the outputs of `forward`, which must return one output per item of a batch."""
        # On a CPU, a prefetch thread would compete with the network for a core.
        if self.device.name == "cuda":
            batches = prefetch_batches(
                {name: tensor.pin_memory() for name, tensor in batch.items()} for batch in batches
            )
        for batch in batches:
            yield from self._run_batch_with_oom_retry(forward, batch)

    def _run_batch_with_oom_retry[Output](
        self, forward: Callable[[Inputs], Iterable[Output]], batch: Inputs
    ) -> list[Output]:
        first_tensor = next(iter(batch.values()))
        if len(first_tensor) == 1 or first_tensor.numel() < self.oom_batch_size:
            try:
                with torch.no_grad(), self.device.enable_autocast():
                    return list(
                        forward(
                            {
                                name: tensor.to(self.device.name, non_blocking=True)
                                for name, tensor in batch.items()
                            }
                        )
                    )
            except torch.OutOfMemoryError:
                if len(first_tensor) == 1:
                    raise
                self.oom_batch_size = first_tensor.numel()
        half_slices = slice(len(first_tensor) // 2), slice(len(first_tensor) // 2, None)
        return [
            output
            for half_slice in half_slices
            for output in self._run_batch_with_oom_retry(
                forward, {name: tensor[half_slice] for name, tensor in batch.items()}
            )
        ]
