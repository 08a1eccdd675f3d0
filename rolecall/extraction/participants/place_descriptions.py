"""Resolves "the country" and "the Belgian capital" with a table of countries."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from countryinfo import CountryInfo

from rolecall.extraction.participants.entity_mentions import EntityMention
from rolecall.extraction.participants.noun_phrases import find_noun_phrase
from rolecall.extraction.participants.proper_names import Name
from rolecall.extraction.participants.syntax import ParsedSentence

# The share of a document's references to countries from which "the country" needs no other evidence.
MIN_MAIN_COUNTRY_SHARE = 0.6
MIN_COUNTRY_REFERENCES = 2
MAX_COUNTRY_WORDS = 3
SUBNATIONAL_MODIFIERS = frozenset(("provincial", "regional", "state", "province", "commercial", "financial"))


class CountryTable(NamedTuple):
    """Keys and capitals are normalized by `normalize_place`; a country is identified by its capital."""

    capitals_by_name: dict[str, str]
    capitals_by_demonym: dict[str, str]


def normalize_place(text: str) -> str:
    return text.casefold().replace(".", "").replace(",", "").removesuffix(" dc")


@cache
def load_country_table() -> CountryTable:
    table = CountryTable({}, {})
    # Of the territories that share a demonym, the most populous is written last.
    for country in sorted(CountryInfo.all().values(), key=lambda country: country.get("population") or 0):
        capitals = country.get("capital") or ""
        if capital := normalize_place(capitals[0] if isinstance(capitals, list) else capitals):
            spellings = [spelling for spelling in country.get("altSpellings", ()) if len(spelling) > 3]
            table.capitals_by_name.update(
                {normalize_place(name): capital for name in (country["name"], *spellings)}
            )
            table.capitals_by_demonym[normalize_place(country.get("demonym") or country["name"])] = capital
    table.capitals_by_name.update(
        us="washington", usa="washington", america="washington", uk="london", britain="london"
    )
    return table


class PlaceDescriptions:
    """For one document. `names` has the full name of each of `mentions`, or None."""

    def __init__(
        self,
        sentences: Sequence[ParsedSentence],
        mentions: Sequence[EntityMention],
        names: Sequence[Name | None],
    ) -> None:
        self.table = load_country_table()
        proper_names = [
            name
            for mention, name in zip(mentions, names, strict=True)
            if mention.name and name and not name.is_person
        ]
        self.names_by_key = {normalize_place(name.text): name for name in reversed(proper_names)}
        countries = Counter(name for name in proper_names if self._get_capital(name))
        self.main_country = max(countries, key=countries.__getitem__, default=None)
        # By its capital, how often each country is named, or referred to by a demonym.
        self.country_counts = Counter(filter(None, map(self._get_capital, proper_names)))
        demonyms = self.table.capitals_by_demonym
        self.country_counts.update(
            demonyms[word] for sentence in sentences for word in sentence.words if word in demonyms
        )
        self.min_reference_count = max([MIN_COUNTRY_REFERENCES, *self.country_counts.values()])
        self.has_dominant_country = self._count_references(self.main_country) >= max(
            MIN_COUNTRY_REFERENCES, MIN_MAIN_COUNTRY_SHARE * self.country_counts.total()
        )

    def resolve_name(
        self, sentence: ParsedSentence, mention: EntityMention, name: Name | None
    ) -> Name | None:
        """Return the place name for the common noun `mention`. `name` is the coreference prediction."""
        is_country = self._get_capital(name) is not None
        # In "a trip to the capital from Leeds", the parser may attach "Leeds" to the noun.
        is_before_origin = sentence.get_word(mention.head + 1) == "from"
        is_unmodified = mention.determiner == "definite" and (
            not mention.modifiers or (is_before_origin and sentence.get_word(mention.head - 1) == "the")
        )
        if mention.word in ("country", "nation"):
            if is_country:
                # In "he was sent out of the country, to Peru", the nearest country is the wrong one.
                return name if self._count_references(name) >= self.min_reference_count else None
            return self.main_country if is_unmodified and self.has_dominant_country else None
        if mention.word in ("city", "town", "village", "province") and is_country:
            return None
        if mention.word != "capital" or mention.determiner not in ("definite", "possessive"):
            return name
        words = sentence.words[slice(*find_noun_phrase(sentence, mention.head))]
        if SUBNATIONAL_MODIFIERS.isdisjoint(words):
            # The longest match first: "South Sudanese" before "Sudanese".
            for word_count in range(MAX_COUNTRY_WORDS, 0, -1):
                for index in range(len(words)):
                    key = normalize_place(" ".join(words[index : index + word_count]))
                    if capital := self.table.capitals_by_name.get(key) or self.table.capitals_by_demonym.get(
                        key
                    ):
                        return self.names_by_key.get(capital)
            if is_unmodified and (name is None or is_country):
                return self.names_by_key.get(self._get_capital(self.main_country) or "")
        return None if is_country else name

    def _count_references(self, country: Name | None) -> int:
        return self.country_counts[self._get_capital(country) or ""]

    def _get_capital(self, name: Name | None) -> str | None:
        return self.table.capitals_by_name.get(normalize_place(name.text)) if name else None
