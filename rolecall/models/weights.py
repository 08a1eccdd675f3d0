"""Serializes a head's trained weights and constructor arguments."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

import safetensors.torch
from torch import Tensor, nn

from rolecall.errors import RolecallError
from rolecall.models.hub import ResolvedModel
from rolecall.models.torch_state import preserve_torch_state


def list_trainable_names(head: nn.Module) -> list[str]:
    """Return the state keys to save, which exclude a backbone's frozen weights.

    The result depends on `requires_grad`, so call this before freezing `head`.
    """
    parameter_names = [name for name, weight in head.named_parameters() if weight.requires_grad]
    return [*parameter_names, *(name for name in head.state_dict() if "standardise" in name)]


def dump_head(state: Mapping[str, Tensor], arguments: Mapping[str, Any]) -> bytes:
    float16_state = {name: value.detach().half().cpu().contiguous() for name, value in state.items()}
    return safetensors.torch.save(float16_state, {"arguments": json.dumps(arguments, sort_keys=True)})


def read_head(weights: ResolvedModel) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safetensors.safe_open(weights.path, "pt") as file:
            arguments = json.loads(file.metadata()["arguments"])
        return safetensors.torch.load_file(weights.path), arguments
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise RolecallError(f"{weights.path} is corrupt. Recreate it with `rolecall train`.") from error


@lru_cache(maxsize=12)
@preserve_torch_state()
def load_head[Head: nn.Module](
    head_class: Callable[..., Head], weights: ResolvedModel, **backbones: ResolvedModel | None
) -> Head:
    state, arguments = read_head(weights)
    try:
        head = head_class(**arguments, **backbones)
        if set(state) != set(list_trainable_names(head)):
            raise RuntimeError("The stored weight names differ from the head's.")
        head.load_state_dict(state, strict=False)
    except (RuntimeError, TypeError) as error:
        raise RolecallError(
            f"{weights.path} does not match the head's architecture. Recreate it with `rolecall train`."
        ) from error
    return head.eval().requires_grad_(False)
