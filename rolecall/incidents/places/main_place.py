"""Finds the place that a document is about, which is the default for its events."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rolecall.incidents.places.gazetteer import Place, get_country
from rolecall.incidents.places.mentions import PlaceReference
from rolecall.incidents.places.toponyms import Toponym
from rolecall.incidents.places.usages import Usage

USAGE_WEIGHTS = {Usage.LOCATION: 1.0, Usage.MODIFIER: 0.4, Usage.ACTOR: 0.2, Usage.DEMONYM: 0.25}
DEFAULT_USAGE_WEIGHT = 0.5
DATELINE_WEIGHT = 1.0
# The factor for mentions in the first `LEAD_SENTENCE_COUNT` sentences.
LEAD_WEIGHT = 2.0
LEAD_SENTENCE_COUNT = 2
# The share of all weight that the main country needs.
MIN_COUNTRY_SHARE = 0.5
# The share of the weight of locative mentions inside the main country that the main town or province needs.
MIN_SUBREGION_SHARE = 0.6


class MainPlace(NamedTuple):
    reference: PlaceReference | None = None
    # The province or country of `reference`.
    region: Place | None = None


class _Vote(NamedTuple):
    place: Place
    text: str
    weight: float
    usage: Usage
    # False if the name may denote only a participant, as in "Moscow said" and "Russian jets".
    implies_setting: bool


def find_main_place(
    sentence_toponyms: Sequence[Sequence[Toponym]],
    caption_toponyms: Sequence[Sequence[Toponym]],
    dateline: PlaceReference | None,
) -> MainPlace:
    votes = [
        *_list_votes(sentence_toponyms[:LEAD_SENTENCE_COUNT], LEAD_WEIGHT),
        *_list_votes([*sentence_toponyms[LEAD_SENTENCE_COUNT:], *caption_toponyms], 1),
    ]
    if dateline and dateline.place:
        votes.append(_Vote(dateline.place, dateline.text, DATELINE_WEIGHT, Usage.LOCATION, True))
    country_weights: dict[str, float] = defaultdict(float)
    for vote in votes:
        country_weights[vote.place.country_code] += vote.weight
    country_codes = [vote.place.country_code for vote in votes if vote.implies_setting]
    country_code = max(country_codes, key=country_weights.__getitem__, default=None)
    if not country_code or country_weights[country_code] < MIN_COUNTRY_SHARE * sum(country_weights.values()):
        return MainPlace()
    votes = [vote for vote in votes if vote.place.country_code == country_code]
    country = get_country(country_code)
    country_text = min(votes, key=lambda vote: (vote.place != country, vote.usage == Usage.DEMONYM)).text
    local_votes = [vote for vote in votes if vote.usage == Usage.LOCATION and vote.place != country]
    province, town = (_find_dominant_place(local_votes, precision) for precision in ("admin1", "town"))
    # The dateline alone does not locate the events of a document that names another town.
    if town and town == dateline and _has_other_town(sentence_toponyms, town.place):
        town = None
    # Nor does a town that the lead omits: the document may list unrelated events.
    elif town and _has_other_town(sentence_toponyms, town.place):
        lead_toponyms = chain.from_iterable(sentence_toponyms[:LEAD_SENTENCE_COUNT])
        if all(toponym.place != town.place for toponym in lead_toponyms):
            town = province = None
    return MainPlace(
        town or province or PlaceReference(country, country_text), province.place if province else country
    )


def _has_other_town(toponyms_by_sentence: Sequence[Sequence[Toponym]], town: Place | None) -> bool:
    """Return whether a name denotes an unknown location, or a town other than `town` in its country."""
    return town is not None and any(
        place != town and place.geo_precision == "town" and place.country_code == town.country_code
        if (place := toponym.place)
        else toponym.usage == Usage.LOCATION and not toponym.is_supranational
        for toponyms in toponyms_by_sentence
        for toponym in toponyms
    )


def _list_votes(toponyms_by_sentence: Sequence[Sequence[Toponym]], factor: float) -> Iterator[_Vote]:
    for toponyms in toponyms_by_sentence:
        for toponym in toponyms:
            if place := toponym.place:
                can_be_government = place.is_capital or place.geo_precision == "country"
                # In "U.S. citizens", the country is a nationality.
                is_nationality = place.geo_precision == "country" and toponym.usage == Usage.MODIFIER
                usage = Usage.DEMONYM if is_nationality else toponym.usage
                yield _Vote(
                    place,
                    toponym.text,
                    factor * USAGE_WEIGHTS.get(usage, DEFAULT_USAGE_WEIGHT),
                    toponym.usage,
                    toponym.usage == Usage.LOCATION or toponym.has_domestic_noun or not can_be_government,
                )


def _find_dominant_place(votes: Sequence[_Vote], precision: str) -> PlaceReference | None:
    """Return the place of `precision` with the most weight, if enough of `votes` are consistent with it."""
    weights: dict[Place, float] = defaultdict(float)
    for vote in votes:
        if vote.place.geo_precision == precision:
            weights[vote.place] += vote.weight
    if not (place := max(weights, key=weights.__getitem__, default=None)):
        return None
    consistent_weight = sum(
        vote.weight
        for vote in votes
        if vote.place == place or place.contains(vote.place) or vote.place.contains(place)
    )
    if consistent_weight < MIN_SUBREGION_SHARE * sum(vote.weight for vote in votes):
        return None
    return PlaceReference(place, next(vote.text for vote in votes if vote.place == place))
