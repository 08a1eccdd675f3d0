"""The phrase, name and count of an event's arguments, from a stored parse. No model runs here."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from rolecall.core.collection import Sentence
from rolecall.core.events import Mention
from rolecall.core.words import WordRange
from rolecall.extraction.participants.counts import find_count, has_numeral
from rolecall.extraction.participants.lexicon import RELATIVE_PRONOUNS
from rolecall.extraction.participants.noun_phrases import (
    QUANTITY_NOUNS,
    find_noun_phrase,
    find_partitive_head,
)
from rolecall.extraction.participants.overlapping_counts import CountedPhrase, find_included_phrases
from rolecall.extraction.participants.syntax import decode_labels
from rolecall.utils.rows import Row


class NamedMention(NamedTuple):
    """A mention from word `start` to `end`, exclusive, with the full name that it resolves to."""

    start: int
    end: int
    head: int
    name: str
    is_person: bool


class Participant(NamedTuple):
    phrase: str
    name: str | None
    count: int | None  # type: ignore[assignment]


class ArgumentDescriber:
    """For one sentence. `row` has its `labels` and its `mentions`, each with the fields of `NamedMention`."""

    def __init__(self, sentence: Sentence, row: Row) -> None:
        self.text, self.passage = sentence.text, sentence.passage
        self.sentence = decode_labels(self.passage, row["labels"])
        mentions = (NamedMention(**fields) for fields in row["mentions"])
        self.mentions = {
            index: mention for mention in mentions for index in range(mention.start, mention.end)
        }

    def describe_arguments(
        self, arguments: Sequence[Mention], trigger_span: tuple[int, int]
    ) -> list[Participant]:
        """Describe one event's `arguments` in this sentence. The counts of one role do not overlap."""
        trigger_range = self.passage.get_word_range(*trigger_span)
        trigger_index = trigger_range[0] if trigger_range else None
        heads = [self._find_argument_head(argument) for argument in arguments]
        argument_heads = set(heads)
        participants, counted_phrases = [], {}
        for index, (argument, head) in enumerate(zip(arguments, heads, strict=True)):
            referent, word_range, count = self._analyze_argument(head, trigger_index, argument_heads)
            name = self._get_name(referent)
            start, end = self.passage.get_offsets(word_range)
            phrase = self.text[min(start, argument.start) : max(end, argument.end)]
            participants.append(Participant(" ".join(phrase.split()), name, count))
            if count is not None:
                counted_phrases[index] = CountedPhrase(
                    *word_range, head, referent, name, count, argument.role
                )
        for index in find_included_phrases(self.sentence, counted_phrases):
            participants[index] = participants[index]._replace(count=None)
        return participants

    def _find_argument_head(self, argument: Mention) -> int:
        word_range = self.passage.get_word_range(argument.start, argument.end)
        assert word_range, "an argument must cover a word of the sentence"
        return self.sentence.find_head(*word_range)

    def _analyze_argument(
        self, head: int, trigger_index: int | None, argument_heads: Set[int]
    ) -> tuple[int, WordRange, int | None]:
        """Return the index of the word that denotes the participant, the phrase's range and the count."""
        sentence = self.sentence
        quantifier = find_partitive_head(sentence, head)
        start, end = self._find_phrase(head, trigger_index)
        start = min(start, find_noun_phrase(sentence, quantifier)[0]) if quantifier != head else start
        referent = self._find_antecedent(head) if sentence.words[head] in RELATIVE_PRONOUNS else quantifier
        count = self._find_count(referent)
        is_trigger_modifier = (
            sentence.relations[head] in ("compound", "amod") and sentence.parents[head] == trigger_index
        )
        if count is None and is_trigger_modifier and sentence.entity_types[head] == "person":
            # "12 civilian deaths"
            count = find_count(sentence, sentence.parents[head])
        if referent not in self.mentions and (
            coordination := self._merge_conjuncts(referent, trigger_index, argument_heads)
        ):
            (coordination_start, coordination_end), count = coordination
            if referent == quantifier:
                start, end = min(start, coordination_start), max(end, coordination_end)
        return referent, (start, end), count

    def _find_antecedent(self, pronoun_index: int) -> int:
        """Return the index of the antecedent of the relative pronoun at `pronoun_index`, or that index."""
        sentence = self.sentence
        if sentence.relations[clause_index := sentence.parents[pronoun_index]] == "acl:relcl":
            return sentence.parents[clause_index]
        previous_index = pronoun_index - 1 - (sentence.get_word(pronoun_index - 1) == ",")
        is_after_noun = previous_index >= 0 and sentence.tags[previous_index].startswith(("NN", "PRP"))
        return previous_index if is_after_noun and sentence.tags[pronoun_index] == "WP" else pronoun_index

    def _get_name(self, index: int) -> str | None:
        return self.mentions[index].name if index in self.mentions else None

    def _find_phrase(self, head: int, trigger_index: int | None) -> WordRange:
        if (mention := self.mentions.get(head)) is None:
            return find_noun_phrase(self.sentence, head, trigger_index)
        start, end = find_noun_phrase(self.sentence, mention.head, trigger_index)
        return min(start, mention.start), max(end, mention.end)

    def _find_count(self, head: int) -> int | None:
        if mention := self.mentions.get(head):
            return 1 if mention.is_person else None
        return find_count(self.sentence, head)

    def _merge_conjuncts(
        self, head: int, trigger_index: int | None, argument_heads: Set[int]
    ) -> tuple[WordRange, int] | None:
        """Return the range and total count of "a man and his two sons", if only `head` is an argument."""
        sentence = self.sentence
        first_conjunct = sentence.parents[head] if sentence.relations[head] == "conj" else head
        conjuncts = sorted({first_conjunct, head, *sentence.get_children(first_conjunct, "conj")})
        if len(conjuncts) == 1 or any(
            sentence.entity_types[index] != "person"
            or sentence.tags[index] == "VB"
            or sentence.has_child(index, ("or", "nor", "but"))
            or (
                index != head
                and not argument_heads.isdisjoint(range(*self._find_phrase(index, trigger_index)))
            )
            for index in conjuncts
        ):
            return None
        ranges = [self._find_phrase(index, trigger_index) for index in conjuncts]
        start, end = ranges[0][0], ranges[-1][1]
        # In "two men died and a boy", and "two men killed and three wounded", the predicates differ.
        if trigger_index in range(start, end) or any(
            sentence.get_children(index, "acl", "cop") and index < conjuncts[-1] for index in conjuncts
        ):
            return None
        counts = [self._find_count(index) for index in conjuncts]
        # "Five officers and soldiers" are five in all.
        if has_numeral(sentence, conjuncts[0]) and not any(
            sentence.tags[index] != "NNS"
            or sentence.words[index] in QUANTITY_NOUNS
            or sentence.get_children(index, "det", "nummod", "nmod:poss")
            or sentence.has_child(index, ("several", "many", "other"))
            for index in conjuncts[1:]
        ):
            counts = counts[:1]
        known_counts = [count for count in counts if count is not None]
        return ((start, end), sum(known_counts)) if len(known_counts) == len(counts) else None
