"""Sends questions to the local model or the endpoint specified in the settings."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from rolecall.models.genearl.questions import Question, Reply
from rolecall.models.genearl.replies import get_reply_error, has_reasoning_tag, strip_reasoning
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import run_stage
from rolecall.tasks.encode_views import EncodeViews
from rolecall.tasks.query_model import ModelRole, QueryEndpoint, QueryLocalModel, QueryModel


def create_query_stage(
    context: RunContext, stage_name: str, model_role: ModelRole, question_count: int = 0
) -> QueryModel:
    settings = context.settings
    if getattr(settings, f"{model_role}_url"):
        return QueryEndpoint(settings, stage_name, model_role, question_count)
    return QueryLocalModel(
        settings, stage_name, model_role, partial(run_stage, context, EncodeViews(settings))
    )


def query_model(
    context: RunContext, stage_name: str, model_role: ModelRole, questions: Iterable[Question]
) -> dict[Question, Reply]:
    """Return the reply to each of `questions`. An unusable reply has its `failure` set."""
    # Copies of one photo produce unequal questions with the same key.
    keys = {question: question.key for question in questions}
    stage = create_query_stage(context, stage_name, model_role, len(set(keys.values())))
    replies = _read_replies(context, stage, list(keys))
    unusable_questions = [
        question
        for question, reply in replies.items()
        if not reply.failure
        and has_reasoning_tag(reply.text)
        and get_reply_error(question, strip_reasoning(reply))
    ]
    if unusable_questions:
        replies |= _read_replies(context, replace(stage, is_replacement=True), unusable_questions)
    return {question: strip_reasoning(reply) for question, reply in replies.items()}


def _read_replies(context: RunContext, stage: QueryModel, questions: list[Question]) -> dict[Question, Reply]:
    keys = {question: stage.get_item_key(question) for question in questions}
    table = run_stage(context, stage, questions)
    rows = table.read(set(keys.values()) - stage.failures.keys(), stage.schema.names)
    return {question: stage.failures.get(key) or Reply(**rows[key]) for question, key in keys.items()}
