from collections.abc import Iterable

from rolecall.flows.pipelines.genearl.queries import query_model
from rolecall.models.genearl.cases import Case, Participant
from rolecall.models.genearl.prompts import PromptTemplate
from rolecall.models.genearl.questions import Question, Reply
from rolecall.models.genearl.views import ImageView
from rolecall.runtime.context import RunContext


def describe_objects(
    context: RunContext, cases: Iterable[Case], prompt: PromptTemplate
) -> dict[Participant, Reply]:
    """Return the vision model's description of each object, conditioned on its event and roles."""
    questions = {
        participant: build_description_question(context, case, participant, prompt)
        for case in cases
        for participant in case.objects
    }
    replies = query_model(context, "describe_objects", "vision", questions.values())
    return {participant: replies[question] for participant, question in questions.items()}


def build_description_question(
    context: RunContext,
    case: Case,
    participant: Participant,
    prompt: PromptTemplate,
    **extra_variables: object,
) -> Question:
    style: str = context.settings.object_view
    if style == "auto":
        style = "surroundings" if context.settings.vision_url else "patches"
    variables = {**case.variables, "roles": participant.roles, "marked": style == "marked", **extra_variables}
    return prompt.build_question(ImageView(case.photo, style, participant.detection.box), **variables)
