"""The frozen image backbone, which computes vectors for photos and their patches."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

import torch
from PIL.Image import Image
from torch import Tensor
from transformers import AutoImageProcessor, AutoModel

from rolecall.cache.features import States, Vectors
from rolecall.errors import RolecallError
from rolecall.models.backbones import capture_layer_input, count_frozen_layers, load_network, load_pretrained
from rolecall.models.batches import BatchRunner, Inputs
from rolecall.models.device import Device, freeze_network
from rolecall.models.hub import ResolvedModel
from rolecall.models.kernels import convert_to_onednn, quantize_network
from rolecall.models.layers import normalize_vectors


def get_vision_tower(network: Any, model: ResolvedModel) -> Any:
    tower = getattr(network, "vision_model", network)
    if not hasattr(tower.config, "patch_size"):
        raise RolecallError(f"{model.name!r} is not a vision transformer. Use SigLIP, CLIP or ViT.")
    return tower


def get_scene_and_patch_states(tower: Any, output: Any) -> Tensor:
    """Return each image's pooled state followed by its patch states in row-major order."""
    states: Tensor = output.last_hidden_state
    has_class_token = states.shape[1] > (tower.config.image_size // tower.config.patch_size) ** 2
    return states if has_class_token else torch.cat([output.pooler_output[:, None], states], 1)


class ImageEncoder:
    def __init__(self, model: ResolvedModel, device: Device) -> None:
        self.device, self.batch_runner = device, BatchRunner(device)
        network = load_network(AutoModel, model.path)
        self.tower = freeze_network(get_vision_tower(network, model), device)
        self.is_joint = self.tower is not network
        self.project = freeze_network(getattr(network, "visual_projection", torch.nn.Identity()), device)
        self.processor = load_pretrained(AutoImageProcessor, model.path)
        if device.int8:
            convert_to_onednn(self.tower)

    @cached_property
    def _quantized_tower(self) -> Any:
        """The tower for crops. On whole photos and phrases, int8 lowers event F1 by 2 points."""
        if not self.device.int8:
            return self.tower
        shared_weights = {id(weight): weight for weight in self.tower.parameters()}
        quantize_network(tower := deepcopy(self.tower, shared_weights))
        return tower

    def encode_images(
        self, images: Iterable[Image], *, quantized: bool = False
    ) -> Iterator[tuple[Vectors, Vectors]]:
        """Yield each image's unit-length embedding and its scene and patch states."""
        tower = self._quantized_tower if quantized else self.tower

        def forward(inputs: Inputs) -> Iterator[tuple[Vectors, Vectors]]:
            output = tower(**inputs)
            states = get_scene_and_patch_states(self.tower, output)
            embeddings = self.project(output.pooler_output) if self.is_joint else states[:, 0]
            return zip(normalize_vectors(embeddings), states.half().cpu().numpy(), strict=True)

        return self.batch_runner.run_batches(forward, self._build_batches(images))

    def encode_frozen_layers(self, images: Iterable[Image], trainable_layers: int | str) -> Iterator[States]:
        """Yield the input of the first trainable layer, or the pixel rows if no layer is frozen."""
        frozen_count = count_frozen_layers(self.tower, trainable_layers)

        def forward(inputs: Inputs) -> States:
            if not frozen_count:
                return inputs["pixel_values"].flatten(1, 2).cpu().numpy()
            return capture_layer_input(self.tower, frozen_count, partial(self.tower, **inputs)).numpy()

        return self.batch_runner.run_batches(forward, self._build_batches(images))

    def _build_batches(self, images: Iterable[Image]) -> Iterator[Inputs]:
        image_size = self.tower.config.image_size
        # Resize without cropping, so that box coordinates map to patches by scaling alone.
        resized_images = (image.resize((image_size, image_size), reducing_gap=2) for image in images)
        batch_size = self.device.get_batch_size((image_size // self.tower.config.patch_size) ** 2)
        while batch := list(islice(resized_images, batch_size)):
            inputs = self.processor(images=batch, do_resize=False, do_center_crop=False, return_tensors="pt")
            yield {"pixel_values": inputs["pixel_values"]}


load_image_encoder = lru_cache(maxsize=1)(ImageEncoder)
