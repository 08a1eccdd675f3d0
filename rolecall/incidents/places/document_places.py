"""Resolves all references to places in a document: names, "here", "the camp" and captions."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from rolecall.core.words import Passage
from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.places import lexicon
from rolecall.incidents.places.disambiguation import resolve_toponyms
from rolecall.incidents.places.gazetteer import Gazetteer, Place, get_country, get_province
from rolecall.incidents.places.main_place import find_main_place
from rolecall.incidents.places.mentions import PlaceMention, PlaceReference
from rolecall.incidents.places.toponyms import Toponym, ToponymFinder
from rolecall.incidents.places.usages import Usage, classify_phrase

_DESCRIPTION_NOUNS = (
    lexicon.FACILITY_NOUNS | lexicon.TOWN_NOUNS | lexicon.PROVINCE_NOUNS | {"area", "scene", "site", "island"}
)


class DocumentPlaces:
    """`sentences` are from `text`. `dateline` is the text of the dateline's place, or empty."""

    def __init__(
        self,
        gazetteer: Gazetteer,
        text: str,
        sentences: Sequence[ParsedSentence],
        dateline: str = "",
        captions: Sequence[str] = (),
    ) -> None:
        person_words = {
            word
            for sentence in sentences
            for word, entity_type, tag in zip(
                sentence.words, sentence.entity_types, sentence.tags, strict=True
            )
            if entity_type == "person" and tag == "NNP"
        }
        self.toponyms = [
            ToponymFinder(gazetteer, text, sentence, person_words).find_toponyms() for sentence in sentences
        ]
        caption_toponyms = [_find_unparsed_toponyms(gazetteer, caption, person_words) for caption in captions]
        # The preposition marks the dateline as a place, and title case as a name.
        dateline_toponyms = _find_unparsed_toponyms(gazetteer, f"in {dateline.title()}", ())
        all_toponyms = [dateline_toponyms, *self.toponyms, *caption_toponyms]
        resolve_toponyms([toponym for toponyms in all_toponyms for toponym in toponyms])
        dateline_place = next((toponym.place for toponym in dateline_toponyms if toponym.place), None)
        self.dateline = PlaceReference(dateline_place, dateline) if dateline_place else None
        self.main_reference, self._main_region = find_main_place(
            self.toponyms, caption_toponyms, self.dateline
        )
        self._references_by_noun: dict[str, PlaceReference] = {}
        self.mentions = [
            self._resolve_sentence(sentence, toponyms)
            for sentence, toponyms in zip(sentences, self.toponyms, strict=True)
        ]
        self.caption_mentions = [list(self._convert_toponyms(toponyms)) for toponyms in caption_toponyms]

    def _convert_toponyms(self, toponyms: Sequence[Toponym]) -> Iterator[PlaceMention]:
        for toponym in toponyms:
            is_approximate = toponym.place is None and not toponym.is_supranational
            place = self._find_region(toponym, toponyms) if is_approximate else toponym.place
            reference = PlaceReference(place, toponym.text)
            yield PlaceMention(toponym.start, toponym.end, toponym.usage, reference, is_approximate)

    def _find_region(self, unknown: Toponym, toponyms: Sequence[Toponym]) -> Place | None:
        """Return the province or country of `unknown`, from the other `toponyms` of its sentence."""
        neighbors = [
            toponym
            for toponym in toponyms
            if toponym is unknown.container
            or toponym.usage == Usage.LOCATION
            or (toponym.usage == Usage.DEMONYM and 0 <= unknown.start - toponym.end <= 3)
        ]
        for toponym in sorted(neighbors, key=lambda toponym: abs(toponym.start - unknown.end)):
            if place := toponym.place:
                if self._main_region and place.contains(self._main_region):
                    return self._main_region
                return get_province(place) or get_country(place.country_code)
        return self._main_region

    def _resolve_sentence(self, sentence: ParsedSentence, toponyms: list[Toponym]) -> list[PlaceMention]:
        """Return the names and descriptions in `sentence`. Sentences must be resolved in text order."""
        mentions = list(self._convert_toponyms(toponyms))
        name_indices = {index for toponym in toponyms for index in range(toponym.start, toponym.end)}
        descriptions = []
        for index, word in enumerate(sentence.words):
            if word == "here" and self.dateline and sentence.get_word(index + 1) not in ("is", "are", "'s"):
                descriptions.append(PlaceMention(index, index + 1, Usage.LOCATION, self.dateline))
            elif word in _DESCRIPTION_NOUNS and index not in name_indices:
                if reference := _find_attached_name(sentence, index, mentions):
                    self._references_by_noun[word] = reference
                elif sentence.has_child(index, ("the", "this", "that")) and (
                    reference := self._resolve_description(sentence, index, mentions)
                ):
                    usage = classify_phrase(sentence, index, index, name_indices)
                    descriptions.append(PlaceMention(index, index + 1, usage, reference, True))
        for mention in mentions:
            if (place := mention.reference.place) and mention.usage == Usage.LOCATION:
                self._references_by_noun[place.geo_precision] = mention.reference
        return mentions + descriptions

    def _resolve_description(
        self, sentence: ParsedSentence, index: int, mentions: Sequence[PlaceMention]
    ) -> PlaceReference | None:
        noun = sentence.words[index]
        if noun == "capital":
            return self._find_capital(index, mentions)
        if sentence.relations[index] == "compound":
            return None
        if noun == "city" and sentence.get_word(index - 1) == "this" and self.dateline:
            return self.dateline
        precision = "town" if noun in lexicon.TOWN_NOUNS else "admin1" if noun == "province" else noun
        return self._references_by_noun.get(noun) or self._references_by_noun.get(precision)

    def _find_capital(self, index: int, mentions: Sequence[PlaceMention]) -> PlaceReference | None:
        """Return the capital that the document names, of the country before `index` or the main country."""
        references = [mention.reference for mention in mentions if 0 <= index - mention.end <= 1]
        for reference in (*references, self.main_reference):
            if reference and reference.place:
                return self._capitals.get(reference.place.country_code)
        return None

    @cached_property
    def _capitals(self) -> dict[str, PlaceReference]:
        return {
            toponym.place.country_code: PlaceReference(toponym.place, toponym.text)
            for toponyms in self.toponyms
            for toponym in toponyms
            if toponym.place and toponym.place.is_capital
        }


def _find_attached_name(
    sentence: ParsedSentence, index: int, mentions: Sequence[PlaceMention]
) -> PlaceReference | None:
    """Return the place that modifies the noun at `index`, as in "a camp near Goma" or "the Dadaab camp"."""
    for mention in mentions:
        if mention.usage == Usage.DEMONYM:
            continue
        words_between = sentence.words[index + 1 : mention.start]
        is_following = index < mention.start <= index + 6 and words_between[:1] in (
            ["in"],
            ["near"],
            ["outside"],
            ["of"],
            [","],
        )
        head = sentence.find_head(mention.start, mention.end)
        is_child = sentence.parents[head] == index and sentence.relations[head] != "nmod:poss"
        if is_following or is_child or mention.end == index:
            return mention.reference
    return None


def _find_unparsed_toponyms(gazetteer: Gazetteer, text: str, person_words: Collection[str]) -> list[Toponym]:
    passage = Passage(text)
    labels = ["other"] * len(passage.words)
    words = [piece.strip().lower() for piece in passage.pieces]
    sentence = ParsedSentence(words, passage.words, labels, labels, labels, list(range(len(words))), labels)
    return ToponymFinder(gazetteer, text, sentence, person_words).find_toponyms()
