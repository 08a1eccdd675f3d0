"""Rules that exclude a name for a mention, whatever the coreference head predicts."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from rolecall.extraction.participants.entity_mentions import EntityMention
from rolecall.extraction.participants.lexicon import TITLES
from rolecall.extraction.participants.proper_names import Name

# The magnitude of the gender logit from which a conflicting title or pronoun excludes a name.
MIN_GENDER_LOGIT = 1.5
FORMER_MODIFIERS = frozenset(("former", "ex", "late", "ousted"))


class NameConstraints:
    """For one document. `names` and `gender_logits` have one item for each of `mentions`."""

    def __init__(
        self, mentions: Sequence[EntityMention], names: Sequence[Name | None], gender_logits: Sequence[float]
    ) -> None:
        logits: dict[Name, list[float]] = defaultdict(list)
        self.full_names = {
            mention.name: name for mention, name in zip(mentions, names, strict=True) if mention.name
        }
        # The first mention with which each noun describes each person.
        self.descriptions: dict[str, dict[Name, EntityMention]] = defaultdict(dict)
        for mention, name, logit in zip(mentions, names, gender_logits, strict=True):
            if name and name.is_person:
                if mention.name == name:
                    logits[name].append(mention.gender * 2 * MIN_GENDER_LOGIT or logit)
                elif mention.name is None:
                    self.descriptions[mention.word].setdefault(name, mention)
        self.speakers = {name for mention, name in zip(mentions, names, strict=True) if mention.is_speaker}
        self.gender_logits = {name: fmean(values) for name, values in logits.items()}

    def has_gender_conflict(self, mention: EntityMention, name: Name) -> bool:
        return mention.gender * self.gender_logits.get(name, 0) <= -MIN_GENDER_LOGIT

    def allows_name(self, mention: EntityMention, name: Name) -> bool:
        """Return whether the pronoun or common noun `mention` can denote `name`."""
        return not (
            mention.is_plural
            # In "Ann Roe said that he murdered her", the victim is someone else.
            or (mention.is_dead and name in self.speakers)
            or name.is_person != (mention.entity_type == "person")
            or self.has_gender_conflict(mention, name)
            or (mention.denied_name and self.full_names.get(mention.denied_name, mention.denied_name) == name)
            or (name.is_person and self._has_description_conflict(mention, name))
        )

    def _has_description_conflict(self, mention: EntityMention, name: Name) -> bool:
        described_names = self.descriptions.get(mention.word, {})
        if (description := described_names.get(name)) is None:
            # The document gives this title to someone else.
            return bool(described_names) and mention.word in TITLES
        # "The president" is not "former President Roe", nor "the foreign minister" "Defense Minister Roe".
        is_former = bool(description.modifiers & FORMER_MODIFIERS)
        return (is_former and not mention.modifiers & FORMER_MODIFIERS and len(described_names) > 1) or not (
            mention.classifiers <= description.modifiers or description.classifiers <= mention.modifiers
        )
