"""Assigns one of a document's places to each of its events. It needs no gazetteer."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rolecall.core.words import WordRange, stem_word
from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.places import lexicon
from rolecall.incidents.places.mentions import PlaceMention, PlaceReference
from rolecall.incidents.places.usages import Usage

# Costs are in units of dependency arcs between the trigger and the mention.
MAX_COST = 10.0
PLACE_ROLE_COST = -3.0
DESTINATION_COST = -5.0
MODIFIER_COST = 6.0
SPEECH_COST = 3.0
APPROXIMATE_COST = 0.5
# A more exact place replaces the best one if it costs at most this much more.
MAX_REFINEMENT_COST = 5.0
COST_PER_WORD = 0.05
# The words between a name and the place that qualifies it.
MAX_QUALIFIER_DISTANCE = 4
# A sentence that starts with one of these continues the previous one, even in another country.
_ANAPHORS = ("he", "she", "they", "it", "his", "her", "their", "the", "this", "that")
_PLACE_ROLE = re.compile(r"place|location|venue|site|where", re.IGNORECASE)
_DESTINATION_ROLE = re.compile(r"destination|goal", re.IGNORECASE)
_ORIGIN_ROLE = re.compile(r"origin|source", re.IGNORECASE)


class EventContext(NamedTuple):
    sentence_index: int
    sentence: ParsedSentence
    trigger: WordRange
    # Pairs of a role and its words in `sentence`.
    arguments: Sequence[tuple[str, WordRange]]
    mentions: Sequence[PlaceMention]

    @property
    def trigger_stem(self) -> str:
        return stem_word(self.sentence.words[self.trigger[1] - 1])


def assign_places(
    events: Sequence[EventContext],
    mentions_by_sentence: Sequence[Sequence[PlaceMention]],
    main_reference: PlaceReference | None,
) -> list[PlaceReference | None]:
    """Return the place of each of a document's `events`, which are in text order."""
    references = [find_sentence_place(event) for event in events]
    # By trigger stem, the place of the last event that states one, or of the first before any does.
    references_by_stem = {
        event.trigger_stem: reference
        for event, reference in reversed(list(zip(events, references, strict=True)))
        if reference
    }
    results: list[PlaceReference | None] = []
    for event, reference in zip(events, references, strict=True):
        if reference:
            references_by_stem[event.trigger_stem] = reference
            results.append(reference)
            continue
        if _is_anaphoric(event):
            reference = references_by_stem.get(event.trigger_stem)
        reference = reference or _infer_place(event, mentions_by_sentence, main_reference)
        results.append(None if reference and _is_contradicted(event, reference) else reference)
    return results


def find_sentence_place(event: EventContext) -> PlaceReference | None:
    """Return the place that the sentence of `event` states for it."""
    costs = {
        mention: cost for mention in event.mentions if (cost := _compute_cost(event, mention)) is not None
    }
    best_mention = min(costs, key=costs.__getitem__, default=None)
    if best_mention is None or costs[best_mention] > MAX_COST:
        return None
    candidates = [
        mention
        for mention, cost in costs.items()
        if abs(mention.start - best_mention.start) <= MAX_QUALIFIER_DISTANCE
        or (mention.usage == Usage.LOCATION and cost <= costs[best_mention] + MAX_REFINEMENT_COST)
    ]
    return _refine_place(best_mention, candidates)


def find_caption_place(mentions: Sequence[PlaceMention]) -> PlaceReference | None:
    """Return the last place that a caption introduces with a preposition: captions end with the setting."""
    locations = [mention for mention in mentions if mention.usage == Usage.LOCATION]
    towns = [mention for mention in mentions if _is_town(mention) and mention.usage == Usage.MODIFIER]
    return _refine_place(locations[-1], locations) if locations else towns[0].reference if towns else None


def _is_town(mention: PlaceMention) -> bool:
    place = mention.reference.place
    return place is not None and place.geo_precision == "town" and not place.is_capital


def _refine_place(mention: PlaceMention, candidates: Sequence[PlaceMention]) -> PlaceReference:
    """Return the most exact of `candidates` inside `mention`: "Kilis" for "Turkey" in "Kilis, Turkey"."""
    reference = mention.reference
    for candidate in sorted(candidates, key=lambda candidate: abs(candidate.start - mention.start)):
        place = candidate.reference.place
        is_adjacent = abs(candidate.start - mention.start) <= MAX_QUALIFIER_DISTANCE
        if place and (reference.place.contains(place) if reference.place else is_adjacent):
            reference = candidate.reference
    return reference


def _compute_cost(event: EventContext, mention: PlaceMention) -> float | None:
    """Return how weakly `mention` is bound to the trigger, or None if it does not locate `event`."""
    sentence, usage = event.sentence, mention.usage
    head, trigger = sentence.find_head(mention.start, mention.end), sentence.find_head(*event.trigger)
    ancestors = _list_ancestors(sentence, head)
    roles = [role for role, (start, end) in event.arguments if start < mention.end and mention.start < end]
    is_destination = any(map(_DESTINATION_ROLE.search, roles))
    has_place_role = is_destination or any(map(_PLACE_ROLE.search, roles))
    governors = {sentence.words[index] for index in ancestors[1:3]}
    is_town = _is_town(mention)
    if usage in (Usage.DEMONYM, Usage.ORIGIN) or (
        any(map(_ORIGIN_ROLE.search, roles)) and not has_place_role
    ):
        return None
    cost = APPROXIMATE_COST * mention.is_approximate + COST_PER_WORD * abs(head - trigger)
    if usage == Usage.GOAL:
        if not (is_destination or (trigger in ancestors[1:4] and governors & lexicon.MOTION_WORDS)):
            return None
        cost += DESTINATION_COST
    elif usage == Usage.OBJECT:
        if not (has_place_role or is_town or governors & lexicon.LOCATIVE_VERBS):
            return None
    elif usage == Usage.ACTOR:
        if not (is_town and sentence.get_word(mention.end) != "-"):
            return None
        cost += MODIFIER_COST
    elif usage == Usage.MODIFIER:
        place = mention.reference.place
        is_subnational = place is not None and place.geo_precision != "country"
        modifies_trigger = ancestors[1:2] == [trigger] and sentence.get_word(mention.end) != "'s"
        if not (has_place_role or (place and is_subnational and (modifies_trigger or not place.is_capital))):
            return None
        cost += 0 if modifies_trigger else MODIFIER_COST
    cost += PLACE_ROLE_COST * has_place_role
    if trigger not in ancestors and ancestors[1:] and sentence.words[ancestors[1]] in lexicon.SPEECH_WORDS:
        cost += SPEECH_COST
    return cost + _compute_tree_distance(ancestors, _list_ancestors(sentence, trigger))


def _list_ancestors(sentence: ParsedSentence, index: int) -> list[int]:
    """Return `index` and its ancestors, nearest first. The parse may contain cycles."""
    ancestors: dict[int, None] = {}
    while index not in ancestors:
        ancestors[index] = None
        index = sentence.parents[index]
    return list(ancestors)


def _compute_tree_distance(first_path: Sequence[int], second_path: Sequence[int]) -> int:
    depths = {index: depth for depth, index in enumerate(second_path)}
    distances = (depth + depths[index] for depth, index in enumerate(first_path) if index in depths)
    return min(distances, default=len(first_path) + len(second_path))


def _is_anaphoric(event: EventContext) -> bool:
    """Return whether the trigger refers to a known event: "the raid", unlike "a raid" or "raided"."""
    # The parser may attach a determiner to a verb in the past tense.
    if event.sentence.words[event.trigger[1] - 1].endswith("ed"):
        return False
    return event.sentence.has_child(
        event.trigger[1] - 1, ("the", "this", "that", "these", "those", "'s")
    ) or bool(event.sentence.get_children(event.trigger[1] - 1, "nmod:poss"))


def _infer_place(
    event: EventContext,
    mentions_by_sentence: Sequence[Sequence[PlaceMention]],
    main_reference: PlaceReference | None,
) -> PlaceReference | None:
    """Return the setting of the previous sentence, or else the document's main place."""
    reference, main_place = main_reference, main_reference.place if main_reference else None
    previous_mentions = mentions_by_sentence[event.sentence_index - 1] if event.sentence_index else ()
    locations = [mention for mention in previous_mentions if mention.usage == Usage.LOCATION]
    demonyms = [mention for mention in event.mentions if mention.usage == Usage.DEMONYM]
    country_codes = _get_country_codes(locations)
    # Without a main place, a sentence with only other nationalities may be about another country.
    if main_place is None and demonyms and country_codes.isdisjoint(_get_country_codes(demonyms)):
        return reference
    if len(country_codes) == 1:
        previous_reference = _refine_place(locations[0], locations)
        if (place := previous_reference.place) and (
            main_place is None
            or (place.country_code == main_place.country_code and not place.contains(main_place))
            or (place.country_code != main_place.country_code and event.sentence.words[0] in _ANAPHORS)
        ):
            reference = previous_reference
    return reference


def _is_contradicted(event: EventContext, reference: PlaceReference) -> bool:
    """Return whether the sentence of `event` names countries, but not that of the inferred `reference`."""
    country_codes = _get_country_codes(
        [mention for mention in event.mentions if mention.usage != Usage.DEMONYM]
    )
    return bool(reference.place and country_codes and reference.place.country_code not in country_codes)


def _get_country_codes(mentions: Sequence[PlaceMention]) -> set[str]:
    return {place.country_code for mention in mentions if (place := mention.reference.place)}
