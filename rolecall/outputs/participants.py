"""How every view names the arguments of an event: by `name`, else `phrase`, else `text`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rolecall.utils.rows import Row

# The columns of `arguments` that `Participant` presents.
PARTICIPANT_COLUMNS = ("phrase", "name", "count")
_NUMBER = re.compile(
    r"\d|\b(both|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|dozen|hundred|thousand|million|billion)\b",
    re.IGNORECASE,
)

# On their own, these words identify no participant.
_FUNCTION_WORDS = frozenset(("a", "an", "the", "that", "where", "which", "who", "whom", "whose"))


@dataclass(frozen=True)
class Participant:
    """A distinct filler of a role. `argument` is its row in the table `arguments`."""

    label: str
    count: int | None
    argument: Row

    @property
    def label_with_count(self) -> str:
        """`label` on one line, followed by `count` if that is not 1 and `label` contains no number."""
        label = re.sub(r"\s+", " ", self.label)
        return label if self.count in (None, 1) or _NUMBER.search(label) else f"{label} ({self.count:,})"


type ParticipantsByRole = Mapping[str, Sequence[Participant]]


def get_argument_label(argument: Row) -> str:
    """Return the name, phrase or text of `argument`. For a box, return its detector class, `label`."""
    return str(argument["name"] or argument["phrase"] or argument["text"] or argument.get("label") or "box")


def format_box(argument: Row) -> str:
    return f"{get_argument_label(argument)} {list(map(round, argument['box']))}"


def group_participants(arguments: Sequence[Row]) -> ParticipantsByRole:
    """Return the participants of one event by role. Arguments with equal role and label are merged.

    A label that is only a function word is omitted.

    The label of a box ends with its 1-based index in `arguments`, which the report draws on the photo.
    """
    participants: dict[str, dict[str, Participant]] = {}
    for number, argument in enumerate(arguments, 1):
        label = get_argument_label(argument) + ("" if argument.get("box") is None else f" {number}")
        if not argument["name"] and label.lower() in _FUNCTION_WORDS:
            continue
        participants_by_label = participants.setdefault(argument["role"], {})
        duplicate = participants_by_label.get(label)
        if not duplicate or (argument["count"] or 0) > (duplicate.count or 0):
            participants_by_label[label] = Participant(label, argument["count"], argument)
    return {role: list(by_label.values()) for role, by_label in participants.items()}


def sum_counts(participants: Sequence[Participant]) -> int | None:
    """Return the sum of the known counts of `participants`, or None if none is known."""
    counts = [participant.count for participant in participants if participant.count is not None]
    return sum(counts) if counts else None
