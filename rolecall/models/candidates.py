"""The matcher's candidate encoders, which compute a vector per span of a sentence or box of a photo."""

from collections.abc import Sequence
from math import ceil, floor, isqrt, log
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from rolecall.config.settings import Architecture
from rolecall.core.geometry import compute_area
from rolecall.core.phrases import MAX_PHRASE_WORDS
from rolecall.models.frames import PhotoFrame, TextFrame
from rolecall.models.layers import Dropout, Standardise, build_feed_forward, build_pooling_weights

MAX_WORD_DISTANCE = 20
GEOMETRY_FEATURE_COUNT = 8


class CandidateEncoding(NamedTuple):
    """Backbone states, their projection to the matcher's width, the padding mask and candidate vectors."""

    states: Tensor
    context: Tensor
    attention_mask: Tensor
    candidates: Tensor


class ContextEncoder(nn.Module):
    """A bidirectional LSTM that conditions a sentence's frozen states on one trigger."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.distance = nn.Embedding(2 * MAX_WORD_DISTANCE + 1, width)
        self.is_candidate = nn.Parameter(torch.zeros(width))
        self.forwards = nn.LSTM(width, width // 2, batch_first=True)
        self.backwards = nn.LSTM(width, width // 2, batch_first=True)
        self.norm = nn.LayerNorm(width)
        nn.init.normal_(self.distance.weight, std=0.3)

    def forward(self, words: Tensor, attention_mask: Tensor, trigger: Tensor, candidates: Tensor) -> Tensor:
        positions = torch.arange(words.shape[1], device=words.device)
        distance = (positions - trigger.argmax(-1)).clamp(
            -MAX_WORD_DISTANCE, MAX_WORD_DISTANCE
        ) + MAX_WORD_DISTANCE
        inputs = words + self.distance(distance) + candidates.any(1)[..., None] * self.is_candidate
        # Reverse each sentence within its length, so that padding does not affect the states of its words.
        reverse_indices = torch.where(
            attention_mask, attention_mask.sum(1, keepdim=True) - 1 - positions, positions
        )[..., None]
        backward_states = self.backwards(inputs.take_along_dim(reverse_indices, 1))[0].take_along_dim(
            reverse_indices, 1
        )
        context_states: Tensor = self.norm(torch.cat([self.forwards(inputs)[0], backward_states], -1))
        return context_states


class SpanBoundaryEncoder(nn.Module):
    """Encodes a span's first word, last word and length as an additive term of its vector."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.ends = build_feed_forward(5 * width, 2 * width, 2 * width, dropout)
        self.length = nn.Embedding(MAX_PHRASE_WORDS + 1, width)
        nn.init.zeros_(self.length.weight)

    def forward(
        self, frames: Sequence[TextFrame], words: Tensor, context: Tensor, projected_words: Tensor
    ) -> Tensor:
        spans = pad_sequence([torch.tensor(frame.candidates) for frame in frames], batch_first=True)
        start_indices, end_indices = spans.to(words.device).unbind(-1)
        neighbourhoods = functional.pad(projected_words, (0, 0, 1, 1)).unfold(1, 3, 1).flatten(2)
        start_vectors, end_vectors = self.ends(torch.cat([words, context, neighbourhoods], -1)).chunk(2, -1)
        rows = torch.arange(len(frames), device=words.device)[:, None]
        vectors: Tensor = (
            start_vectors[rows, start_indices]
            + end_vectors[rows, end_indices - 1]
            + self.length((end_indices - start_indices).clamp(max=MAX_PHRASE_WORDS))
        )
        return vectors


class SpanEncoder(nn.Module):
    def __init__(self, architecture: Architecture, feature_size: int, dropout: float) -> None:
        super().__init__()
        width = architecture.width
        self.standardise = Standardise(feature_size)
        self.project = nn.Sequential(Dropout(dropout), nn.Linear(feature_size, width))
        self.reread = ContextEncoder(width) if architecture.reread_sentence else None
        input_size = 4 * width if self.reread else 2 * feature_size
        self.mapping = build_feed_forward(input_size, architecture.mapping_factor * width, width, dropout)
        self.edges = SpanBoundaryEncoder(width, dropout) if architecture.argument_spans == "phrases" else None

    def forward(
        self, frames: Sequence[TextFrame], states: Tensor, attention_mask: Tensor
    ) -> CandidateEncoding:
        candidates = build_pooling_weights([frame.candidates for frame in frames], states.shape[1]).to(
            states.device
        )
        trigger = build_pooling_weights([[frame.trigger] for frame in frames], states.shape[1]).to(
            states.device
        )
        words = self.standardise(states)
        context = projected_words = self.project(words)
        if self.reread:
            words = context = self.reread(projected_words, attention_mask, trigger, candidates)
        # Map the words and then average them, because there are far more phrases than words.
        spans, projected_spans = (
            (words, projected_words) if self.edges else (candidates @ words, candidates @ projected_words)
        )
        input_features = [spans, (trigger @ words).expand_as(spans)]
        if self.reread:
            input_features += [spans * input_features[1], projected_spans]
        vectors = self.mapping(torch.cat(input_features, -1))
        if self.edges:
            vectors = candidates @ vectors + self.edges(
                frames, vectors, context, projected_words * attention_mask[..., None]
            )
        return CandidateEncoding(states, context, attention_mask, vectors)


class BoxEncoder(nn.Module):
    def __init__(
        self, architecture: Architecture, feature_size: int, classes: Sequence[str], dropout: float
    ) -> None:
        super().__init__()
        self.pooling, width = architecture.box_pooling, architecture.width
        self.class_ids = {name: index for index, name in enumerate(classes, 1)}
        self.standardise = Standardise(feature_size)
        self.project = nn.Sequential(Dropout(dropout), nn.Linear(feature_size, width), nn.LayerNorm(width))
        # Index 0 is for a box without a class, or with a class that is absent from the training data.
        self.classes = (
            nn.Embedding(len(classes) + 1, width, padding_idx=0) if architecture.box_features else None
        )
        self.geometry = nn.Linear(GEOMETRY_FEATURE_COUNT, width) if architecture.box_features else None
        self.mapping = build_feed_forward(
            (4 if architecture.box_features else 2) * width,
            architecture.mapping_factor * width,
            width,
            dropout,
        )

    def forward(
        self, frames: Sequence[PhotoFrame], states: Tensor, attention_mask: Tensor
    ) -> CandidateEncoding:
        context = self.project(self.standardise(states))
        grid_size, input_features = isqrt(states.shape[1] - 1), []
        for frame, photo_states in zip(frames, context, strict=True):
            photo_sides = 2 * frame.size
            boxes = [
                [
                    min(max(coordinate / photo_side, 0), 1)
                    for coordinate, photo_side in zip(box.box, photo_sides, strict=True)
                ]
                for box in frame.candidates
            ]
            box_vectors = pool_boxes(
                photo_states[1:].unflatten(0, (grid_size, grid_size)), boxes, self.pooling
            )
            components = [box_vectors, photo_states[0].expand_as(box_vectors)]
            if self.classes and self.geometry:
                class_ids = [self.class_ids.get(box.label or "", 0) for box in frame.candidates]
                geometry_features = torch.tensor(
                    _compute_geometry_features(boxes, [box.score for box in frame.candidates]),
                    device=photo_states.device,
                )
                components += [
                    self.classes(torch.tensor(class_ids, device=photo_states.device)),
                    self.geometry(geometry_features),
                ]
            input_features.append(torch.cat(components, -1))
        return CandidateEncoding(
            states, context, attention_mask, self.mapping(pad_sequence(input_features, batch_first=True))
        )


def pool_boxes(patches: Tensor, boxes: Sequence[Sequence[float]], pooling: str) -> Tensor:
    """Pool the `patches` that each box covers. `boxes` has coordinates normalized to [0, 1]."""
    grid_size = len(patches)
    if pooling == "roi":
        from torchvision.ops import roi_align

        regions = [torch.tensor(boxes, dtype=torch.float32, device=patches.device) * grid_size]
        aligned_features: Tensor = roi_align(patches.permute(2, 0, 1)[None].float(), regions, 2, aligned=True)
        return aligned_features.amax((2, 3))
    box_vectors = []
    for left, top, right, bottom in boxes:
        column, row = min(floor(left * grid_size), grid_size - 1), min(floor(top * grid_size), grid_size - 1)
        box_patches = patches[
            row : max(ceil(bottom * grid_size), row + 1), column : max(ceil(right * grid_size), column + 1)
        ]
        box_vectors.append(box_patches.amax((0, 1)) if pooling == "max" else box_patches.mean((0, 1)))
    return torch.stack(box_vectors)


def _compute_geometry_features(
    boxes: Sequence[Sequence[float]], scores: Sequence[float]
) -> list[list[float]]:
    """Return each box's confidence, position, shape and relative area, scaled to about [-1, 1]."""
    max_area = max(map(compute_area, boxes)) + 1e-4
    return [
        [
            4 * score - 3,
            2 * abs(box[0] + box[2] - 1) - 1,
            2 * (box[1] + box[3] - 1),
            4 * (box[2] - box[0]) - 1,
            4 * (box[3] - box[1]) - 2,
            log(compute_area(box) + 1e-4) / 2 + 1.5,
            3 * compute_area(box) / max_area - 1.5,
            log(len(boxes)) - 1.5,
        ]
        for box, score in zip(boxes, scores, strict=True)
    ]
