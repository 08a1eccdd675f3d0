"""GenEARL's labelling stage. It replaces the box rules, and shares their stage name `label_roles`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rolecall.flows.pipelines.genearl.describe_objects import build_description_question
from rolecall.flows.pipelines.genearl.queries import query_model
from rolecall.models.genearl.cases import OTHER, Case, Participant, Role, select_best_choice
from rolecall.models.genearl.prompts import PromptTemplate
from rolecall.models.genearl.questions import Question, Reply
from rolecall.models.genearl.replies import parse_choices
from rolecall.runtime.context import RunContext
from rolecall.tasks.query_model import ModelRole

TOKENS_PER_ANSWER = 12


class LabelPrediction(NamedTuple):
    """A role or event type in `name` (None for no label), or the cause of a `failure`."""

    name: str | None = None
    score: float = 0.0
    failure: str = ""


class Query(NamedTuple):
    question: Question
    # The role, event type or None that each choice maps to.
    choice_labels: Sequence[str | None]
    # The same question with empty descriptions. Its log-likelihoods are subtracted for calibration.
    blank_question: Question | None = None


def label_roles(
    context: RunContext, cases: Iterable[Case], prompt: PromptTemplate
) -> dict[Participant, LabelPrediction]:
    """Predict each object's role with the labeller, or with the vision model if `prompt` has images."""
    model_role: ModelRole = "vision" if prompt.images else "labeller"
    is_joint = context.settings.uses_text_answers(model_role)
    groups = [
        (case, objects)
        for case in cases
        for objects in (
            [case.objects]
            if is_joint and model_role == "labeller"
            else [[participant] for participant in case.objects]
        )
        if objects
    ]
    queries = [_build_query(context, case, objects, prompt, is_joint) for case, objects in groups]
    return {
        # A joint prompt lists the roles of all its objects, so discard a role that this object's class does
        # not allow.
        participant: prediction
        if prediction.name in (None, *(role.name for role in participant.roles))
        else LabelPrediction()
        for (_, objects), predictions in zip(
            groups, predict_labels(context, "label_roles", model_role, queries), strict=True
        )
        for participant, prediction in zip(objects, predictions, strict=True)
    }


def predict_labels(
    context: RunContext, stage_name: str, model_role: ModelRole, queries: Sequence[Query]
) -> list[list[LabelPrediction]]:
    """Return the predictions of each of `queries`, one per requested answer."""
    replies = query_model(
        context,
        stage_name,
        model_role,
        (question for query in queries for question in (query.question, query.blank_question) if question),
    )
    return [
        _parse_predictions(
            query, replies[query.question], replies[query.blank_question] if query.blank_question else Reply()
        )
        for query in queries
    ]


def _parse_predictions(query: Query, reply: Reply, blank_reply: Reply) -> list[LabelPrediction]:
    if failure := reply.failure or blank_reply.failure:
        return [LabelPrediction(failure=failure)] * max(1, query.question.answer_count)
    if query.question.uses_likelihoods:
        likelihoods = np.subtract(reply.likelihoods, blank_reply.likelihoods or 0).tolist()
        return [LabelPrediction(*select_best_choice(query.choice_labels, likelihoods))]
    labels = [query.choice_labels[index] for index in parse_choices(query.question, reply.text)]
    return [LabelPrediction(label, float(label is not None)) for label in labels]


def _build_query(
    context: RunContext, case: Case, objects: list[Participant], prompt: PromptTemplate, is_joint: bool
) -> Query:
    roles = [role for role in case.roles if any(role in participant.roles for participant in objects)]
    choices, choice_labels = zip(*_build_choices(roles, prompt), strict=True)
    if prompt.images:
        question = build_description_question(
            context, case, objects[0], prompt, choices=choices, joint=is_joint
        )
        return Query(question._replace(answer_count=int(is_joint)), choice_labels)

    def build_question(query_case: Case) -> Question:
        variables = {name: getattr(query_case, name) for name in ("caption", "objects", "shots")}
        return prompt.build_question(
            **query_case.variables, **variables, query=query_case, choices=choices, joint=is_joint
        )

    query_case = replace(case, roles=roles, objects=objects)
    if is_joint:
        max_tokens = prompt.max_tokens + TOKENS_PER_ANSWER * len(objects)
        return Query(
            build_question(query_case)._replace(answer_count=len(objects), max_tokens=max_tokens),
            choice_labels,
        )
    blank_case = replace(
        query_case, caption="", article_caption="", objects=[replace(objects[0], description="")]
    )
    return Query(
        build_question(query_case),
        choice_labels,
        build_question(blank_case) if context.settings.calibrate_labels else None,
    )


def _build_choices(roles: Sequence[Role], prompt: PromptTemplate) -> list[tuple[str, str | None]]:
    role_choices = [
        (choice, role.name) for role in roles for choice in (role.looks if prompt.other else [role.name])
    ]
    null_choice = "None of these" if any(role.name == OTHER for role in roles) else OTHER
    return [*role_choices, *((choice, None) for choice in prompt.other or [null_choice])]
