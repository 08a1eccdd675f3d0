"""The stages of training, in order. Every flow that trains uses this pipeline."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from rolecall.config.ontology import Ontology
from rolecall.config.settings import Architecture, TrainingSettings
from rolecall.core.documents import Detection, format_problems
from rolecall.errors import RolecallError, format_truncated_list
from rolecall.extraction.calibration import RAW_ROLES, RAW_TRIGGERS
from rolecall.extraction.heads import Heads, ModelCard, get_weights_filename
from rolecall.extraction.novelty import get_type_stems
from rolecall.flows.pipelines.extraction import find_mentions
from rolecall.flows.pipelines.ingestion import ingest_documents
from rolecall.models.hub import ResolvedModel, resolve_local_model
from rolecall.models.template_prompts import build_prompts
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows, run_stage
from rolecall.runtime.recovery import run_with_recovery
from rolecall.tasks.detect_objects import create_detection_stage
from rolecall.tasks.encode_images import EncodeImages
from rolecall.tasks.encode_ontology import EncodeOntology
from rolecall.tasks.encode_text import EncodeText
from rolecall.tasks.train_heads import TrainHead, TrainMatcher, TrainMentionHead, TrainTriggerHead
from rolecall.training.labels import CorpusView, LabelledPhoto, has_phrase_labels

# The minimum detector confidence of a candidate box in a training photo.
MIN_DETECTION_SCORE = 0.5
# These settings only add layers to a matcher, so the built-in weights stay compatible.
ADDITIVE_SETTINGS = {"patch_encoder", "box_pooling", "box_features", "argument_spans"}


def train_all_heads(
    context: RunContext,
    views: Sequence[CorpusView],
    model_directory: Path,
    *,
    warm_start: bool = False,
    ontology: Ontology | None = None,
    weights: Mapping[str, float] | None = None,
) -> Heads:
    """Train all heads into the empty `model_directory`.

    With `warm_start`, each head is initialized from the built-in one if their architectures match. `weights`
    calibrate the scores of the heads that are trained on text, unless the settings override them.
    """
    selected_views = [view for view in views if context.settings.map_to_news or not view.is_mapped]
    context = select_span_mode(context, selected_views)
    return run_with_recovery(
        context,
        lambda: _TrainingPipeline(context, model_directory, warm_start, ontology).train_heads(
            selected_views, weights or {}
        ),
    )


def select_span_mode(context: RunContext, views: Sequence[CorpusView]) -> RunContext:
    """Return `context` with `argument_spans = auto` resolved by the labels of `views`."""
    if context.settings.argument_spans != "auto":
        return context
    span_mode = "phrases" if has_phrase_labels(views) else "mentions"
    return context.replace_settings(context.settings.model_copy(update={"argument_spans": span_mode}))


class _TrainingPipeline:
    def __init__(
        self, context: RunContext, model_directory: Path, warm_start: bool, ontology: Ontology | None
    ) -> None:
        self.context, self.model_directory, self.warm_start = context, model_directory, warm_start
        self.corpus_names: dict[str, str] = {}
        recorded_settings = {*Architecture.model_fields, *TrainingSettings.model_fields}
        self.card = ModelCard(
            settings=context.settings.model_dump(include=recorded_settings), examples={}, ontology=ontology
        )

    def train_heads(self, views: Sequence[CorpusView], weights: Mapping[str, float]) -> Heads:
        context, settings = self.context, self.context.settings
        views = [self._attach_photos(view) for view in views]
        self.corpus_names = {key: view.corpus.name for view in views for key in (view.key, view.text_key)}
        event_views = [view for view in views if any(sentence.events for sentence in view.sentences)]
        mention_views = [
            view
            for view in views
            if not view.is_mapped and any(sentence.mentions for sentence in view.sentences)
        ]
        role_views = [
            view
            for view in views
            if view.photos or any(event.arguments for sentence in view.sentences for event in sentence.events)
        ]
        if not (event_views or mention_views or role_views):
            raise RolecallError(
                "The data has no events, mentions or photo roles to train on. See docs/formats.md."
            )
        has_text_roles = any(
            event.arguments
            for view in event_views
            for sentence in view.sentences
            for event in sentence.events
        )
        initial_matcher = (
            self._get_initial_weights("matcher") if has_text_roles else self._copy_builtin_head("matcher")
        )
        mention_weights = None if mention_views else self._copy_builtin_head("mentions")
        if not event_views:
            self._copy_builtin_head("triggers")
        calibration = {**weights, **settings.model_dump(exclude_unset=True)}
        for weight_names, is_trained in ((RAW_TRIGGERS, event_views), (RAW_ROLES, has_text_roles)):
            weight_source = calibration if is_trained else self.builtin_heads.card.thresholds
            self.card.thresholds |= {
                name: weight_source[name] for name in weight_names if name in weight_source
            }
        photos = [labelled_photo.photo for view in role_views for labelled_photo in view.photos]
        patch_stage = EncodeImages(settings, "patch_encoder", settings.trainable_layers)
        for spec in patch_stage.get_required_models() if photos else ():
            context.resolve_model(spec)

        features = run_stage(
            context,
            EncodeText(settings),
            [sentence.passage for view in (*event_views, *mention_views) for sentence in view.sentences],
        )
        ontologies = [view.ontology for view in (*event_views, *role_views) if view.ontology]
        prompts = [
            prompt.passage for ontology in ontologies for prompt in build_prompts(ontology, settings).values()
        ]
        phrase_features = run_stage(
            context,
            EncodeOntology(settings),
            [*(phrase for ontology in ontologies for phrase in ontology.passages), *prompts],
        )
        if event_views:
            self._train_head(
                "triggers",
                TrainTriggerHead(
                    settings,
                    context.store,
                    event_views,
                    self._get_initial_weights("triggers"),
                    features,
                    phrase_features,
                ),
                is_ensemble=True,
            )
        if not event_views or "triggers" in self.card.continued:
            self.card.known_types = self.builtin_heads.card.known_types
        trained_types = (
            stems for view in event_views if view.ontology for stems in get_type_stems(view.ontology)
        )
        self.card.known_types = sorted({*self.card.known_types, *trained_types})
        mention_weights = mention_weights or self._train_head(
            "mentions",
            TrainMentionHead(
                settings, context.store, mention_views, self._get_initial_weights("mentions"), features
            ),
        )
        if role_views:
            sentences = [sentence for view in role_views for sentence in view.sentences if sentence.events]
            passages, layers = [sentence.passage for sentence in sentences], settings.trainable_layers
            token_states = (
                run_stage(context, EncodeText(settings, layers), passages) if has_text_roles else None
            )
            patches = run_stage(context, patch_stage, photos) if photos else None
            passages_without_mentions = [
                sentence.passage for sentence in sentences if sentence.mentions is None
            ]
            candidates = (
                None
                if settings.argument_spans == "phrases"
                else find_mentions(context, passages_without_mentions, features, mention_weights)
            )
            matcher_stage = TrainMatcher(
                settings,
                context.store,
                role_views,
                initial_matcher,
                phrase_features,
                token_states,
                patches,
                candidates,
            )
            self._train_head("matcher", matcher_stage, is_ensemble=has_text_roles)
        backbones = {
            setting: model
            for setting, model in context.stats.models.items()
            if setting in Architecture.model_fields
        }
        self.card.revisions = {setting: model.revision for setting, model in backbones.items()}
        (self.model_directory / "model.json").write_text(
            self.card.model_dump_json(indent=2) + "\n", encoding="utf-8"
        )
        return Heads(self.model_directory)

    def _train_head(self, head: str, stage: TrainHead, *, is_ensemble: bool = False) -> ResolvedModel:
        """Train and save the ensemble members of `head`. A warm-started head has only one member."""
        member_count = self.context.settings.members if is_ensemble and head not in self.card.continued else 1
        rows = read_stage_rows(self.context, stage, range(member_count))
        for member_index, row in enumerate(rows):
            (self.model_directory / get_weights_filename(head, member_index)).write_bytes(row["weights"])
        self.card.members.setdefault(head, member_count)
        thresholds = dict(rows[0]["thresholds"])
        for head_part, view_counts in rows[0]["examples"]:
            counts: Counter[str] = Counter()
            for key, example_count in view_counts:
                counts[self.corpus_names[key]] += example_count
            self.card.examples[head_part] = dict(counts)
        # A threshold is tuned on raw scores.
        self.card.thresholds |= thresholds | (RAW_ROLES if "role_threshold" in thresholds else {})
        return resolve_local_model(self.model_directory / get_weights_filename(head, 0))

    @cached_property
    def builtin_heads(self) -> Heads:
        return Heads()

    def _find_incompatible_settings(self, head: str) -> list[str]:
        """Return the architecture settings that differ from those of the built-in `head`."""
        setting_names = (
            set(Architecture.model_fields) - ADDITIVE_SETTINGS
            if head == "matcher"
            else {"text_encoder", "text_layers"}
        )
        builtin_settings, requested_settings = self.builtin_heads.card.settings, self.card.settings
        return [
            f"{name} = {requested_settings[name]!r}"
            for name in sorted(setting_names)
            if requested_settings[name] != builtin_settings[name]
        ]

    def _get_initial_weights(self, head: str) -> ResolvedModel | None:
        if not self.warm_start or self._find_incompatible_settings(head):
            return None
        self.card.continued.append(head)
        return self.builtin_heads.weights[head]

    def _copy_builtin_head(self, head: str) -> ResolvedModel:
        """Copy the built-in `head`, because the data has no labels for it."""
        if incompatible_settings := self._find_incompatible_settings(head):
            raise RolecallError(
                f"The data has no text labels for the {head} head, and the built-in head was not trained "
                f"with {format_truncated_list(incompatible_settings)}. Add a corpus that has such labels."
            )
        self.card.kept.append("matcher (text)" if head == "matcher" else head)
        self.card.members[head] = len(members := self.builtin_heads.members[head])
        for member_index, weights in enumerate(members):
            shutil.copyfile(weights.path, self.model_directory / get_weights_filename(head, member_index))
        return self.builtin_heads.weights[head]

    def _attach_photos(self, view: CorpusView) -> CorpusView:
        documents = [
            document.model_copy(update={"text": "", "images": images})
            for document in view.corpus.documents
            if (images := [image for image in document.images if image.event and image.event.arguments])
        ]
        if not documents or view.is_mapped:
            return view
        collection = ingest_documents(self.context, documents)
        if collection.problems:
            causes = format_problems(collection.problems)
            raise RolecallError(f"Some labelled photos can't be used. {causes}")
        photos = [
            LabelledPhoto(article.document.id, article.photos[image.path], image.event, image.boxes)
            for article in collection.articles
            for image in article.document.images
            if image.event
        ]
        if photos_without_boxes := [
            labelled_photo.photo for labelled_photo in photos if not labelled_photo.boxes
        ]:
            rows = run_stage(
                self.context, create_detection_stage(self.context.settings), photos_without_boxes
            ).read(photo.key for photo in photos_without_boxes)
            candidates = {
                key: [
                    Detection(**detection)
                    for detection in row["objects"]
                    if detection["score"] >= MIN_DETECTION_SCORE
                ]
                for key, row in rows.items()
            }
            photos = [
                labelled_photo._replace(boxes=labelled_photo.boxes or candidates[labelled_photo.photo.key])
                for labelled_photo in photos
            ]
        return replace(view, photos=photos)
