"""The result of resolving a document's words for places."""

from typing import NamedTuple

from rolecall.incidents.places.gazetteer import Place
from rolecall.incidents.places.usages import Usage


class PlaceReference(NamedTuple):
    """A place with the document's words for it. `place` is None if its country is unknown."""

    place: Place | None
    text: str


class PlaceMention(NamedTuple):
    """The words from `start` to `end`, exclusive, of a sentence."""

    start: int
    end: int
    usage: Usage
    reference: PlaceReference
    # True for a description, and for an unknown name, whose `reference` has the region around it.
    is_approximate: bool = False
