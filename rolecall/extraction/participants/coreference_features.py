"""The coreference head's inputs: candidate antecedents, and categorical features of mentions and pairs."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from rolecall.core.syntax_labels import ENTITY_TYPES, RELATIONS, TAGS
from rolecall.extraction.participants.entity_mentions import DETERMINER_CLASSES, EntityMention
from rolecall.extraction.participants.proper_names import Name
from rolecall.models.coreference_head import CandidatePairs

RECENT_CANDIDATE_COUNT = 32
SALIENT_NAMES_PER_TYPE = 2
MAX_CANDIDATE_COUNT = RECENT_CANDIDATE_COUNT + SALIENT_NAMES_PER_TYPE * len(ENTITY_TYPES) + 1
DISTANCE_BINS = np.array([0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 33])
FREQUENCY_BINS = np.array([1, 2, 3, 5, 9])


class CoreferenceFeatures:
    """For one document. `names` has the full name that each of `mentions` is or is equated with, or None."""

    def __init__(self, mentions: Sequence[EntityMention], names: Sequence[Name | None]) -> None:
        self.name_ids = _assign_ids(names)
        self.word_ids = _assign_ids(mention.word for mention in mentions)
        self.modifier_ids = _assign_ids(mention.modifiers or None for mention in mentions)
        self.sentence_indices = np.array([mention.sentence_index for mention in mentions])
        self.type_ids = np.array([ENTITY_TYPES.index(mention.entity_type) for mention in mentions])
        self.genders = np.array([mention.gender for mention in mentions])
        self.is_plural = np.array([mention.is_plural for mention in mentions])

        frequencies = Counter(name for mention, name in zip(mentions, names, strict=True) if mention.name)
        first_indices: dict[Name | None, int] = {}
        # For each noun, the first mention of each name that it describes: "minister" in "Minister Ann Roe".
        descriptions: dict[str, dict[Name | None, int]] = defaultdict(dict)
        for index, (mention, name) in enumerate(zip(mentions, names, strict=True)):
            if mention.name:
                first_indices.setdefault(name, index)
            if name and not mention.is_pronoun and not (mention.name and name.is_person):
                noun = name.text.rpartition(" ")[2].lower() if mention.name else mention.word
                descriptions[noun].setdefault(name, index)
        ranks: dict[Name | None, int] = {}
        ranked_counts: Counter[str] = Counter()
        for name, _ in frequencies.most_common():
            entity_type = mentions[first_indices[name]].entity_type
            ranks[name] = min(ranked_counts[entity_type], SALIENT_NAMES_PER_TYPE)
            ranked_counts[entity_type] += 1
        self.salient_indices = np.array(
            [first_indices[name] for name, rank in ranks.items() if rank < SALIENT_NAMES_PER_TYPE], np.int64
        )
        unique_descriptions = {
            noun: next(iter(indices.values())) for noun, indices in descriptions.items() if len(indices) == 1
        }
        self.described_indices = np.array(
            [-1 if mention.name else unique_descriptions.get(mention.word, -1) for mention in mentions]
        )
        self.mention_features = torch.tensor(
            [
                (
                    TAGS.index(mention.tag),
                    RELATIONS.index(mention.relation),
                    ENTITY_TYPES.index(mention.entity_type),
                    DETERMINER_CLASSES.index(mention.determiner) + 4 * bool(mention.modifiers),
                    mention.is_quoted + 2 * (mention.word in ("i", "me", "my")),
                    (name is not None) + (mention.name is not None) + (first_indices.get(name) == index),
                    ranks.get(name, SALIENT_NAMES_PER_TYPE + 1),
                    frequency_bin,
                )
                for index, (mention, name, frequency_bin) in enumerate(
                    zip(
                        mentions,
                        names,
                        np.digitize([frequencies[name] for name in names], FREQUENCY_BINS).tolist(),
                        strict=True,
                    )
                )
            ]
        )

    def build_pairs(self, anaphor_indices: Sequence[int]) -> CandidatePairs:
        """Pair each anaphor with preceding mentions, frequent names and the name that it describes."""
        anaphors = np.array(anaphor_indices)[:, None]
        recent_indices = anaphors - np.arange(1, RECENT_CANDIDATE_COUNT + 1)
        described_indices = self.described_indices[anaphors]
        distant_indices = np.hstack([np.tile(self.salient_indices, (len(anaphors), 1)), described_indices])
        is_duplicate = (distant_indices <= anaphors) & (distant_indices >= recent_indices[:, -1:])
        candidates = np.hstack([recent_indices, np.where(is_duplicate, -1, distant_indices)]).clip(-1)

        def compare_ids(ids: NDArray[np.int64], indices: NDArray[np.int64] = anaphors) -> NDArray[np.int64]:
            """Return 0 where either id is missing, 1 where they differ and 2 where they are equal."""
            are_present = (ids[indices] >= 0) & (ids[candidates] >= 0) & (indices >= 0)
            return np.where(are_present, 1 + (ids[indices] == ids[candidates]), 0)

        features = [
            np.digitize(anaphors - candidates, DISTANCE_BINS),
            np.digitize(self.sentence_indices[anaphors] - self.sentence_indices[candidates], DISTANCE_BINS),
            compare_ids(self.word_ids),
            compare_ids(self.name_ids),
            compare_ids(self.name_ids, described_indices),
            compare_ids(self.modifier_ids) + 3 * compare_ids(self.word_ids),
            compare_ids(self.type_ids),
            self.genders[anaphors] * self.genders[candidates] + 1,
            2 * self.is_plural[anaphors] + self.is_plural[candidates],
        ]
        return CandidatePairs(*map(torch.from_numpy, (anaphors[:, 0], candidates, np.stack(features, -1))))


def _assign_ids(values: Iterable[Hashable]) -> NDArray[np.int64]:
    """Return an id for each of `values`: equal for equal values, and -1 for None."""
    ids: dict[Hashable, int] = {None: -1}
    return np.array([ids.setdefault(value, len(ids)) for value in values], np.int64)
