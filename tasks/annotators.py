"""The registry of annotators. They run in this order, after roles are filled and before events are linked."""

from typing import Any

from rolecall.runtime.stage import Annotator
from rolecall.tasks.classify_status import ClassifyStatus
from rolecall.tasks.describe_triggers import DescribeTriggers
from rolecall.tasks.resolve_dates import ResolveDates
from rolecall.tasks.resolve_participants import ResolveParticipants
from rolecall.tasks.resolve_places import ResolvePlaces

ANNOTATORS: list[type[Annotator[Any]]] = [
    ClassifyStatus,
    DescribeTriggers,
    ResolveParticipants,
    ResolveDates,
    ResolvePlaces,
]
