"""The one-sentence summary of an event, which the report, `inspect` and the spreadsheets show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rolecall.outputs.participants import Participant, ParticipantsByRole
from rolecall.outputs.status_counts import UNCOUNTED_STATUS_LABELS, is_counted
from rolecall.outputs.template_pruning import Slot, prune_template
from rolecall.utils.rows import Row

_SUBJECT_PRONOUNS = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they"}
_OBJECT_PRONOUNS = {subject.lower(): pronoun for pronoun, subject in _SUBJECT_PRONOUNS.items()}
_PLURAL_NOUN = re.compile(r"(?:\b(?:people|police|children|personnel|staff|we|they|them|us)|men|[^isu]s)$")
_SINGULAR_VERB = re.compile(r"^ (was|is|has)\b")
_PLURAL_VERBS = {"was": "were", "is": "are", "has": "have"}
# The first word of a phrase that is capitalized only because the phrase began a sentence.
_SENTENCE_CASE_WORD = re.compile(
    r"(?:An?|The) [a-z\d]|(?:At least|About|More than|Some|Several|Many|His|Her|Their|Its|Dozens|Hundreds"
    r"|Thousands|One|Two|Three|Four|Five|Six|Seven|Eight|Nine|Ten|Police|People)(?: |$)"
)


class FilledSlot(NamedTuple):
    text: str
    role: str


class EventSummary(NamedTuple):
    """Literals and filled slots. If `is_role_list`, they are a list of roles instead of a sentence."""

    parts: list[str | FilledSlot]
    is_role_list: bool

    def __str__(self) -> str:
        return "".join(
            part if isinstance(part, str) else f"{part.role}: " * self.is_role_list + part.text
            for part in self.parts
        )


def summarize_event(event: Row, participants: ParticipantsByRole, template: str) -> EventSummary:
    """Return `template`, filled with `participants`.

    A template asserts that its event happened. So an event with another status gets a list of roles, as does
    one whose template does not form a sentence.
    """
    if is_counted(event["status"]) and (parts := prune_template(template, frozenset(participants))):
        return EventSummary(_fill_slots(parts, participants), is_role_list=False)
    heading = event["event_type"].rpartition(":")[2]
    if not is_counted(event["status"]):
        heading = f"{UNCOUNTED_STATUS_LABELS[event['status']]}: {heading}"
    list_parts: list[str | FilledSlot] = [heading]
    for index, (role, role_participants) in enumerate(participants.items()):
        labels = [participant.label_with_count for participant in role_participants]
        list_parts += ["; " if index else " (", FilledSlot(_join_labels(labels), role)]
    return EventSummary([*list_parts, ")." if participants else "."], is_role_list=True)


def _fill_slots(parts: Sequence[str | Slot], participants: ParticipantsByRole) -> list[str | FilledSlot]:
    filled_parts: list[str | FilledSlot] = []
    has_plural_subject = False
    for part in filter(None, parts):
        if isinstance(part, Slot):
            labels = [_inflect_label(participant, part) for participant in participants[part.role]]
            if not filled_parts and not participants[part.role][0].argument["name"]:
                labels[0] = _capitalize(labels[0])
            filled_parts.append(FilledSlot(_join_labels(labels), part.role))
            has_plural_subject = part.is_subject and _is_plural(participants[part.role])
        elif has_plural_subject:
            filled_parts.append(_SINGULAR_VERB.sub(lambda verb: f" {_PLURAL_VERBS[verb[1]]}", part))
        else:
            filled_parts.append(part if filled_parts else _capitalize(part))
    return filled_parts


def _inflect_label(participant: Participant, slot: Slot) -> str:
    """Return the label of `participant`, with the pronoun case and the letter case that `slot` requires."""
    label = participant.label_with_count
    if participant.argument["name"] or label.isupper():
        return label
    if (word := label.lower()) in _SUBJECT_PRONOUNS or word in _OBJECT_PRONOUNS:
        return (_SUBJECT_PRONOUNS if slot.is_subject else _OBJECT_PRONOUNS).get(word, word)
    return label[0].lower() + label[1:] if _SENTENCE_CASE_WORD.match(label) else label


def _is_plural(participants: Sequence[Participant]) -> bool:
    first, *others = participants
    if others or first.count is not None:
        return bool(others) or first.count != 1
    return not first.argument["name"] and bool(_PLURAL_NOUN.search((first.argument["text"] or "").lower()))


def _capitalize(text: str) -> str:
    return text[0].upper() + text[1:]


def _join_labels(labels: Sequence[str]) -> str:
    return f"{', '.join(labels[:-1])} and {labels[-1]}" if len(labels) > 1 else labels[0]
