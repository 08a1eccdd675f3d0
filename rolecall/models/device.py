"""Selects the device and precision of the backbones."""

import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import torch

from rolecall.errors import RolecallError
from rolecall.models.kernels import convert_to_onednn

TOKENS_PER_THREAD = 256
GPU_BATCH_TOKENS = 16_384
# A head spends much of its time in Python code, which the GIL serializes.
MAX_HEAD_THREADS = 2


class Device(NamedTuple):
    name: str
    half: bool
    int8: bool = False

    @property
    def dtype(self) -> torch.dtype:
        if not self.half:
            return torch.float32
        return torch.bfloat16 if self.name == "cpu" or torch.cuda.is_bf16_supported(False) else torch.float16

    @property
    def batch_tokens(self) -> int:
        """The token or patch limit of a batch. On a CPU, larger batches exceed the cache and are slower."""
        return TOKENS_PER_THREAD * torch.get_num_threads() if self.name == "cpu" else GPU_BATCH_TOKENS

    def get_batch_size(self, tokens_per_item: int) -> int:
        """Return the number of photos or phrases per batch.

        It is 1 on a CPU, where batching gives no speedup and would make results depend on the batch.
        """
        return 1 if self.name == "cpu" else max(1, self.batch_tokens // tokens_per_item)

    def enable_autocast(self) -> torch.autocast:
        return torch.autocast(self.name, self.dtype if self.half else None, enabled=self.half)


def has_bfloat16() -> bool:
    """Return whether the CPU has bfloat16 instructions. Emulated bfloat16 is slower than float32."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()


def find_cuda_error() -> str | None:
    """Return why CUDA is unusable, or None. PyTorch lists a GPU even if it has no kernels for it."""
    with warnings.catch_warnings(action="ignore"):
        if not torch.cuda.is_available():
            return "PyTorch detects no CUDA device"
        try:
            torch.ones(1, device="cuda").add_(1).item()
        except RuntimeError as error:
            return f"PyTorch {torch.__version__} can't run on this GPU: {str(error).splitlines()[0]}"
    return None


def choose_device(device: str, precision: str) -> Device:
    if device != "cpu":
        if (cuda_error := find_cuda_error()) is None:
            return Device("cuda", half=precision != "float32")
        if device == "cuda":
            raise RolecallError(f"device = 'cuda', but {cuda_error}. Use --set device=cpu.")
    has_avx2 = torch.cpu._is_avx2_supported()
    if precision == "auto":
        precision = "mixed" if has_bfloat16() else "int8" if has_avx2 else "float32"
    if precision == "int8" and not has_avx2:
        raise RolecallError("precision = 'int8' requires a processor with AVX2. Use --set precision=auto.")
    return Device("cpu", half=precision == "mixed", int8=precision == "int8")


def map_in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Apply `function` to `items` in threads. A head's operators are too small to parallelize internally."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(min(thread_count, MAX_HEAD_THREADS)) as executor:
            return list(executor.map(function, items))
    finally:
        torch.set_num_threads(thread_count)


def freeze_network(network: Any, device: Device) -> Any:
    """Return `network` in evaluation mode, without gradients, on `device`."""
    network.eval().requires_grad_(False)
    if device.half and device.name == "cpu":
        # Autocast would convert these weights again for every batch.
        for layer in network.modules():
            if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
                layer.to(torch.bfloat16)
        if has_bfloat16():
            convert_to_onednn(network)
        release_mmap(network)
    return network.to(device.name)


def release_mmap(network: torch.nn.Module) -> None:
    """Copy the weights that are not bfloat16, which would keep the whole memory-mapped file resident."""
    for weight in (*network.parameters(), *network.buffers()):
        if weight.dtype != torch.bfloat16:
            weight.data = weight.data.clone()
