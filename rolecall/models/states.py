"""Converts stored features to a batch of last hidden states, applying any trainable backbone layers."""

from collections.abc import Sequence
from itertools import islice
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rolecall.cache.features import Chunk, States, Vectors
from rolecall.config.settings import Architecture
from rolecall.models.backbones import TrainableLayers, load_network, load_pretrained
from rolecall.models.hub import ResolvedModel
from rolecall.models.layers import pad_matrices
from rolecall.models.tokens import build_batch_inputs, pool_word_states

# Limiting the number of distinct lengths lets compiled CPU kernels be reused.
PAD_TO_MULTIPLE = 8


class SentenceStates(nn.Module):
    def __init__(self, architecture: Architecture, backbone: ResolvedModel | None) -> None:
        super().__init__()
        self.top = None
        if architecture.trainable_layers and backbone:
            from rolecall.models.text_encoder import load_text_network

            self.top = TrainableLayers(
                load_text_network(backbone, architecture.text_layers), architecture.trainable_layers
            )

    def compute_states(
        self, sentences: Sequence[Vectors | list[Chunk]], device: torch.device
    ) -> tuple[Tensor, Tensor]:
        if self.top is None:
            words, attention_mask = pad_matrices(cast(list[Vectors], sentences), PAD_TO_MULTIPLE)
            return words.to(device), attention_mask.to(device)
        chunks_by_sentence = cast(list[list[Chunk]], sentences)
        chunks = [chunk for sentence_chunks in chunks_by_sentence for chunk in sentence_chunks]
        stored_states = [chunk.states for chunk in chunks if chunk.states is not None]
        inputs = build_batch_inputs(chunks, self.top.network.config.pad_token_id, device)
        states = iter(
            self.top(pad_matrices(stored_states)[0].to(device) if stored_states else None, **inputs)[0]
        )
        word_states = [
            pool_word_states(sentence_chunks, list(islice(states, len(sentence_chunks))))
            for sentence_chunks in chunks_by_sentence
        ]
        words, word_counts = (
            pad_sequence(word_states, batch_first=True),
            torch.tensor(list(map(len, word_states))),
        )
        return words, (torch.arange(words.shape[1]) < word_counts[:, None]).to(device)


def get_image_feature_size(backbone: ResolvedModel) -> int:
    from transformers import AutoConfig

    config = load_pretrained(AutoConfig, backbone.path)
    return int(getattr(config, "vision_config", config).hidden_size)


class PhotoStates(nn.Module):
    def __init__(self, architecture: Architecture, backbone: ResolvedModel | None) -> None:
        super().__init__()
        self.top = None
        if architecture.trainable_layers and backbone:
            from transformers import AutoModel

            from rolecall.models.image_encoder import get_vision_tower

            self.top = TrainableLayers(
                get_vision_tower(load_network(AutoModel, backbone.path), backbone),
                architecture.trainable_layers,
            )

    def compute_states(
        self, photos: Sequence[Vectors | States], device: torch.device
    ) -> tuple[Tensor, Tensor]:
        states = pad_matrices(photos)[0].to(device)
        if self.top is not None:
            from rolecall.models.image_encoder import get_scene_and_patch_states

            shape = (len(photos), 3, self.top.network.config.image_size, self.top.network.config.image_size)
            # With frozen layers, `states` replaces the first trainable layer's input, so the pixels can be
            # zero.
            pixels = states.new_zeros(shape) if self.top.frozen else states.reshape(shape)
            states = get_scene_and_patch_states(
                self.top.network, self.top(states, pixel_values=pixels)
            ).float()
        return states, torch.ones(states.shape[:2], dtype=torch.bool, device=device)
