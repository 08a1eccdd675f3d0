"""Ranks the candidate antecedents of a mention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rolecall.models.layers import Standardise

MENTION_WIDTH = 64
# Each categorical feature has its own block of this many embeddings.
CATEGORY_COUNT = 32
MENTION_FEATURE_COUNT = 8
PAIR_FEATURE_COUNT = 9


class CandidatePairs(NamedTuple):
    """For each anaphor: its mention index; its candidates' indices, or -1; and each pair's features."""

    anaphors: Tensor
    candidates: Tensor
    features: Tensor


class CategoricalEmbedding(nn.Module):
    """The sum of the embeddings of `feature_count` categorical features in the last dimension."""

    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag(feature_count * CATEGORY_COUNT, MENTION_WIDTH, mode="sum")
        nn.init.normal_(self.embedding.weight, std=0.1)

    def forward(self, features: Tensor) -> Tensor:
        indices = features + torch.arange(features.shape[-1]) * CATEGORY_COUNT
        embeddings: Tensor = self.embedding(indices.flatten(0, -2)).unflatten(0, features.shape[:-1])
        return embeddings


class CoreferenceHead(nn.Module):
    def __init__(self, feature_width: int) -> None:
        super().__init__()
        self.standardise = Standardise(feature_width)
        self.dropout = nn.Dropout(0.4)
        self.projection = nn.Linear(feature_width, 2 * MENTION_WIDTH + 1)
        self.mention_embedding = CategoricalEmbedding(MENTION_FEATURE_COUNT)
        self.pair_embedding = CategoricalEmbedding(PAIR_FEATURE_COUNT)
        self.anaphor = nn.Linear(MENTION_WIDTH, MENTION_WIDTH)
        self.antecedent = nn.Linear(MENTION_WIDTH, MENTION_WIDTH)
        self.product = nn.Linear(MENTION_WIDTH, MENTION_WIDTH)
        self.score = nn.Sequential(
            nn.ReLU(), nn.Linear(MENTION_WIDTH, MENTION_WIDTH), nn.ReLU(), nn.Linear(MENTION_WIDTH, 1)
        )
        self.null_score = nn.Linear(MENTION_WIDTH, 1)

    def encode_mentions(self, vectors: Tensor) -> Tensor:
        """Project the `vectors` of the head words. The last column is the logit that a person is female."""
        states: Tensor = self.projection(self.dropout(self.standardise(vectors)))
        return states

    def forward(self, states: Tensor, mention_features: Tensor, pairs: CandidatePairs) -> Tensor:
        """Return logits (anaphor, 1 + candidate), where column 0 means that there is no antecedent."""
        indices, positions = torch.cat([pairs.anaphors[:, None], pairs.candidates], 1).unique(
            return_inverse=True
        )
        context, semantic_vectors, _ = states[indices].split(MENTION_WIDTH, -1)
        context = torch.tanh(context) + self.mention_embedding(mention_features[indices])
        anaphors, candidates = positions[:, :1], positions[:, 1:]
        hidden_states = (
            self.anaphor(context)[anaphors]
            + self.antecedent(context)[candidates]
            + self.product(semantic_vectors[anaphors] * semantic_vectors[candidates])
            + self.pair_embedding(pairs.features)
        )
        scores = self.score(hidden_states)[..., 0].masked_fill(pairs.candidates < 0, -1e4)
        return torch.cat([self.null_score(context)[anaphors[:, 0]], scores], 1)
