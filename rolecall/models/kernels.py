"""Optimized replacements for a frozen network's layers."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

INPUT_LEVELS = 255
# Weights use 7 bits, because AVX2 sums two products in 16 bits and 8-bit weights would overflow.
WEIGHT_LEVELS = 63
# The model types whose accuracy has been measured with these layers.
OPTIMIZED_MODEL_TYPES = ("roberta", "siglip_vision_model", "siglip_text_model")
TYPICAL_ROW_COUNT = 256
MIN_SCALE = 1e-12
NORM_EPSILON = 1e-5


class Int8Linear(nn.Module):
    """An int8 linear layer. Inputs are scaled per token, so results do not depend on the batch."""

    def __init__(self, layer: nn.Linear, input_mean: Tensor) -> None:
        super().__init__()
        self.input_mean = input_mean
        self.scales = layer.weight.abs().amax(1).clamp(min=MIN_SCALE) / WEIGHT_LEVELS
        quantized_weights = (layer.weight / self.scales[:, None]).round_()
        self.packed_weights = torch.ops.onednn.qlinear_prepack(quantized_weights.to(torch.int8), None)
        self.zero_points = torch.zeros(len(quantized_weights), dtype=torch.long)
        self.weight_sums = quantized_weights.sum(1) * self.scales
        self.bias = layer.bias + (layer.weight * input_mean).sum(1)

    def forward(self, values: Tensor) -> Tensor:
        rows = values.flatten(0, -2) - self.input_mean
        minimum = rows.amin(1, True)
        scale = (rows.amax(1, True) - minimum).clamp_(min=MIN_SCALE) / INPUT_LEVELS
        # Adding 0.5 makes the truncating cast round to the nearest integer.
        quantized_inputs = torch.addcdiv(0.5 - minimum / scale, rows, scale, out=rows).to(torch.uint8)
        weights, output_options = (
            (self.packed_weights, self.scales, self.zero_points),
            (1.0, 0, torch.float32),
        )
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            quantized_inputs, 1.0, 0, *weights, None, *output_options, "none", [], ""
        )
        torch.addcmul(self.bias, product, scale, out=product).addcmul_(minimum, self.weight_sums)
        return product.view(*values.shape[:-1], -1)


class OneDnnLinear(nn.Module):
    """A linear layer that calls oneDNN, which in float32 on AMD CPUs is faster than PyTorch's default."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, self.bias = layer.weight, layer.bias
        # Reorder bfloat16 weights once, not per batch. float32 weights keep their layout for
        # `quantize_network`.
        is_half = weight.dtype == torch.bfloat16
        self.weight = (
            torch.ops.mkldnn._reorder_linear_weight(weight, TYPICAL_ROW_COUNT) if is_half else weight
        )

    def forward(self, values: Tensor) -> Tensor:
        values = values.to(self.weight.dtype)
        if values.numel() == values.shape[-1]:
            # A single row is summed in a different order, so duplicate it to keep results independent of the
            # batch.
            return self.forward(torch.cat([values, values]))[:1]
        result: Tensor = torch.ops.mkldnn._linear_pointwise(values, self.weight, self.bias, "none", [], "")
        return result


def _find_linear_layers(network: nn.Module) -> dict[str, Any]:
    """Return the encoders' linear layers by name, for submodules in `OPTIMIZED_MODEL_TYPES`."""
    return {
        name: layer
        for prefix, module in network.named_modules()
        if getattr(getattr(module, "config", None), "model_type", "") in OPTIMIZED_MODEL_TYPES
        and hasattr(module, "encoder")
        for name, layer in module.get_submodule("encoder").named_modules(
            prefix=f"{prefix}.encoder".lstrip(".")
        )
        if type(layer) in (nn.Linear, OneDnnLinear)
    }


def convert_to_onednn(network: Any) -> None:
    # Iterate over names, so that each replaced layer is freed immediately.
    for name in list(_find_linear_layers(network)):
        network.set_submodule(name, OneDnnLinear(network.get_submodule(name)))


def quantize_network(network: Any, sample_inputs: Mapping[str, Tensor] | None = None) -> None:
    """Replace the linear layers of `network` with `Int8Linear`.

    Per-channel input means, measured on `sample_inputs`, are subtracted so that outlier activations don't
    consume the int8 range.
    """
    layers = _find_linear_layers(network)
    input_means: dict[nn.Module, Tensor] = {
        layer: torch.zeros(layer.weight.shape[1]) for layer in layers.values()
    }

    def record_input_mean(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        # Round the mean, so that it is identical on every machine.
        input_means[layer] = inputs[0].flatten(0, -2).mean(0).round(decimals=1)

    if sample_inputs and layers:
        for layer in layers.values():
            layer.register_forward_pre_hook(record_input_mean)
        network(**sample_inputs)
    for name, layer in layers.items():
        network.set_submodule(name, Int8Linear(layer, input_means[layer]))


def fold_batch_norms(network: nn.Module) -> None:
    """Fuse each frozen batch norm of `network` into the preceding convolution."""
    for parent in list(network.modules()):
        for (_, layer), (name, norm) in pairwise(list(parent.named_children())):
            if type(layer) is nn.Conv2d and type(norm).__name__ == "DetrFrozenBatchNorm2d":
                mean, variance, weight, bias = map(
                    norm.get_buffer, ("running_mean", "running_var", "weight", "bias")
                )
                layer.weight, layer.bias = fuse_conv_bn_weights(
                    layer.weight, layer.bias, mean, variance, NORM_EPSILON, weight, bias
                )
                setattr(parent, name, nn.Identity())
