"""Loads pretrained networks and splits them into frozen lower layers and trainable upper layers."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

from rolecall.errors import RolecallError
from rolecall.models.torch_state import preserve_torch_state
from rolecall.utils.overrides import Override, log_errors_only, override_attribute


@cache
def _disable_progress_bars() -> Override:
    from transformers.utils import logging

    # `disable_progress_bar` would also reset huggingface_hub's per-group settings.
    return override_attribute(logging, "_tqdm_active", False)


def load_pretrained(auto_class: Any, model_directory: str, **load_options: Any) -> Any:
    """Load a transformers model or preprocessor from `model_directory`, suppressing its load report."""
    try:
        with _disable_progress_bars(), log_errors_only("transformers"), preserve_torch_state():
            return auto_class.from_pretrained(model_directory, local_files_only=True, **load_options)
    except Exception as error:
        raise RolecallError(
            f"The model in {model_directory} can't be loaded as {auto_class.__name__}: "
            f"{str(error).strip().splitlines()[0]} "
            "Specify a supported model, or delete the directory if its download is incomplete."
        ) from error


def load_network(auto_class: Any, model_directory: str, **load_options: Any) -> Any:
    return load_pretrained(auto_class, model_directory, dtype=torch.float32, **load_options)


def get_layers(network: nn.Module) -> nn.ModuleList:
    return next(module for module in network.modules() if isinstance(module, nn.ModuleList))


def count_frozen_layers(network: nn.Module, trainable_layers: int | str) -> int:
    return 0 if isinstance(trainable_layers, str) else max(0, len(get_layers(network)) - trainable_layers)


class _StopForwardError(Exception):
    """Stops a forward pass at the first trainable layer."""


def capture_layer_input(network: nn.Module, layer_index: int, forward: Callable[[], object]) -> Tensor:
    def stop_forward(_: nn.Module, args: tuple[Tensor, ...]) -> None:
        raise _StopForwardError(args[0])

    with get_layers(network)[layer_index].register_forward_pre_hook(stop_forward):
        try:
            forward()
        except _StopForwardError as stop_error:
            states: Tensor = stop_error.args[0]
    return states.float().cpu()


class TrainableLayers(nn.Module):
    """A backbone's trainable layers. The output of its frozen layers is passed to `forward` as `states`."""

    def __init__(self, network: Any, trainable_layers: int | str) -> None:
        super().__init__()
        self.network, self.frozen = network, count_frozen_layers(network, trainable_layers)
        self._states: Tensor | None = None
        layers = get_layers(network)
        network.requires_grad_(not self.frozen)
        if self.frozen:
            layers[self.frozen :].requires_grad_(True)
            if network.config.model_type == "t5":
                # T5's first layer computes the position bias for all layers.
                first_attention, trainable_attention = (
                    network.block[0].layer[0].SelfAttention,
                    network.block[self.frozen].layer[0].SelfAttention,
                )
                (
                    trainable_attention.has_relative_attention_bias,
                    trainable_attention.relative_attention_bias,
                ) = (
                    True,
                    first_attention.relative_attention_bias,
                )
            del layers[: self.frozen]
            layers[0].register_forward_pre_hook(lambda _, args: (self._states, *args[1:]))

    def forward(self, states: Tensor | None, **inputs: Tensor) -> Any:
        self._states = states
        return self.network(**inputs)
