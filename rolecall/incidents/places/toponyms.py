"""Finds the place names in a sentence, and classifies how each is used."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from rolecall.extraction.participants.lexicon import MONTHS, TITLES
from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.places import lexicon
from rolecall.incidents.places.gazetteer import Entry, Gazetteer, GeoPrecision, NameType, Place
from rolecall.incidents.places.names import normalize_name
from rolecall.incidents.places.usages import Usage, classify_phrase

MAX_NAME_WORDS = 7
# A town inside a longer name, as in "Kabul University", needs this population.
MIN_EMBEDDED_POPULATION = 100_000
MAX_ACRONYM_LENGTH = 5
# Only countries have shorter names.
MIN_NAME_LENGTH = 3
_GENITIVE_CONNECTORS = ("de", "del")
_CUE_PREPOSITIONS = ("in", "near", "outside")
_NON_NAME_CLASSES = (
    lexicon.FUNCTION_WORDS,
    lexicon.PHRASE_WORDS,
    lexicon.FACILITY_NOUNS,
    lexicon.GENERIC_WORDS,
    MONTHS,
)


@dataclass(eq=False)
class Toponym:
    """The words from `start` to `end`, exclusive. An unknown name has no `entries`."""

    start: int
    end: int
    text: str
    key: str
    entries: list[Entry]
    usage: Usage = Usage.MODIFIER
    # What the context calls it: `admin1` for "Aleppo province".
    expected_precision: GeoPrecision | None = None
    # The name that qualifies it: "Texas" in "Paris, Texas".
    container: Toponym | None = field(default=None, repr=False)
    # Whether it modifies one of `DOMESTIC_NOUNS`, as in "Kenyan police" and "Kenya's police".
    has_domestic_noun: bool = False
    # The noun of a site that may have this name: "hotel" in "the Victoria hotel", but not in "a Lima hotel".
    site_noun: str | None = None
    # The result of disambiguation.
    place: Place | None = None

    @property
    def is_supranational(self) -> bool:
        return self.key in lexicon.SUPRANATIONAL_NAMES


class ToponymFinder:
    """For one `sentence` of `text`. `person_words` are the words of the document's personal names.

    The entity types of a sentence that was not parsed are all `other`; then only letter case and prepositions
    identify a name.
    """

    def __init__(
        self, gazetteer: Gazetteer, text: str, sentence: ParsedSentence, person_words: Collection[str] = ()
    ) -> None:
        self.gazetteer, self.text, self.sentence, self.person_words = gazetteer, text, sentence, person_words
        self.is_caseless = is_caseless(text, sentence)
        self.toponyms: list[Toponym] = []

    def find_toponyms(self) -> list[Toponym]:
        index = 0
        while index < len(self.sentence.words):
            toponym = self._match_name(index) if self._is_name_word(index) else self._match_article(index)
            if toponym:
                toponym.usage = self._classify_usage(toponym)
                toponym.expected_precision = self._get_expected_precision(toponym.start, toponym.end)
                next_words = self.sentence.words[toponym.end : toponym.end + 2]
                toponym.has_domestic_noun = not lexicon.DOMESTIC_NOUNS.isdisjoint(next_words)
                toponym.site_noun = self._get_site_noun(toponym)
                self._link_container(toponym)
                self.toponyms.append(toponym)
            index = toponym.end if toponym else index + 1
        return self.toponyms

    def _get_text(self, start: int, end: int) -> str:
        return " ".join(
            self.text[self.sentence.offsets[start][0] : self.sentence.offsets[end - 1][1]].split()
        )

    def _is_name_word(self, index: int) -> bool:
        sentence = self.sentence
        if not 0 <= index < len(sentence.words):
            return False
        if self.is_caseless:
            return sentence.words[index][:1].isalpha()
        is_article = sentence.words[index] in ("al", "el") and sentence.get_word(index + 1) == "-"
        return is_article or self.text[sentence.offsets[index][0]].isupper()

    def _is_proper_noun(self, index: int) -> bool:
        if not self._is_name_word(index) or self.sentence.words[index] in lexicon.FUNCTION_WORDS:
            return False
        return self.sentence.tags[index].startswith("NNP") or not (self.is_caseless or index == 0)

    def _list_name_ends(self, start: int) -> Iterator[int]:
        sentence = self.sentence
        for index in range(start, min(start + MAX_NAME_WORDS, len(sentence.words))):
            # The second part of "Mazar-i-Sharif" or "Ma'arra" may be in lower case.
            is_continuation = sentence.is_attached(index) and sentence.words[index][:1].isalpha()
            if self._is_name_word(index) or is_continuation:
                yield index + 1
            elif sentence.words[index] not in lexicon.NAME_CONNECTORS:
                return

    def _match_name(self, start: int) -> Toponym | None:
        return self._match_known_name(start, start) or self._match_unknown_name(start)

    def _match_article(self, start: int) -> Toponym | None:
        """Match a known name whose first word is an article in lower case."""
        if self.sentence.words[start] in lexicon.NAME_ARTICLES and self._is_name_word(start + 1):
            return self._match_known_name(start, start + 1)
        return None

    def _match_known_name(self, start: int, first_capitalized_index: int) -> Toponym | None:
        for end in reversed(list(self._list_name_ends(first_capitalized_index))):
            text = self._get_text(start, end)
            toponym = Toponym(start, end, text, normalize_name(text), [])
            if toponym.is_supranational:
                return toponym
            entries = self.gazetteer.find_entries(toponym.key)
            if entries and (valid_entries := self._filter_entries(toponym, entries)):
                toponym.entries = valid_entries
                return toponym
        return None

    def _filter_entries(self, toponym: Toponym, entries: list[Entry]) -> list[Entry]:
        """Return the `entries` that the words of `toponym` can denote in this context."""
        sentence, start, end, key = self.sentence, toponym.start, toponym.end, toponym.key
        follows_name = self._get_previous_toponym(start, (",",)) is not None
        abbreviations = [entry for entry in entries if entry.name_type == NameType.ABBREVIATION]
        is_acronym = toponym.text.isupper() and not self.is_caseless and len(key) <= MAX_ACRONYM_LENGTH
        has_period = "." in toponym.text or (sentence.get_word(end) == "." and not self.is_caseless)
        if abbreviations and follows_name and (has_period or is_acronym):
            return abbreviations
        if any(key in words for words in _NON_NAME_CLASSES) or lexicon.PHRASE_WORDS.issuperset(key.split()):
            return []
        if demonyms := [entry for entry in entries if entry.name_type == NameType.DEMONYM]:
            return [max(demonyms, key=lambda entry: entry.place.population)]
        # Without letter case, "us" and "car" are more often words than countries.
        if key in ("us", "car") and not (is_acronym or "." in toponym.text):
            return []
        entries = [
            entry
            for entry in entries
            if entry.name_type != NameType.ABBREVIATION
            and (len(key) >= MIN_NAME_LENGTH or entry.place.geo_precision == "country")
            and not (is_acronym and entry.name_type == NameType.ALIAS)
        ]
        has_cue = follows_name or sentence.get_word(start - 1) in _CUE_PREPOSITIONS
        is_embedded = self._is_embedded(start, end)
        if self._is_person(toponym) and (
            is_embedded or not has_cue or (follows_name and key in self.person_words)
        ):
            return []
        # "The Congress" and "our Homeland" are common nouns, although small towns have these names.
        if sentence.get_word(start - 1) in lexicon.DETERMINERS and not self._modifies_noun(toponym):
            entries = [
                entry
                for entry in entries
                if entry.place.geo_precision != "town"
                or entry.name_type == NameType.USER
                or _is_well_known(entry)
            ]
        is_common_word = not sentence.tags[end - 1].startswith("NNP") and (self.is_caseless or start == 0)
        is_place = (sentence.entity_types[end - 1] == "place" and not is_common_word) or (
            (has_cue or self._get_expected_precision(start, end))
            and not (self.is_caseless and is_common_word)
        )
        if is_place and not is_embedded:
            return entries
        if sentence.get_word(end) in _GENITIVE_CONNECTORS:
            return []
        certain_entries = [
            entry
            for entry in entries
            if (entry.name_type == NameType.USER and (has_cue or not is_common_word))
            or (entry.name_type == NameType.PRIMARY and entry.place.geo_precision == "country")
        ]
        # Part of a longer name is weaker evidence, as an alias is.
        return certain_entries + [
            Entry(entry.place, NameType.ALIAS if is_embedded else entry.name_type)
            for entry in entries
            if not is_common_word and _is_well_known(entry) and entry not in certain_entries
        ]

    def _modifies_noun(self, toponym: Toponym) -> bool:
        sentence = self.sentence
        next_word = sentence.get_word(toponym.end)
        return (
            sentence.relations[sentence.find_head(toponym.start, toponym.end)] == "compound"
            or next_word in lexicon.FACILITY_NOUNS
            or (next_word in lexicon.PHRASE_WORDS and next_word not in ("the", "of"))
        )

    def _get_site_noun(self, toponym: Toponym) -> str | None:
        sentence, noun = self.sentence, self.sentence.get_word(toponym.end)
        # "A Lima hotel" and "the Lima district of Rimac" name the container.
        is_container = (
            sentence.get_word(toponym.start - 1) in ("a", "an") or sentence.get_word(toponym.end + 1) == "of"
        )
        is_site_noun = noun in lexicon.NAMED_SITE_NOUNS or noun == "district"
        return noun if is_site_noun and not is_container and toponym.usage != Usage.DEMONYM else None

    def _is_person(self, toponym: Toponym) -> bool:
        entity_type = self.sentence.entity_types[toponym.end - 1]
        follows_title = self.sentence.get_word(toponym.start - 1) in TITLES
        return entity_type == "person" or (
            entity_type != "place" and (follows_title or toponym.key in self.person_words)
        )

    def _is_embedded(self, start: int, end: int) -> bool:
        """Return whether the words from `start` to `end` are part of a longer proper name."""
        sentence = self.sentence
        is_hyphenated = sentence.get_word(start - 1) == "-" and sentence.is_attached(start)
        return sentence.get_word(end) in _GENITIVE_CONNECTORS or any(
            self._is_proper_noun(index)
            and sentence.words[index] not in lexicon.PHRASE_WORDS
            and sentence.words[index] not in MONTHS
            and not (self.is_caseless and sentence.name_tags[max(index, start)] != "inside")
            for index in (start - 1 - is_hyphenated, end)
        )

    def _find_unknown_name_end(self, start: int) -> int:
        sentence, end = self.sentence, start
        for index in range(start, min(start + MAX_NAME_WORDS, len(sentence.words))):
            word = sentence.words[index]
            if index > start and (
                word in lexicon.ROMANCE_CONNECTORS or (word == "-" and sentence.is_attached(index))
            ):
                continue
            if not self._is_proper_noun(index) or word in lexicon.PHRASE_WORDS or word in MONTHS:
                break
            end = index + 1
        return end

    def _match_unknown_name(self, start: int) -> Toponym | None:
        """Match a name that the gazetteer lacks, if the context identifies it as a settlement or a region."""
        sentence, end = self.sentence, self._find_unknown_name_end(start)
        is_site = not lexicon.FACILITY_NOUNS.isdisjoint(sentence.words[start : end + 1])
        if end == start or is_site or self._is_embedded(start, end):
            return None
        # "The Kurdish city" and "the U.N. region" have no name.
        if sentence.tags[end - 1] == "JJ" or len(normalize_name(sentence.words[end - 1])) < MIN_NAME_LENGTH:
            return None
        entity_type = sentence.entity_types[end - 1]
        preposition = sentence.get_word(start - 1)
        is_locative = (entity_type == "place" and preposition in lexicon.LOCATIVE_PREPOSITIONS) or (
            entity_type == "other" and preposition in _CUE_PREPOSITIONS and sentence.get_word(end) == ","
        )
        is_settlement = entity_type in ("place", "other") and self._get_expected_precision(start, end)
        text = self._get_text(start, end)
        # In "Metro Manila", the last word is matched later.
        ends_with_known_name = end - start > 1 and any(
            map(_is_well_known, self.gazetteer.find_entries(normalize_name(sentence.words[end - 1])))
        )
        if not (is_settlement or (is_locative and not ends_with_known_name)):
            return None
        return Toponym(start, end, text, key := normalize_name(text), self.gazetteer.find_romanizations(key))

    def _get_expected_precision(self, start: int, end: int) -> GeoPrecision | None:
        sentence = self.sentence
        previous_noun = sentence.get_word(start - 2) if sentence.get_word(start - 1) == "of" else ""
        for noun in (sentence.get_word(end), previous_noun):
            if noun in lexicon.PROVINCE_NOUNS:
                return "admin1"
            # "The capital of Peru" and "a district of Helmand" name the container.
            if noun in lexicon.TOWN_NOUNS - {"capital", "community"} and not (
                noun == previous_noun and noun in ("district", "suburb")
            ):
                return "town"
        return None

    def _get_previous_toponym(self, start: int, separators: Collection[str]) -> Toponym | None:
        """Return the last toponym, if only one of `separators` lies between it and the word at `start`."""
        previous = self.toponyms[-1] if self.toponyms else None
        if previous and previous.usage != Usage.DEMONYM:
            words = [
                word for word in self.sentence.words[previous.end : start] if word not in lexicon.PHRASE_WORDS
            ]
            if len(words) == 1 and words[0] in separators:
                return previous
        return None

    def _link_container(self, toponym: Toponym) -> None:
        previous = self._get_previous_toponym(toponym.start, (",", "in"))
        is_list = self.sentence.get_word(toponym.end) in ("and", "or") and toponym.expected_precision is None
        if not previous or toponym.usage == Usage.DEMONYM or is_list:
            return
        previous.container = toponym
        containing_precisions = {
            container.geo_precision
            for container, _ in toponym.entries
            if container.geo_precision != "town"
            and any(container.contains(place) for place, _ in previous.entries)
        }
        # In "Seattle, Washington", the second name is a province.
        if containing_precisions == {"admin1"}:
            toponym.expected_precision = "admin1"

    def _classify_usage(self, toponym: Toponym) -> Usage:
        sentence = self.sentence
        if toponym.entries and toponym.entries[0].name_type == NameType.DEMONYM:
            return Usage.DEMONYM
        next_word, head = sentence.get_word(toponym.end), sentence.find_head(toponym.start, toponym.end)
        if next_word == "-" and sentence.is_attached(toponym.end):
            return Usage.ACTOR
        previous = self._get_previous_toponym(toponym.start, (",", "and", "or", "'s"))
        if previous and not sentence.relations[head].startswith("nsubj"):
            return previous.usage
        # "A U.S. embassy" and "a U.S. base" are abroad: the country is their owner, and not their location.
        if (
            next_word in lexicon.FACILITY_NOUNS
            and next_word not in lexicon.DOMESTIC_NOUNS | lexicon.NAMED_SITE_NOUNS
            and any(
                place.geo_precision == "country" and name_type != NameType.ABBREVIATION
                for place, name_type in toponym.entries
            )
        ):
            return Usage.DEMONYM
        if next_word == "'s" or sentence.relations[head] == "compound":
            # "In Ukraine's Luhansk region" and "in a Texas jail" are locative, and "in a U.S. raid" is not.
            nouns = sentence.words[toponym.end : toponym.end + 4]
            if not any(
                noun in lexicon.PHRASE_WORDS or noun in lexicon.FACILITY_NOUNS for noun in nouns[:2]
            ) and (lexicon.PROVINCE_NOUNS | lexicon.TOWN_NOUNS).isdisjoint(nouns):
                return Usage.MODIFIER
        name_indices = {index for other in self.toponyms[-2:] for index in range(other.start, other.end)}
        return classify_phrase(sentence, toponym.start, head, name_indices)


def _is_well_known(entry: Entry) -> bool:
    is_usual_name = entry.name_type == NameType.PRIMARY or entry.place.is_capital
    return is_usual_name and entry.place.population >= MIN_EMBEDDED_POPULATION


def is_caseless(text: str, sentence: ParsedSentence) -> bool:
    """Return whether `sentence` is all in upper case or all in lower case."""
    sentence_text = text[sentence.offsets[0][0] : sentence.offsets[-1][1]] if sentence.offsets else ""
    return sentence_text.isupper() or sentence_text.islower()
