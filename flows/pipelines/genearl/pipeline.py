"""Runs the stages of GenEARL and of its baselines."""

from collections.abc import Sequence
from functools import cached_property

from rolecall.config.ontology import Ontology
from rolecall.core.documents import Detection, Image, Problem, format_problems
from rolecall.core.events import BoxCandidate, PhotoEvent
from rolecall.core.geometry import SAME_BOX_IOU, compute_iou
from rolecall.core.photos import Photo
from rolecall.corpora.datasets import read_corpus
from rolecall.errors import RolecallError
from rolecall.flows.pipelines.common import resolve_input_path
from rolecall.flows.pipelines.genearl.caption_photos import caption_photos
from rolecall.flows.pipelines.genearl.compare_crops import compare_crops
from rolecall.flows.pipelines.genearl.describe_objects import describe_objects
from rolecall.flows.pipelines.genearl.label_descriptions import LabelPrediction, label_roles
from rolecall.flows.pipelines.genearl.name_scenes import classify_captions
from rolecall.flows.pipelines.ingestion import ingest_documents
from rolecall.models.genearl.cases import (
    Case,
    Participant,
    build_prompt_event_types,
    collapse_whitespace,
    get_visible_roles,
    sample_shots,
)
from rolecall.models.genearl.prompts import PromptTemplate, list_builtin_prompts, load_prompt
from rolecall.runtime.context import RunContext
from rolecall.utils.rows import Row


class GenEarl:
    def __init__(self, context: RunContext, ontology: Ontology) -> None:
        self.context, self.ontology, self.event_types = context, ontology, build_prompt_event_types(ontology)

    def predict_scenes(self, photos: Sequence[Photo], problems: list[Problem]) -> dict[str, Row]:
        """Predict event types from captions, by photo key. Photos without an event are omitted."""
        prompt = self._load_prompt("event")
        predictions = classify_captions(
            self.context, self._generate_captions(photos, problems), self.ontology, prompt
        )
        problems += [
            Problem(str(photo.file), f"Its event type could not be predicted: {prediction.failure}.")
            for photo in photos
            if (prediction := predictions.get(photo.key)) and prediction.failure
        ]
        return {
            key: {"type": prediction.name, "score": prediction.score}
            for key, prediction in predictions.items()
            if prediction.name
        }

    def label_objects(self, events: Sequence[PhotoEvent], problems: list[Problem]) -> None:
        """Set the role of each candidate of `events`, with the method in the setting `image_roles`."""
        settings, method = self.context.settings, self.context.settings.image_roles
        cases: dict[PhotoEvent, Case] = {}
        candidates: dict[Participant, BoxCandidate] = {}
        for event in events:
            assert event.photo
            confident_candidates = {
                participant: candidate
                for candidate in event.candidates
                if candidate.detection.score >= settings.object_threshold
                and (participant := self._build_participant(event.type, candidate.detection)).roles
            }
            cases[event] = self._build_case(event.photo, event.image, event.type, list(confident_candidates))
            candidates |= confident_candidates
        cases_with_objects = [case for case in cases.values() if case.objects]
        if method == "genearl":
            predictions = self._describe_and_label_objects(cases_with_objects, problems)
        elif method == "vision":
            predictions = label_roles(self.context, cases_with_objects, self._load_prompt("look"))
        else:
            examples = self.example_cases if method == "contrastive" else []
            predictions = {
                participant: LabelPrediction(role, 1.0)
                for participant, role in compare_crops(self.context, cases_with_objects, examples).items()
            }
        for event, case in cases.items():
            event.method, event.description = method, case.caption or None
        for participant, candidate in candidates.items():
            candidate.role, candidate.score, failure = predictions.get(
                participant, LabelPrediction(failure="no description")
            )
            candidate.description, candidate.failed = participant.description, bool(failure)
        problems += [
            _build_box_problem(case, participant, "labelled", predictions[participant].failure)
            for case in cases_with_objects
            for participant in case.objects
            if participant in predictions and predictions[participant].failure
        ]

    def _describe_and_label_objects(
        self, cases: list[Case], problems: list[Problem]
    ) -> dict[Participant, LabelPrediction]:
        settings = self.context.settings
        describe_prompt, label_prompt = self._load_prompt("describe"), self._load_prompt("label")
        sample_shots(cases, self.example_cases if settings.shots else [], settings.shots, settings.seed)
        for case in cases:
            if len(case.shots) < settings.shots:
                raise RolecallError(
                    f"shots = {settings.shots}, but {settings.examples} has fewer labelled photos "
                    f"besides {case.photo.file.name}."
                )
        all_cases = list(dict.fromkeys([*cases, *(shot for case in cases for shot in case.shots)]))
        captions = self._generate_captions([case.photo for case in all_cases], problems)
        replies = describe_objects(self.context, all_cases, describe_prompt)
        failures: list[Problem] = []
        for case in all_cases:
            case.caption = captions.get(case.photo.key, "")
            for participant in case.objects:
                if replies[participant].failure:
                    failures.append(
                        _build_box_problem(case, participant, "described", replies[participant].failure)
                    )
                else:
                    participant.description = " ".join(replies[participant].text.split())
            case.objects = [participant for participant in case.objects if participant.description]
        problems += dict.fromkeys(failures)
        return label_roles(self.context, cases, label_prompt)

    def _generate_captions(self, photos: Sequence[Photo], problems: list[Problem]) -> dict[str, str]:
        replies = caption_photos(self.context, photos, self._load_prompt("caption"))
        problems += [
            Problem(str(photo.file), f"It could not be captioned: {failure}.")
            for photo in dict.fromkeys(photos)
            if (failure := replies[photo.key].failure)
        ]
        return {key: " ".join(reply.text.split()) for key, reply in replies.items() if not reply.failure}

    def _load_prompt(self, prompt_type: str) -> PromptTemplate:
        settings = self.context.settings
        prompt_name = getattr(settings, f"{prompt_type}_prompt")
        if prompt_type == "label" and prompt_name == "auto":
            prompt_name = "roles" if settings.labeller_url or settings.labelling == "joint" else "looks"
        is_file = prompt_name not in list_builtin_prompts(prompt_type) and "." in prompt_name
        prompt = load_prompt(prompt_type, str(resolve_input_path(prompt_name)) if is_file else prompt_name)
        if prompt_type == "label" and prompt.other and settings.uses_text_answers("labeller"):
            raise RolecallError(
                f"The prompt {prompt_name!r} labels one object per request. Use --set labelling=likelihood."
            )
        return prompt

    def _build_participant(self, event_type: str, box: Detection, role: str | None = None) -> Participant:
        settings = self.context.settings
        # The paper's baselines do not use object classes.
        label = box.label if settings.use_classes and settings.image_roles in ("genearl", "vision") else None
        return Participant(box, get_visible_roles(self.ontology.events[event_type], label), role=role)

    def _build_case(self, photo: Photo, image: Image, event_type: str, objects: list[Participant]) -> Case:
        roles = get_visible_roles(self.ontology.events[event_type])
        return Case(photo, self.event_types[event_type], roles, objects, collapse_whitespace(image.caption))

    @cached_property
    def example_cases(self) -> list[Case]:
        """The photos in `examples` that have arguments. A box that matches no argument has no role."""
        if not (examples_path := self.context.settings.examples):
            raise RolecallError(
                f"image_roles = {self.context.settings.image_roles!r} requires labelled photos. "
                "Use --set examples=FILE."
            )
        documents = [
            document.model_copy(update={"text": "", "images": images})
            for document in read_corpus(resolve_input_path(examples_path), self.ontology).documents
            if (images := [image for image in document.images if image.event and image.event.arguments])
        ]
        collection = ingest_documents(self.context, documents)
        if collection.problems or not documents:
            causes = (
                format_problems(collection.problems) if documents else "It has no photo with role labels."
            )
            raise RolecallError(f"The examples in {examples_path} can't be used. {causes}")
        cases = []
        for article in collection.articles:
            for image in article.document.images:
                assert image.event
                arguments, event_type = image.event.arguments, image.event.type
                objects = [
                    self._build_participant(
                        event_type,
                        box,
                        next(
                            (
                                argument.role
                                for argument in arguments
                                if compute_iou(argument.box, box.box) >= SAME_BOX_IOU
                            ),
                            None,
                        ),
                    )
                    for box in image.boxes or [Detection(box=argument.box) for argument in arguments]
                ]
                cases.append(
                    self._build_case(
                        article.photos[image.path],
                        image,
                        event_type,
                        [participant for participant in objects if participant.roles],
                    )
                )
        return cases


def _build_box_problem(case: Case, participant: Participant, verb: str, failure: str) -> Problem:
    box = [round(coordinate) for coordinate in participant.detection.box]
    return Problem(str(case.photo.file), f"The box {box} could not be {verb}: {failure}.")
