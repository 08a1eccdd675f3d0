"""Chooses among namesakes by population and by the document's other places."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from rolecall.incidents.places.gazetteer import Entry, NameType, Place, get_province
from rolecall.incidents.places.toponyms import MIN_EMBEDDED_POPULATION, Toponym
from rolecall.incidents.places.usages import Usage

ITERATION_COUNT = 3
# Scores are in units of log10(population).
NAME_TYPE_SCORES = {NameType.ALIAS: -1.0, NameType.USER: 6.0}
COUNTRY_SCORE = 2.0
PROVINCE_SCORE = 0.5
CAPITAL_SCORE = 1.0
EXPECTED_PRECISION_SCORE = 2.5
CONTAINER_SCORE = 8.0
SAME_COUNTRY_SCORE = 2.0
SAME_PROVINCE_SCORE = 3.0
NEARBY_SCORE = 2.0
TOTAL_EVIDENCE_FACTOR = 0.2
MIN_POPULATION = 300
# A country supports its towns if it has this share of the evidence for the most supported country.
MIN_RELATIVE_SUPPORT = 0.3
# A place without support needs `MIN_UNSUPPORTED_SCORE`, and a margin over its namesakes
# unless it has `WELL_KNOWN_SCORE`.
MIN_UNSUPPORTED_SCORE = 5.0
MIN_UNSUPPORTED_MARGIN = 0.7
WELL_KNOWN_SCORE = 6.0
# It replaces `MIN_UNSUPPORTED_SCORE` if the document has no other names.
MIN_ISOLATED_SCORE = 4.0
GRID_CELL_DEGREES = 1
# The evidence of one mention. Evidence is an integer, so that removing it leaves no rounding error.
NAME_EVIDENCE = 100


@dataclass(eq=False)
class _Name:
    """The mentions of a name with one meaning."""

    mentions: list[Toponym] = field(default_factory=list)
    # Each candidate with the part of its score that does not depend on the other names.
    priors: dict[Place, float] = field(default_factory=dict)
    # What this name adds to the context, by `_list_regions`.
    evidence: Counter[Hashable] = field(default_factory=Counter)


def resolve_toponyms(toponyms: Sequence[Toponym]) -> None:
    """Set the `place` of each of a document's `toponyms`. It is None if no candidate is plausible."""
    names = _group_mentions(toponyms)
    context = Counter[Hashable]()
    country_codes = {place.country_code for name in names for place in name.priors}
    for name in names:
        # Initially, each name supports its most probable candidate, to the degree of its confidence.
        weights = {place: 10**prior for place, prior in name.priors.items()}
        if weights:
            place = max(weights, key=weights.__getitem__)
            _set_evidence(name, place, weights[place] / sum(weights.values()), context)
    for _ in range(ITERATION_COUNT):
        for name in names:
            _set_evidence(name, None, 0, context)
            max_country_evidence = max((context[code] for code in country_codes), default=0)
            chosen_place = _choose_place(name, context, max_country_evidence)
            _set_evidence(name, chosen_place, 1, context)
            for mention in name.mentions:
                mention.place = chosen_place
    _reject_site_names(toponyms)


def _reject_site_names(toponyms: Sequence[Toponym]) -> None:
    """Unset the `place` of a site's name, if it is a country or far from the document's other places."""
    places = [toponym.place for toponym in toponyms if toponym.place and not toponym.site_noun]
    country_codes = {place.country_code for place in places}
    provinces = {(place.country_code, place.admin1) for place in places}
    for toponym in toponyms:
        if not (toponym.site_noun and (place := toponym.place)):
            continue
        if toponym.site_noun == "district":
            # A district may be an administrative division anywhere in the country.
            is_supported = not places or place.country_code in country_codes
        else:
            is_supported = (place.country_code, place.admin1) in provinces or (
                place.population >= MIN_EMBEDDED_POPULATION and place.country_code in country_codes
            )
        is_user_place = Entry(place, NameType.USER) in toponym.entries
        if not is_user_place and (place.geo_precision == "country" or not is_supported):
            toponym.place = None


def _group_mentions(toponyms: Sequence[Toponym]) -> list[_Name]:
    """Return the names, least prominent first. "Aleppo province" and "Paris, Texas" are separate names."""
    groups: dict[tuple[str, bool], dict[str | None, _Name]] = defaultdict(lambda: defaultdict(_Name))
    for toponym in toponyms:
        container_key = (
            toponym.container.key if _get_container_places(toponym) and toponym.container else None
        )
        groups[toponym.key, toponym.expected_precision == "admin1"][container_key].mentions.append(toponym)
    names: list[_Name] = []
    for names_by_container in groups.values():
        # An unqualified mention has the meaning of the only qualified one.
        if len(names_by_container) == 2 and (unqualified := names_by_container.pop(None, None)):
            next(iter(names_by_container.values())).mentions += unqualified.mentions
        names += names_by_container.values()
    for name in names:
        name.priors = _compute_priors(name.mentions)
    return sorted(names, key=lambda name: max(name.priors.values(), default=0))


def _get_container_places(toponym: Toponym) -> list[Place]:
    entries = toponym.container.entries if toponym.container else ()
    return [entry.place for entry in entries if entry.place.geo_precision != "town"]


def _compute_priors(mentions: Sequence[Toponym]) -> dict[Place, float]:
    entries = list(dict.fromkeys(entry for mention in mentions for entry in mention.entries))
    expected_precisions = {mention.expected_precision for mention in mentions}
    if "admin1" in expected_precisions:
        # A province is often called by the name of its capital.
        entries += [
            Entry(province, NameType.ALIAS)
            for place, _ in entries
            if place.geo_precision == "town"
            and place.population >= 50_000
            and (province := get_province(place))
        ]
    containers = _get_container_places(mentions[0])
    large_towns = [
        place for place, _ in entries if place.geo_precision == "town" and place.population >= 20_000
    ]
    priors: dict[Place, float] = {}
    for place, name_type in entries:
        score = math.log10(max(place.population, MIN_POPULATION)) + NAME_TYPE_SCORES.get(name_type, 0)
        score += COUNTRY_SCORE * (place.geo_precision == "country") + CAPITAL_SCORE * place.is_capital
        score += EXPECTED_PRECISION_SCORE * (place.geo_precision in expected_precisions - {"town"})
        if place.geo_precision == "admin1" and "admin1" not in expected_precisions:
            # Without "province", the name of a province's town or of its country's capital means that town.
            is_town_meant = "town" in expected_precisions or any(
                place.contains(town) or (town.is_capital and town.country_code == place.country_code)
                for town in large_towns
            )
            score += -EXPECTED_PRECISION_SCORE if is_town_meant else PROVINCE_SCORE
        score += CONTAINER_SCORE * any(container.contains(place) for container in containers)
        priors[place] = max(score, priors.get(place, score))
    is_outside_container = containers and not any(
        container.country_code == place.country_code for container in containers for place in priors
    )
    # "Paris, Nigeria" is an unknown village, but "Paris, Nigeria and Peru" may be a list.
    if is_outside_container and all(
        place.geo_precision == "town" and not place.is_capital for place in priors
    ):
        return {}
    return priors


def _list_regions(place: Place) -> Iterator[Hashable]:
    yield "any"
    yield place.country_code
    if place.admin1:
        yield place.country_code, place.admin1
    if place.geo_precision == "town":
        yield _get_grid_cell(place)


def _get_grid_cell(place: Place) -> tuple[int, int]:
    return int(place.latitude // GRID_CELL_DEGREES), int(place.longitude // GRID_CELL_DEGREES)


def _set_evidence(name: _Name, place: Place | None, confidence: float, context: Counter[Hashable]) -> None:
    """Replace the contribution of `name` to `context`."""
    context.subtract(name.evidence)
    name.evidence = Counter()
    if place:
        is_demonym = name.mentions[0].usage == Usage.DEMONYM
        weight = confidence * (0.5 if is_demonym else 1) * (1 + math.log(len(name.mentions)) / 2)
        regions = list(_list_regions(place))
        # Any country but the main one needs an anchor, so that false matches don't confirm each other.
        if _is_unmistakable(place, name.priors, is_isolated=False):
            regions.append(("anchor", place.country_code))
        name.evidence.update(dict.fromkeys(regions, round(NAME_EVIDENCE * weight)))
    context.update(name.evidence)


def _choose_place(name: _Name, context: Counter[Hashable], max_country_evidence: int) -> Place | None:
    scores = {}
    for place, prior in name.priors.items():
        row, column = _get_grid_cell(place)
        nearby_evidence = sum(context[row + dy, column + dx] for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        province_evidence = context[place.country_code, place.admin1]
        has_anchor = context["anchor", place.country_code] > 0
        if context[place.country_code] > MIN_RELATIVE_SUPPORT * max_country_evidence:
            is_supported = has_anchor or context[place.country_code] == max_country_evidence
        else:
            is_supported = has_anchor and (
                prior >= MIN_ISOLATED_SCORE or nearby_evidence + province_evidence > 0
            )
        if is_supported or _is_unmistakable(place, name.priors, is_isolated=not context["any"]):
            scores[place] = (
                prior
                + SAME_COUNTRY_SCORE * _compute_support(context[place.country_code], context["any"])
                + SAME_PROVINCE_SCORE * _compute_support(province_evidence, context["any"])
                + NEARBY_SCORE * _compute_support(nearby_evidence, context["any"])
            )
    return max(scores, key=scores.__getitem__, default=None)


def _compute_support(evidence: int, total_evidence: int) -> float:
    """Return a value from 0 to 1. One name among many gives less support than one of few."""
    return evidence / (evidence + NAME_EVIDENCE / 2 + TOTAL_EVIDENCE_FACTOR * total_evidence)


def _is_unmistakable(place: Place, priors: dict[Place, float], *, is_isolated: bool) -> bool:
    """Return whether a name denotes `place` although no other name of the document is in its country."""
    if priors[place] >= WELL_KNOWN_SCORE or place.geo_precision == "country":
        return True
    # A name that many towns share, such as "Springfield", may also be an unknown village.
    rival_priors = (
        prior
        for other, prior in priors.items()
        if other.country_code != place.country_code or (other.admin1 != place.admin1 and not is_isolated)
    )
    min_score = MIN_ISOLATED_SCORE if is_isolated else MIN_UNSUPPORTED_SCORE
    return priors[place] >= max(min_score, max(rival_priors, default=0) + MIN_UNSUPPORTED_MARGIN)
