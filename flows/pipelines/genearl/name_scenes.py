from collections.abc import Mapping

from rolecall.config.ontology import Ontology
from rolecall.flows.pipelines.genearl.label_descriptions import LabelPrediction, Query, predict_labels
from rolecall.models.genearl.cases import OTHER, build_prompt_event_types
from rolecall.models.genearl.prompts import PromptTemplate
from rolecall.runtime.context import RunContext


def classify_captions(
    context: RunContext, captions: Mapping[str, str], ontology: Ontology, prompt: PromptTemplate
) -> dict[str, LabelPrediction]:
    """Predict each photo's event type from its caption with the labeller, by photo key."""
    prompt_event_types = build_prompt_event_types(ontology)
    event_types = [prompt_event_types[name] for name in ontology.scenes]
    is_joint = context.settings.uses_text_answers("labeller")
    # A small model scores a type's description more accurately than its name.
    choices = (
        [*(event_type.words for event_type in event_types), OTHER]
        if is_joint
        else [*(event_type.description for event_type in event_types), "None of these."]
    )
    choice_labels = [*ontology.scenes, None]

    def build_query(caption: str) -> Query:
        question, blank_question = (
            prompt.build_question(caption=text, events=event_types, choices=choices, joint=is_joint)
            for text in (caption, "")
        )
        is_calibrated = context.settings.calibrate_labels and not is_joint
        return Query(
            question._replace(answer_count=int(is_joint)),
            choice_labels,
            blank_question if is_calibrated else None,
        )

    predictions = predict_labels(
        context, "name_scenes", "labeller", list(map(build_query, captions.values()))
    )
    return {key: prediction for key, (prediction,) in zip(captions, predictions, strict=True)}
