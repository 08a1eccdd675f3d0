"""The stages of extraction, in order. Every flow that predicts uses this pipeline."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from rolecall.cache.store import Table
from rolecall.config.ontology import Ontology
from rolecall.core.collection import Article
from rolecall.core.documents import Problem
from rolecall.core.events import (
    BoxCandidate,
    DocumentBatch,
    PhotoEvent,
    Predictions,
    TextEvent,
    assign_roles,
    build_given_photo_events,
    build_given_text_events,
    build_predicted_photo_events,
    build_predicted_text_events,
    pair_events,
    set_detected_objects,
    set_given_mentions,
    set_predicted_mentions,
)
from rolecall.core.words import Encodable
from rolecall.errors import suggest_choice
from rolecall.extraction.calibration import calibrate_arguments, calibrate_events, compute_min_trigger_score
from rolecall.extraction.heads import Heads
from rolecall.extraction.listed_names import propagate_list_roles, restore_name_lists, truncate_name_lists
from rolecall.extraction.previous_sentence import inherit_named_arguments
from rolecall.extraction.tolls import add_toll_arguments
from rolecall.flows.pipelines.genearl.pipeline import GenEarl
from rolecall.flows.pipelines.genearl.queries import create_query_stage
from rolecall.models.hub import ResolvedModel, read_class_names
from rolecall.models.specs import ModelSpec
from rolecall.models.template_prompts import build_prompts
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import read_stage_rows, run_stage
from rolecall.runtime.stage import Stage
from rolecall.tasks.annotators import ANNOTATORS
from rolecall.tasks.apply_box_rules import ApplyBoxRules, list_rule_phrases, select_crops
from rolecall.tasks.detect_objects import create_detection_stage
from rolecall.tasks.encode_builtin_text import create_annotator_encoding_stage
from rolecall.tasks.encode_crops import EncodeCrops
from rolecall.tasks.encode_images import EncodeImages
from rolecall.tasks.encode_ontology import EncodeOntology
from rolecall.tasks.encode_phrases import EncodePhrases
from rolecall.tasks.encode_text import EncodeText
from rolecall.tasks.fill_templates import FillTemplates
from rolecall.tasks.find_mentions import FindMentions
from rolecall.tasks.find_named_entities import FindNamedEntities
from rolecall.tasks.link_events import LinkEvents
from rolecall.tasks.predict_scenes import PredictScenes, list_scene_phrases
from rolecall.tasks.predict_triggers import PredictTriggers


def find_mentions(
    context: RunContext, sentences: Iterable[Encodable], features: Table, weights: ResolvedModel
) -> Table:
    """Run the stage that the setting `mentions` selects."""
    if context.settings.mentions == "stanza":
        return run_stage(context, FindNamedEntities(context.settings), sentences)
    return run_stage(context, FindMentions(context.settings, features, weights), sentences)


class Pipeline:
    def __init__(
        self, context: RunContext, ontology: Ontology, heads: Heads, given: Collection[str] = ()
    ) -> None:
        self.context, self.settings = context, context.settings
        self.ontology, self.heads, self.given = ontology, heads, given
        self.prompts = build_prompts(ontology, self.settings)
        self.genearl = GenEarl(context, ontology)
        self.annotators = [annotator_class(self.settings, heads) for annotator_class in ANNOTATORS]

    def predict_events(
        self, articles: Sequence[Article], *, link: bool = True, annotate: bool = False
    ) -> Predictions:
        has_text = any(article.sentences for article in articles)
        has_photos = any(article.document.images for article in articles)
        self._resolve_models(has_text, has_photos, annotate)
        problems: list[Problem] = []
        text_events = self._extract_text_events(articles, problems) if has_text else []
        text_problem_count = len(problems)
        image_events = self._extract_image_events(articles, problems) if has_photos else []
        if annotate:
            add_events = "events" not in self.given
            text_events = add_toll_arguments(text_events, self.ontology, add_events=add_events)
            self._run_annotators(DocumentBatch(articles, text_events, image_events))
        # This follows the annotators, which expect each candidate to be in its event's sentence.
        inherit_named_arguments(text_events, self.settings.role_threshold)
        links = self._link_events(text_events, image_events) if link else []
        return Predictions(text_events, image_events, links, problems, text_problem_count)

    def get_required_models(
        self, *, has_text: bool, has_photos: bool, annotate: bool = True
    ) -> list[ModelSpec]:
        """Return the pretrained models that the stages of this pipeline declare."""
        settings, method = self.settings, self.settings.image_roles
        predicts_scenes = has_photos and "events" not in self.given
        uses_captions = predicts_scenes and settings.image_events == "captions"
        compares_phrases = (predicts_scenes and not uses_captions) or method in (
            "rules",
            "zero_shot",
            "contrastive",
        )
        stage_conditions: list[tuple[Stage[Any], bool]] = [
            (
                FindNamedEntities(settings),
                has_text and settings.mentions == "stanza" and "mentions" not in self.given,
            ),
            (create_detection_stage(settings), has_photos and "boxes" not in self.given),
            (EncodeText(settings), has_text),
            # It also links photos to sentences.
            (EncodeImages(settings), has_photos and (compares_phrases or has_text)),
            (EncodeImages(settings, "patch_encoder"), has_photos and method == "mmutf"),
            (
                create_query_stage(self.context, "caption_photos", "vision"),
                uses_captions or (has_photos and method in ("genearl", "vision")),
            ),
            (
                create_query_stage(self.context, "label_roles", "labeller"),
                uses_captions or (has_photos and method == "genearl"),
            ),
            (create_annotator_encoding_stage(settings), annotate and has_text),
            *((annotator, annotate) for annotator in self.annotators),
        ]
        stages = (stage for stage, is_used in stage_conditions if is_used)
        return list(dict.fromkeys(spec for stage in stages for spec in stage.get_required_models()))

    def get_annotation_columns(self) -> dict[str, list[pa.Field]]:
        """Return, by output table, the columns that the annotators add."""
        columns: dict[str, list[pa.Field]] = defaultdict(list)
        for annotator in self.annotators:
            for table_name, schema in annotator.output_columns.items():
                columns[table_name] += schema
        return columns

    def _resolve_models(self, has_text: bool, has_photos: bool, annotate: bool) -> None:
        """Report a missing model before any other is loaded."""
        specs = self.get_required_models(has_text=has_text, has_photos=has_photos, annotate=annotate)
        self.heads.check_backbones({spec.setting: self.context.resolve_model(spec) for spec in specs})
        self.context.stats.heads = {
            f"{Path(weights.path).stem}_head": weights
            for members in self.heads.members.values()
            for weights in members
        }

    def _extract_text_events(self, articles: Sequence[Article], problems: list[Problem]) -> list[TextEvent]:
        settings = self.settings
        if {"events", "mentions"} & set(self.given) or settings.argument_spans == "phrases":
            events = self._predict_raw_events(articles, problems)
        else:
            articles_by_id = {article.document.id: article for article in articles}
            events = [
                restore_name_lists(event, articles_by_id[event.article.document.id])
                for event in self._predict_raw_events(list(map(truncate_name_lists, articles)), problems)
            ]
        propagate_list_roles(events)
        if "events" not in self.given:
            calibrate_events(events, self.ontology, settings)
            events = [event for event in events if event.score >= settings.trigger_threshold]
        calibrate_arguments(events, settings)
        return events

    def _predict_raw_events(self, articles: Sequence[Article], problems: list[Problem]) -> list[TextEvent]:
        """Return the text events of `articles` and their candidates, with uncalibrated scores."""
        context, settings, ontology, members = self.context, self.settings, self.ontology, self.heads.members
        prompt_passages = [prompt.passage for prompt in self.prompts.values()]
        phrases = run_stage(context, EncodeOntology(settings), [*ontology.passages, *prompt_passages])
        if "events" in self.given:
            events = [
                event
                for article in articles
                for event in build_given_text_events(article, ontology, problems)
            ]
            features = run_stage(context, EncodeText(settings), [event.sentence for event in events])
        else:
            sentences = [sentence for article in articles for sentence in article.sentences]
            features = run_stage(context, EncodeText(settings), sentences)
            trigger_stage = PredictTriggers(
                settings, features, phrases, ontology, members["triggers"], self.heads.card.known_types
            )
            min_score = compute_min_trigger_score(settings, settings.trigger_threshold)
            events = list(
                build_predicted_text_events(articles, run_stage(context, trigger_stage, sentences), min_score)
            )
        event_sentences = [event.sentence for event in events]
        if "mentions" in self.given:
            set_given_mentions(events)
        elif settings.argument_spans == "phrases":
            for event in events:
                event.any_phrase = True
        else:
            set_predicted_mentions(
                events, find_mentions(context, event_sentences, features, members["mentions"][0])
            )
        if settings.trainable_layers:
            features = run_stage(context, EncodeText(settings, settings.trainable_layers), event_sentences)
        matcher_stage = FillTemplates(
            settings,
            phrases,
            self.prompts,
            members["matcher"],
            self.heads.supports_photos,
            sentences=features,
        )
        assign_roles(events, read_stage_rows(context, matcher_stage, events))
        return events

    def _extract_image_events(self, articles: Sequence[Article], problems: list[Problem]) -> list[PhotoEvent]:
        context, settings, ontology = self.context, self.settings, self.ontology
        photos = [photo for article in articles for photo in article.photos.values()]
        if "events" in self.given:
            events = [
                event
                for article in articles
                for event in build_given_photo_events(article, ontology, problems)
            ]
        elif not ontology.scenes:
            return []
        else:
            if settings.image_events == "captions":
                scenes = self.genearl.predict_scenes(photos, problems)
            else:
                phrases = run_stage(context, EncodePhrases(settings), list_scene_phrases(ontology))
                features = run_stage(context, EncodeImages(settings), photos)
                table = run_stage(context, PredictScenes(settings, features, phrases, ontology), photos)
                scenes = table.read(photo.key for photo in photos)
            events = list(build_predicted_photo_events(articles, scenes, settings.scene_threshold))
        if "boxes" in self.given:
            for event in events:
                event.candidates = [
                    BoxCandidate(box) for box in event.image.boxes if event.photo or box.label
                ]
        else:
            problems += self._find_undetectable_classes()
            event_photos = [event.photo for event in events if event.photo]
            set_detected_objects(events, run_stage(context, create_detection_stage(settings), event_photos))
        if settings.image_roles == "mmutf":
            self._match_boxes([event for event in events if event.photo])
        elif settings.image_roles == "rules":
            self._apply_box_rules(events)
        else:
            self.genearl.label_objects([event for event in events if event.photo], problems)
        return events

    def _find_undetectable_classes(self) -> list[Problem]:
        (spec,) = create_detection_stage(self.settings).get_required_models()
        detector = self.context.resolve_model(spec)
        rules = (rule for event_type in self.ontology.events.values() for rule in event_type.boxes.values())
        rule_classes = {name.lower() for rule in rules for name in rule.classes}
        detector_classes = {name.lower() for name in read_class_names(detector)}
        return [
            Problem(
                "ontology", f"{detector.name} has no class {name!r}. {suggest_choice(name, detector_classes)}"
            )
            for name in sorted(rule_classes - detector_classes)
            if detector_classes and self.settings.image_roles == "rules"
        ]

    def _match_boxes(self, events: list[PhotoEvent]) -> None:
        context, settings = self.context, self.settings
        photos = [event.photo for event in events if event.photo]
        patches = run_stage(
            context, EncodeImages(settings, "patch_encoder", settings.trainable_layers), photos
        )
        phrases = run_stage(
            context, EncodeOntology(settings), [prompt.passage for prompt in self.prompts.values()]
        )
        # Only the first member is certain to have been trained on photos.
        members = self.heads.members["matcher"][:1]
        stage = FillTemplates(
            settings, phrases, self.prompts, members, self.heads.supports_photos, photos=patches
        )
        assign_roles(events, read_stage_rows(context, stage, events))
        for event in events:
            event.method = "mmutf"

    def _apply_box_rules(self, events: list[PhotoEvent]) -> None:
        context, settings, ontology = self.context, self.settings, self.ontology
        selected_crops = [crop for event in events for crop in select_crops(event, ontology).values()]
        crops = run_stage(context, EncodeCrops(settings), selected_crops)
        phrases = run_stage(context, EncodePhrases(settings), list_rule_phrases(events, ontology))
        assign_roles(
            events, read_stage_rows(context, ApplyBoxRules(settings, crops, phrases, ontology), events)
        )
        for event in events:
            event.method = "rules" if event.photo else "rules, photo unseen"

    def _run_annotators(self, batch: DocumentBatch) -> None:
        for annotator in self.annotators:
            annotator.set_default_annotations(batch)
            if sentences := list(annotator.select_sentences(batch)):
                features = run_stage(self.context, create_annotator_encoding_stage(self.settings), sentences)
                annotator = replace(annotator, features=features)
            if items := list(annotator.select_items(batch)):
                annotator.set_annotations(batch, run_stage(self.context, annotator, items))

    def _link_events(
        self, text_events: list[TextEvent], image_events: list[PhotoEvent]
    ) -> list[tuple[TextEvent, PhotoEvent, float]]:
        context, settings = self.context, self.settings
        if not (pairings := pair_events(text_events, image_events)):
            return []
        features = run_stage(context, EncodeImages(settings), [pairing.photo for pairing in pairings])
        sentences = [sentence for pairing in pairings for sentence in pairing.sentences]
        phrases = run_stage(context, EncodePhrases(settings), sentences)
        rows = read_stage_rows(context, LinkEvents(settings, features, phrases), pairings)
        return [
            (event, pairing.photo_event, score)
            for pairing, row in zip(pairings, rows, strict=True)
            for event, score in zip(pairing.text_events, row["scores"], strict=True)
        ]
