"""Faster layers for SmolVLM on a CPU."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from rolecall.models.device import Device, has_bfloat16
from rolecall.models.kernels import OneDnnLinear

_ATTENTION = "smolvlm_on_cpu"


def optimize_layers_for_cpu(network: Any, device: Device) -> None:
    """Replace the linear and attention layers of `network` if it is SmolVLM on a supported CPU."""
    is_supported_device = device.int8 or (device.name == "cpu" and device.half and has_bfloat16())
    if network.config.model_type != "idefics3" or not is_supported_device:
        return
    for name in [name for name, layer in network.named_modules() if type(layer) is nn.Linear]:
        network.set_submodule(name, OneDnnLinear(network.get_submodule(name)))
    AttentionInterface.register(_ATTENTION, _compute_attention)
    AttentionMaskInterface.register(_ATTENTION, AttentionMaskInterface()["sdpa"])
    network.set_attn_implementation(_ATTENTION)


def _compute_attention(
    layer: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    scaling: float,
    **attention_options: Any,
) -> Any:
    batch_size, head_count, query_length, head_size = query.shape
    if mask is None and query_length == 1:
        # Treat the query heads that share keys as rows of one head, so that the keys are read once.
        grouped_queries = query.reshape(batch_size, key.shape[1], -1, head_size)
        output = scaled_dot_product_attention(grouped_queries, key, value, scale=scaling)
        return output.reshape(batch_size, 1, head_count, head_size), None
    if mask is None and not layer.is_causal and query.dtype == torch.bfloat16:
        # PyTorch's fused kernel is no faster in bfloat16, and one head's scores fit in the CPU cache.
        head_tensors = zip((query * scaling).unbind(1), key.unbind(1), value.unbind(1), strict=True)
        return torch.stack(
            [(queries @ keys.mT).softmax(-1) @ values for queries, keys, values in head_tensors], 2
        ), None
    return AttentionInterface()["sdpa"](layer, query, key, value, mask, scaling=scaling, **attention_options)
