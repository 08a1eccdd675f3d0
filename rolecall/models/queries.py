"""The matcher's query models, which compute a vector for each role of a template."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from rolecall.config.settings import Architecture
from rolecall.errors import RolecallError
from rolecall.models.backbones import count_frozen_layers, get_layers, load_network, load_pretrained
from rolecall.models.candidates import CandidateEncoding
from rolecall.models.frames import Frame
from rolecall.models.hub import ResolvedModel
from rolecall.models.layers import (
    Dropout,
    Standardise,
    build_feed_forward,
    build_pooling_weights,
    pad_matrices,
)
from rolecall.models.tokens import build_batch_inputs, pool_word_states, tokenize_sentences


def _pool_role_vectors(frames: Sequence[Frame], words: Tensor) -> Tensor:
    return (
        build_pooling_weights([list(frame.prompt.roles.values()) for frame in frames], words.shape[1]).to(
            words.device
        )
        @ words
    )


class HeadQueries(nn.Module):
    """Applies one cross-attention layer to each role's pooled word vectors or trainable prototype."""

    def __init__(
        self, architecture: Architecture, feature_size: int, roles: Sequence[str], dropout: float
    ) -> None:
        super().__init__()
        width = architecture.width
        self.role_ids = {role: index for index, role in enumerate(roles)}
        self.prototypes = (
            nn.Embedding(len(roles), width) if architecture.query_model == "prototypes" else None
        )
        self.standardise = Standardise(feature_size)
        self.project = (
            None if self.prototypes else nn.Sequential(Dropout(dropout), nn.Linear(feature_size, width))
        )
        self.attention = (
            nn.MultiheadAttention(width, 4, batch_first=True) if architecture.cross_attention else None
        )
        self.norm = nn.LayerNorm(width)
        self.mapping = build_feed_forward(width, architecture.mapping_factor * width, width, dropout)

    def forward(self, frames: Sequence[Frame], encoding: CandidateEncoding) -> Tensor:
        device = encoding.context.device
        if self.prototypes:
            queries = self.prototypes(
                pad_sequence([self._get_role_ids(frame) for frame in frames], batch_first=True).to(device)
            )
        elif self.project:
            words = pad_matrices([frame.prompt_words for frame in frames])[0].to(device)
            queries = self.project(self.standardise(_pool_role_vectors(frames, words)))
        if self.attention:
            context = encoding.context
            queries = (
                queries
                + self.attention(queries, context, context, ~encoding.attention_mask, need_weights=False)[0]
            )
        role_vectors: Tensor = self.mapping(self.norm(queries))
        return role_vectors

    def _get_role_ids(self, frame: Frame) -> Tensor:
        for role in frame.prompt.roles.keys() - self.role_ids.keys():
            raise RolecallError(
                f"These heads have no prototype for the role {role!r}. "
                "Use the ontology that they were trained with, or train with query_model=head."
            )
        return torch.tensor([self.role_ids[role] for role in frame.prompt.roles])


class DecoderQueries(nn.Module):
    """The paper's query model: the backbone's decoder over the template, with cross-attention."""

    def __init__(
        self, architecture: Architecture, model: ResolvedModel, photo_features: int, dropout: float
    ) -> None:
        super().__init__()
        from transformers import AutoTokenizer

        self.tokenizer, self.has_cross_attention = (
            load_pretrained(AutoTokenizer, model.path),
            architecture.cross_attention,
        )
        self.decoder = _load_decoder(model, architecture)
        feature_size = self.decoder.config.hidden_size
        self.from_photo = (
            nn.Linear(photo_features, feature_size) if photo_features not in (0, feature_size) else None
        )
        self.norm = nn.LayerNorm(feature_size)
        self.mapping = build_feed_forward(
            feature_size, architecture.mapping_factor * architecture.width, architecture.width, dropout
        )

    def forward(self, frames: Sequence[Frame], encoding: CandidateEncoding) -> Tensor:
        chunks = tokenize_sentences(self.tokenizer, [frame.prompt.passage.pieces for frame in frames])
        if any(len(prompt_chunks) > 1 for prompt_chunks in chunks):
            raise RolecallError("A template exceeds the decoder's limit of 512 tokens. Shorten it.")
        inputs = build_batch_inputs(
            [first_chunk for first_chunk, *_ in chunks], self.tokenizer.pad_token_id, encoding.states.device
        )
        if self.has_cross_attention:
            has_decoder_width = encoding.states.shape[-1] == self.decoder.config.hidden_size
            states = (
                self.from_photo(encoding.states)
                if self.from_photo and not has_decoder_width
                else encoding.states
            )
            inputs |= {"encoder_hidden_states": states, "encoder_attention_mask": encoding.attention_mask}
        decoder_states = self.decoder(**inputs, use_cache=False)[0]
        words = [
            pool_word_states(prompt_chunks, [states])
            for prompt_chunks, states in zip(chunks, decoder_states, strict=True)
        ]
        role_vectors: Tensor = self.mapping(
            self.norm(_pool_role_vectors(frames, pad_sequence(words, batch_first=True)))
        )
        return role_vectors


def _load_decoder(model: ResolvedModel, architecture: Architecture) -> Any:
    from transformers import AutoConfig, AutoModel

    if load_pretrained(AutoConfig, model.path).is_encoder_decoder:
        decoder = load_network(AutoModel, model.path).get_decoder()
    else:
        # As in the paper, a second copy of an encoder is given cross-attention.
        decoder_options = {
            "is_decoder": True,
            "add_cross_attention": architecture.cross_attention,
            "add_pooling_layer": False,
        }
        decoder = load_network(AutoModel, model.path, **decoder_options)
    frozen_count = count_frozen_layers(decoder, architecture.trainable_layers)
    decoder.requires_grad_(not frozen_count)
    get_layers(decoder)[frozen_count:].requires_grad_(True)
    for name, weight in decoder.named_parameters():
        if "crossattention" in name:
            weight.requires_grad_(True)
    return decoder
