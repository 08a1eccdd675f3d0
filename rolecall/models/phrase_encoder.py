"""The text tower of SigLIP or CLIP, which embeds the phrases that photos are compared with."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch
from transformers import AutoModel, AutoTokenizer

from rolecall.cache.features import Vectors
from rolecall.errors import RolecallError
from rolecall.models.backbones import load_network, load_pretrained
from rolecall.models.batches import BatchRunner
from rolecall.models.device import Device, freeze_network
from rolecall.models.hub import ResolvedModel
from rolecall.models.kernels import convert_to_onednn
from rolecall.models.layers import normalize_vectors


class PhraseEncoder:
    def __init__(self, model: ResolvedModel, device: Device) -> None:
        self.device, self.batch_runner = device, BatchRunner(device)
        self.network = load_network(AutoModel, model.path)
        if not hasattr(self.network, "get_text_features"):
            raise RolecallError(
                f"image_encoder = {model.name!r} has no text tower. Use a SigLIP or CLIP model."
            )
        self.network.vision_model = None
        freeze_network(self.network, device)
        if device.int8:
            convert_to_onednn(self.network)
        self.tokenizer = load_pretrained(AutoTokenizer, model.path)

    def encode_phrases(self, phrases: Sequence[str]) -> Iterator[Vectors]:
        max_token_count = self.network.config.text_config.max_position_embeddings
        # SigLIP was trained on text padded to the maximum length, and pools the last position.
        tokens = self.tokenizer(
            list(phrases), padding="max_length", max_length=max_token_count, truncation=True
        )
        batches = torch.tensor(tokens["input_ids"]).split(self.device.get_batch_size(max_token_count))
        return self.batch_runner.run_batches(
            lambda inputs: normalize_vectors(self.network.get_text_features(**inputs).pooler_output),
            ({"input_ids": batch} for batch in batches),
        )


load_phrase_encoder = lru_cache(maxsize=1)(PhraseEncoder)
