"""MMUTF's template filling: role queries from the template, matched against candidate spans or boxes."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, cast

import torch
from torch import Tensor, nn

from rolecall.config.settings import Architecture
from rolecall.core.phrases import remove_overlaps
from rolecall.models.candidates import BoxEncoder, SpanEncoder
from rolecall.models.device import map_in_threads
from rolecall.models.frames import Frame, PhotoFrame, TextFrame
from rolecall.models.hub import ResolvedModel
from rolecall.models.queries import DecoderQueries, HeadQueries
from rolecall.models.states import PhotoStates, SentenceStates

# The initial logit is negative, because most candidates have no role.
PRIOR_LOGIT = -3
MIN_PHRASE_SCORE = 0.03
# (candidate index, role, score): the best role of each candidate, or for phrases every pair that reaches
# `MIN_PHRASE_SCORE`.
ScoredRoles = list[tuple[int, str, float]]


class Matcher(nn.Module):
    """One model for text and photos. If `photo_features` is 0, it has no photo modules."""

    def __init__(
        self,
        *,
        design: dict[str, Any],
        text_features: int,
        photo_features: int,
        roles: Sequence[str],
        classes: Sequence[str],
        dropout: float,
        text_backbone: ResolvedModel | None = None,
        photo_backbone: ResolvedModel | None = None,
    ) -> None:
        super().__init__()
        self.design = architecture = Architecture.model_validate(design)

        def build_query_model() -> nn.Module:
            if architecture.query_model != "decoder":
                return HeadQueries(architecture, text_features, roles, dropout)
            assert text_backbone is not None
            return DecoderQueries(architecture, text_backbone, photo_features, dropout)

        self.sentence_states = SentenceStates(architecture, text_backbone)
        self.spans = SpanEncoder(architecture, text_features, dropout)
        self.queries = build_query_model()
        self.photo_states = PhotoStates(architecture, photo_backbone) if photo_features else None
        self.boxes = BoxEncoder(architecture, photo_features, classes, dropout) if photo_features else None
        self.photo_queries = (
            build_query_model() if photo_features and not architecture.shared_queries else None
        )

    def forward(self, frames: Sequence[Frame]) -> Tensor:
        """Return a logit per frame, candidate and role. `frames` must all have the same modality."""
        if isinstance(frames[0], TextFrame):
            encoding = self.spans(frames, *self.compute_states(frames))
            queries = self.queries(frames, encoding)
        else:
            assert self.boxes is not None
            encoding = self.boxes(frames, *self.compute_states(frames))
            queries = (self.photo_queries or self.queries)(frames, encoding)
        logits: Tensor = encoding.candidates @ queries.mT / self.design.width**0.5 + PRIOR_LOGIT
        return logits

    def compute_states(self, frames: Sequence[Frame]) -> tuple[Tensor, Tensor]:
        """Return the backbone's last hidden states and their attention mask."""
        device = self.spans.standardise.mean.device
        if isinstance(frames[0], TextFrame):
            return self.sentence_states.compute_states(
                [frame.sentence for frame in cast(list[TextFrame], frames)], device
            )
        assert self.photo_states is not None
        return self.photo_states.compute_states(
            [frame.photo for frame in cast(list[PhotoFrame], frames)], device
        )

    def predict_roles(
        self, frames: Iterable[Frame], other_matchers: Sequence["Matcher"] = ()
    ) -> Iterable[ScoredRoles]:
        """Predict each frame separately, so that results do not depend on the batch."""
        is_lightweight = not self.design.trainable_layers and self.design.query_model != "decoder"
        predict_frame = partial(self._predict_frame_roles, other_matchers=other_matchers)
        return map_in_threads(predict_frame, frames) if is_lightweight else map(predict_frame, frames)

    def _predict_frame_roles(self, frame: Frame, other_matchers: Sequence["Matcher"]) -> ScoredRoles:
        if not frame.candidates:
            return []
        with torch.no_grad():
            scores = (
                torch.cat([member([frame]).float() for member in (self, *other_matchers)]).mean(0).sigmoid()
            )
        roles, has_phrase_candidates = (
            list(frame.prompt.roles),
            isinstance(frame, TextFrame) and self.spans.edges,
        )
        index_pairs = (
            (scores >= MIN_PHRASE_SCORE).nonzero().tolist()
            if has_phrase_candidates
            else enumerate(scores.argmax(-1).tolist())
        )
        scored_roles = [
            (candidate_index, roles[role_index], float(scores[candidate_index, role_index]))
            for candidate_index, role_index in index_pairs
        ]
        return (
            remove_overlaps(scored_roles, cast(TextFrame, frame).candidates)
            if has_phrase_candidates
            else scored_roles
        )
