"""The mentions of people, organizations and places in a sentence, and those that syntax equates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from rolecall.extraction.participants import lexicon
from rolecall.extraction.participants.proper_names import Name, find_acronym, find_name_ranges
from rolecall.extraction.participants.syntax import ParsedSentence

DETERMINER_CLASSES = ("none", "definite", "indefinite", "possessive")
DEFINITE_DETERMINERS = lexicon.split_words("the this that")
INDEFINITE_MARKERS = lexicon.split_words("a an one another other second third fourth fifth any each every no")
NAMING_VERBS = lexicon.split_words("identified identifies identify named names known")
NON_ASSERTIVE_WORDS = lexicon.split_words("""
    not t 't never no ? if whether may might could would will wrongly falsely mistakenly incorrectly
""")
DENIALS = lexicon.split_words("deny denies denied denying")
# Masculine is -1 and feminine is 1, so a negative product is a conflict.
UNKNOWN_GENDER = 0


@dataclass(eq=False, slots=True)
class EntityMention:
    sentence_index: int
    head: int
    # The word indices of a name; of any other mention, only `head`.
    indices: range
    offset: int
    word: str
    tag: str
    relation: str
    entity_type: str
    determiner: str = "none"
    modifiers: frozenset[str] = frozenset()
    # The modifiers that are nouns or are capitalized: "defense" and "French", but not "outspoken".
    classifiers: frozenset[str] = frozenset()
    gender: int = UNKNOWN_GENDER
    is_plural: bool = False
    is_quoted: bool = False
    is_speaker: bool = False
    is_dead: bool = False
    # For a proper name, as it is written.
    name: Name | None = None
    # The proper name that an apposition or a naming verb equates with this mention.
    named_by: EntityMention | None = field(default=None, repr=False)
    # For the name of an organization, the acronym in brackets after it.
    acronym: str | None = None
    # The name in a negated or uncertain equation, as in "the gunman was not Tom Vale".
    denied_name: Name | None = None

    @property
    def is_pronoun(self) -> bool:
        return self.tag.startswith("PRP")


def find_mentions(text: str, sentence: ParsedSentence, sentence_index: int) -> list[EntityMention]:
    """Return the mentions of `sentence` in the order of their heads. `text` is the document's."""
    mentions_by_index: dict[int, EntityMention] = {}
    for start, end in find_name_ranges(text, sentence):
        head = sentence.find_head(start, end)
        mention = _create_mention(text, sentence, sentence_index, head, range(start, end))
        is_person = mention.entity_type == "person"
        # "Americans" and "a Marine" name no individual, and "Syrian" names no place.
        if (
            not (
                is_person
                and (
                    mention.is_plural
                    or (
                        sentence.get_word(start - 1) in ("a", "an")
                        and mention.relation not in ("compound", "nmod:poss")
                    )
                )
            )
            and mention.relation != "amod"
            and mention.entity_type != "time"
        ):
            name_text = text[sentence.offsets[start][0] : sentence.offsets[end - 1][1]]
            mention.name = Name(" ".join(name_text.split()), is_person)
            mention.is_plural = False
            if mention.entity_type == "organization":
                mention.acronym = find_acronym(text, sentence, start, end)
            title_index = start - 1 - (sentence.get_word(start - 1) == ".")
            mention.gender = (
                _get_gender(sentence.get_word(title_index))
                if title_index >= 0 and not sentence.tags[title_index].startswith("PRP")
                else UNKNOWN_GENDER
            )
            mentions_by_index |= dict.fromkeys(mention.indices, mention)
    for index, word in enumerate(sentence.words):
        is_pronoun = word in lexicon.PERSON_PRONOUNS or word in lexicon.NEUTER_PRONOUNS
        is_noun = (
            sentence.tags[index].startswith("NN")
            or (word == "old" and sentence.is_attached(index) and sentence.relations[index] != "amod")
        ) and word.isalpha()
        is_entity = sentence.entity_types[index] in ("person", "organization", "place")
        is_title = word in lexicon.TITLES and index + 1 in mentions_by_index
        if index not in mentions_by_index and (is_pronoun or is_title or (is_noun and is_entity)):
            mentions_by_index[index] = _create_mention(
                text, sentence, sentence_index, index, range(index, index + 1)
            )
    mentions = sorted(set(mentions_by_index.values()), key=lambda mention: mention.head)
    for mention in mentions:
        if mention.name is None and not mention.is_plural:
            appositives = (
                () if mention.is_pronoun else _find_appositives(sentence, mention, mentions_by_index)
            )
            equated_indices = [*appositives, *_find_predicatives(sentence, mention)]
            for index, is_asserted in reversed(equated_indices):
                if (
                    (other_mention := mentions_by_index.get(index))
                    and other_mention.name
                    and other_mention.entity_type == mention.entity_type
                ):
                    if is_asserted:
                        mention.named_by = other_mention
                    else:
                        mention.denied_name = other_mention.name
    return mentions


def remove_false_names(sentences: Sequence[ParsedSentence], mentions: Sequence[EntityMention]) -> None:
    """Clear the names that are common nouns elsewhere in the document, such as "Aunt" in a headline."""
    name_indices = {
        (mention.sentence_index, index) for mention in mentions if mention.name for index in mention.indices
    }
    non_initial_name_words = {
        sentences[sentence_index].words[index] for sentence_index, index in name_indices if index > 0
    }
    common_nouns = {
        word
        for sentence_index, sentence in enumerate(sentences)
        for index, word in enumerate(sentence.words)
        if sentence.tags[index] == "NN" and (sentence_index, index) not in name_indices
    }
    for mention in mentions:
        if mention.name and len(mention.indices) > 1:
            common_nouns.difference_update(mention.name.text.lower().split())
    for mention in mentions:
        if mention.name and mention.name.text.lower() in common_nouns:
            mention.name = None
        elif (
            _may_be_plural_noun(sentences[mention.sentence_index], mention)
            and mention.word not in non_initial_name_words
        ):
            mention.name, mention.is_plural = None, True
    for mention in mentions:
        if mention.named_by and mention.named_by.name is None:
            mention.named_by = None


def _may_be_plural_noun(sentence: ParsedSentence, mention: EntityMention) -> bool:
    """Return whether `mention` may be a sentence-initial plural common noun, as in "Rebels attacked"."""
    return (
        mention.entity_type != "place"
        and mention.indices == range(1)
        and mention.word.endswith("s")
        and not mention.word.endswith(("as", "is", "ss", "us"))
        and sentence.get_word(1) not in ("was", "is", "has", "'s", "'", ",")
    )


def _create_mention(
    text: str, sentence: ParsedSentence, sentence_index: int, head: int, indices: range
) -> EntityMention:
    word, tag, entity_type = sentence.words[head], sentence.tags[head], sentence.entity_types[head]
    modifier_indices = sentence.get_children(head, "amod", "compound", "nummod", "nmod")
    modifiers = frozenset(sentence.words[index] for index in modifier_indices)
    determiners = {sentence.words[index] for index in sentence.get_children(head, "det")}
    if (modifiers | determiners) & INDEFINITE_MARKERS:
        determiner = "indefinite"
    elif sentence.get_children(head, "nmod:poss"):
        determiner = "possessive"
    else:
        determiner = "definite" if determiners & DEFINITE_DETERMINERS else "none"
    if word in lexicon.PERSON_PRONOUNS and len(indices) == 1:
        entity_type = "person"
    relation, verb = sentence.relations[head], sentence.words[sentence.parents[head]]
    return EntityMention(
        sentence_index=sentence_index,
        head=head,
        indices=indices,
        offset=sentence.offsets[head][0],
        word=word,
        tag=tag,
        relation=relation,
        entity_type=entity_type,
        determiner=determiner,
        modifiers=modifiers,
        classifiers=frozenset(
            sentence.words[index]
            for index in modifier_indices
            if sentence.relations[index] == "compound" or text[sentence.offsets[index][0]].isupper()
        ),
        gender=_get_gender(word),
        is_plural=tag in ("NNS", "NNPS") or (entity_type == "person" and word in lexicon.COLLECTIVE_NOUNS),
        is_quoted=sentence.words[:head].count('"') % 2 == 1,
        is_speaker=relation == "nsubj" and verb in lexicon.SPEECH_VERBS,
        is_dead=verb in lexicon.KILLING_VERBS
        if relation in ("obj", "nsubj:pass")
        else (relation, verb) == ("nsubj", "died"),
    )


def _get_gender(word: str) -> int:
    return (word in lexicon.FEMININE_WORDS) - (word in lexicon.MASCULINE_WORDS)


def _find_appositives(
    sentence: ParsedSentence, mention: EntityMention, mentions_by_index: dict[int, EntityMention]
) -> Iterator[tuple[int, bool]]:
    """Yield each index in apposition to the common noun `mention`, and False if it may be a list item."""
    head, relation, next_word = mention.head, mention.relation, sentence.get_word(mention.head + 1)
    parent = sentence.parents[head]
    # "Sgt. Tom Vale", "driver Tom Vale"
    is_title = relation in ("nmod:desc", "flat") or (relation == "compound" and parent == head + 1)
    if (mention.entity_type == "person" and is_title) or head + 1 in sentence.get_children(
        head, "appos", "flat"
    ):
        yield head + 1 + (next_word == "."), True
    if relation == "nmod:desc":
        yield parent, True
    # "the driver, Tom Vale," but not the list "the driver, Tom Vale and a guard"
    for index in sentence.get_children(head, "appos"):
        if index in mentions_by_index:
            yield index, sentence.get_word(mentions_by_index[index].indices.stop) not in ("and", "or")
    is_list_item = (
        mention.determiner == "indefinite"
        and next_word in ("and", "or")
        and sentence.get_word(head + 2) in ("a", "an")
    )
    if relation == "appos" and not is_list_item:
        yield parent, True
    # "Aleppo province", "the city of Aleppo"
    is_classifier = mention.word in lexicon.PLACE_CLASSIFIERS
    if is_classifier and next_word == "of" and mention.determiner != "indefinite":
        yield head + 2, True
    if (is_classifier and mention.determiner == "none") or (
        mention.word in lexicon.PLACE_DIVISIONS and mention.determiner != "indefinite"
    ):
        yield head - 1, True


def _find_predicatives(sentence: ParsedSentence, mention: EntityMention) -> Iterator[tuple[int, bool]]:
    """Yield each index that a naming verb or copula equates with `mention`, and whether it is asserted."""
    head, relation, parent = mention.head, mention.relation, sentence.parents[mention.head]
    # "a man identified as Tom Vale", "police named him as Tom Vale"
    verbs = sentence.get_children(head, "acl", "acl:relcl")
    if relation in ("nsubj:pass", "obj"):
        verbs.append(parent)
    for verb in verbs:
        if sentence.words[verb] in NAMING_VERBS:
            is_asserted = not sentence.has_child(verb, NON_ASSERTIVE_WORDS)
            if sentence.words[verb] == "named" and head < verb:
                yield verb + 1, is_asserted
            for index in sentence.get_children(verb, "obl", "xcomp", "advcl"):
                if sentence.has_child(index, ("as",)):
                    yield from (
                        (equated_index, is_asserted)
                        for equated_index in (index, *sentence.get_children(index, "appos"))
                    )
    # "the driver was Tom Vale", "Tom Vale was the driver"
    predicate = parent if relation == "nsubj" else head
    has_preposition = any(sentence.tags[index] == "IN" for index in sentence.get_children(predicate, "case"))
    if sentence.get_children(predicate, "cop") and not has_preposition:
        is_asserted = not sentence.has_child(predicate, NON_ASSERTIVE_WORDS) and DENIALS.isdisjoint(
            sentence.words
        )
        for index in [parent] if relation == "nsubj" else sentence.get_children(head, "nsubj"):
            yield index, is_asserted
