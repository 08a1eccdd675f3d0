"""Resolves the `device` and `precision` settings for cache keys.

Resolving `auto` requires PyTorch, which a fully cached run must not import. The result is
therefore stored in the user's cache directory until the machine restarts or its configuration changes.
"""

import json
import os
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import platformdirs
import psutil

from rolecall.utils.hashing import hash_json

# The prefixes of the environment variables that select GPUs and instruction sets.
HARDWARE_VARIABLES = ("ATEN_", "CUDA_", "HIP_", "NVIDIA_", "ONEDNN_", "ROCR_")


class ResolvedDevice(NamedTuple):
    """`name` is cpu or cuda. `precision` is a value of that setting other than auto."""

    name: str
    precision: str
    dtype: str


@cache
def resolve_device(device: str, precision: str) -> ResolvedDevice:
    """Return the effective values of the settings `device` and `precision` on this machine."""
    hardware_variables = {
        name: value for name, value in os.environ.items() if name.startswith(HARDWARE_VARIABLES)
    }
    cache_key = hash_json(device, precision, platform.node(), version("torch"), hardware_variables)
    cache_file = platformdirs.user_cache_path("rolecall") / "devices" / f"{cache_key}.json"
    hardware_state = hash_json(psutil.boot_time(), sorted(map(str, Path("/dev").glob("nvidia[0-9]*"))))
    with suppress(OSError, ValueError, KeyError):
        return ResolvedDevice(*json.loads(cache_file.read_bytes())[hardware_state])

    import torch

    from rolecall.models.device import choose_device

    selected_device = choose_device(device, precision)
    resolved_device = ResolvedDevice(
        selected_device.name,
        "int8" if selected_device.int8 else "mixed" if selected_device.half else "float32",
        str(selected_device.dtype).removeprefix("torch."),
    )
    # An unusable GPU may only be busy, so a fallback to the CPU is not cached.
    if device == "cpu" or resolved_device.name == "cuda" or not torch.cuda.is_available():
        with suppress(OSError):
            cache_file.parent.mkdir(parents=True, exist_ok=True)
            cache_file.write_text(json.dumps({hardware_state: resolved_device}), encoding="utf-8")
    return resolved_device
