from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from rolecall.cache.features import read_sentences, read_vectors
from rolecall.cache.store import Table
from rolecall.config.settings import Settings
from rolecall.core.events import ROLES_FIELDS, WORD_RANGES_TYPE, PhotoEvent, TextEvent, build_roles_row
from rolecall.core.phrases import enumerate_phrases
from rolecall.models.frames import Frame, PhotoFrame, TextFrame
from rolecall.models.hub import ResolvedModel
from rolecall.models.specs import ModelSpec, get_model_spec
from rolecall.models.template_prompts import TemplatePrompt
from rolecall.runtime.stage import CacheParameters, Resource, Stage
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row

MAX_PHOTOS_PER_SHARD = 128


@dataclass(frozen=True, eq=False)
class FillTemplates(Stage[TextEvent | PhotoEvent]):
    """Predicts the best role and its score for each candidate span or box of an event."""

    phrases: Table
    prompts: Mapping[str, TemplatePrompt]
    members: Sequence[ResolvedModel]
    # Whether the matcher has been trained on photos.
    has_photo_modules: bool
    sentences: Table | None = None
    photos: Table | None = None

    name = "fill_templates"
    # `phrases` is null unless the matcher predicts the span boundaries.
    schema = pa.schema(ROLES_FIELDS | {"phrases": WORD_RANGES_TYPE})

    @property
    def max_shard_size(self) -> int | None:
        return MAX_PHOTOS_PER_SHARD if self.photos else None

    @property
    def resource(self) -> Resource:
        return "gpu" if self.get_required_models() else "cpu"

    def get_required_models(self) -> list[ModelSpec]:
        return list_matcher_backbones(self.settings, self.has_photo_modules)

    def get_cache_parameters(self) -> CacheParameters:
        return {"heads": [weights.revision for weights in self.members]}

    def get_item_key(self, item: TextEvent | PhotoEvent) -> str:
        return hash_json(item.content, self.prompts[item.type].key)

    def get_input_keys(self, item: TextEvent | PhotoEvent) -> Iterable[str]:
        source = item.sentence if isinstance(item, TextEvent) else item.photo
        return [source.key] if source else []

    def compute_rows(self, items: Sequence[TextEvent | PhotoEvent]) -> Iterator[Row]:
        from rolecall.models.matcher import Matcher
        from rolecall.models.weights import load_head

        backbones = get_backbone_arguments(self.models)
        matcher, *other_members = (load_head(Matcher, weights, **backbones) for weights in self.members)
        for member in (matcher, *other_members) if self.device else ():
            member.to(self.load_device().name)
        frames = list(self._build_frames(items))
        for frame, best_roles in zip(frames, matcher.predict_roles(frames, other_members), strict=True):
            row = build_roles_row([(role, score) for _, role, score in best_roles])
            if isinstance(frame, TextFrame) and matcher.spans.edges:
                row["phrases"] = [frame.candidates[index] for index, *_ in best_roles]
            yield row

    def _build_frames(self, events: Sequence[TextEvent | PhotoEvent]) -> Iterator[Frame]:
        prompt_vectors = read_vectors(
            self.phrases, (self.prompts[event.type].passage.key for event in events)
        )
        input_keys = [key for event in events for key in self.get_input_keys(event)]
        sentences = read_sentences(self.sentences, input_keys) if self.sentences else {}
        patches = read_vectors(self.photos, input_keys, "patches") if self.photos else {}
        for event in events:
            prompt = self.prompts[event.type]
            prompt_words = prompt_vectors[prompt.passage.key]
            if isinstance(event, TextEvent):
                candidates = (
                    enumerate_phrases(len(event.sentence.pieces))
                    if event.any_phrase
                    else [mention.words for mention in event.candidates]
                )
                yield TextFrame(prompt, prompt_words, sentences[event.sentence.key], event.words, candidates)
            elif photo := event.photo:
                yield PhotoFrame(
                    prompt, prompt_words, patches[photo.key], (photo.width, photo.height), event.boxes
                )


def list_matcher_backbones(settings: Settings, has_photo_modules: bool) -> list[ModelSpec]:
    """Return the pretrained networks that are part of the matcher."""
    required_by_setting = {
        "text_encoder": settings.trainable_layers or settings.query_model == "decoder",
        "patch_encoder": settings.trainable_layers and has_photo_modules,
    }
    return [
        get_model_spec(settings, setting)
        for setting, is_required in required_by_setting.items()
        if is_required
    ]


def get_backbone_arguments(models: Mapping[str, ResolvedModel]) -> dict[str, ResolvedModel | None]:
    """Return the resolved models of `list_matcher_backbones` as keyword arguments of `Matcher`."""
    return {"text_backbone": models.get("text_encoder"), "photo_backbone": models.get("patch_encoder")}
