"""Chooses the time expression of an event within its sentence, from the dependency parse."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rolecall.core.syntax_labels import RELATIONS
from rolecall.core.words import Passage
from rolecall.extraction.participants.lexicon import KILLING_VERBS, SPEECH_VERBS, split_words
from rolecall.extraction.participants.syntax import ParsedSentence
from rolecall.incidents.dates.expressions import TimeExpression
from rolecall.incidents.dates.tense import is_past_form

MAX_ADJACENT_WORD_COUNT = 20
MAX_BACKGROUND_DEPTH = 4

REPORTING_VERBS = SPEECH_VERBS | split_words("""
    say saying tell report reports reported announce announces announced confirm confirms confirmed stated
    claim claims claimed deny denies denied admitted revealed disclosed noted warned acknowledged learned
    explained indicated informed declared estimate estimates estimated believe believes""")
# The object of one of these verbs takes place at the verb's time.
_LIGHT_VERB_STEMS = (
    *("launch", "carr", "held", "hold", "stag", "conduct", "made", "mak", "paid", "pay", "beg", "start"),
    *("open", "attend", "suffer", "sustain", "caus", "left", "leav", "commit", "perpetrat", "mount", "host"),
    *("join", "led", "lead", "spark", "trigger", "set", "repel", "foil", "surviv", "escap", "gave", "giv"),
    *(
        "deliver",
        "result",
        "grant",
        "receiv",
        "reach",
        "sign",
        "had",
        "saw",
        "witness",
        "resum",
        "continu",
        "organi",
        "took",
        "tak",
        "chair",
        "address",
    ),
)
_SIMULTANEOUS_PREPOSITIONS = split_words("in during at amid into by with on near outside inside under")
_NON_SIMULTANEOUS_MARKERS = split_words("""
    after before since until following because although though if unless for of over despite about against
    from ahead like than whereas whether without""")
_BACKGROUND_MARKERS = split_words("after following since against over about of from")
_CLAUSE_BOUNDARIES = split_words(
    'who whom whose which where that after before since until but for over response ; : " —'
)
_CASUALTY_WORDS = KILLING_VERBS | split_words("died die dead injured wounded hurt")
_DURATION_UNITS = split_words("day days week weeks month months year years decade decades")
_ADNOMINAL_CLAUSES = ("acl", "acl:relcl")
# In "the attack, which happened on Monday", the clause dates the noun.
_OCCURRENCE_VERB_STEMS = (
    *(
        "happen",
        "occur",
        "took",
        "held",
        "erupt",
        "began",
        "broke",
        "start",
        "carried",
        "staged",
        "perpetrated",
        "committed",
        "launched",
    ),
    *("scheduled", "planned", "slated", "set", "due", "kill", "left"),
)
_PHRASE_RELATIONS = split_words("compound flat goeswith fixed amod nummod advmod appos other")


@dataclass(frozen=True, eq=False)
class Attachment:
    expression: TimeExpression
    # The indices of the expression's words, and of the word that it modifies.
    indices: range
    governor: int


class ExpressionAttacher:
    """Searches outwards from a trigger, along the arcs that join words with the same time."""

    def __init__(
        self,
        sentence: ParsedSentence,
        passage: Passage,
        expressions: Sequence[TimeExpression],
        triggers: Collection[int],
    ) -> None:
        self._sentence = sentence
        self.attachments = [
            Attachment(expression, range(*words), _find_governor(sentence, range(*words)))
            for expression in expressions
            if (words := passage.get_word_range(expression.start, expression.end))
        ]
        self._attachments_by_governor: dict[int, list[Attachment]] = {}
        for attachment in self.attachments:
            self._attachments_by_governor.setdefault(attachment.governor, []).append(attachment)
        self._eventive_words = {*triggers, *self._attachments_by_governor}

    def is_report_time(self, attachment: Attachment) -> bool:
        """Return whether `attachment` dates a statement, as in "police said on Monday"."""
        return self._sentence.words[attachment.governor] in REPORTING_VERBS

    def select_adjacent_attachment(self, trigger: int) -> Attachment | None:
        """Return an attachment in the clause of `trigger` by word order, which tolerates wrong arcs."""
        sentence = self._sentence
        for attachment in self.attachments:
            between = range(trigger + 1, attachment.indices.start)
            if (
                trigger < attachment.indices.start
                and len(between) <= MAX_ADJACENT_WORD_COUNT
                and not any(_starts_clause(sentence, index) for index in between)
                and not self.is_report_time(attachment)
                and (sentence.tags[trigger] == "VB" or not self.is_background(trigger))
            ):
                return attachment
        return None

    def select_following_attachment(self, trigger: int) -> Attachment | None:
        """Return the attachment of the clause that follows `trigger`: "he fled in May after the raid"."""
        sentence = self._sentence
        for index in self.iterate_simultaneous_words(trigger, True):
            if sentence.has_child(index, ("after", "following")) and not has_delay(sentence):
                return self.select_attachment(sentence.parents[index], True)
        return None

    def is_background(self, trigger: int) -> bool:
        """Return whether `trigger` is in a phrase that places it before the main clause, or is its topic."""
        sentence, index = self._sentence, trigger
        for _ in range(MAX_BACKGROUND_DEPTH):
            if _get_markers(sentence, index) & _BACKGROUND_MARKERS or (
                sentence.relations[index] in _ADNOMINAL_CLAUSES and is_past_form(sentence, index)
            ):
                return True
            if sentence.relations[index] not in ("obl", "nmod", "conj", "obj", "compound", "appos"):
                break
            if sentence.relations[index] == "obl" and not is_past_form(sentence, sentence.parents[index]):
                break
            index = sentence.parents[index]
        return False

    def select_attachment(self, trigger: int, is_factual: bool) -> Attachment | None:
        for index in self.iterate_simultaneous_words(trigger, is_factual):
            attachments = [
                attachment
                for attachment in self._attachments_by_governor.get(index, ())
                if not self._is_separated(trigger, attachment)
            ]
            if attachments:
                return min(
                    attachments,
                    key=lambda entry: (
                        bool(entry.expression.bound),
                        entry.expression.kind == "year",
                        abs(entry.indices.start - index),
                    ),
                )
        return None

    def _is_separated(self, trigger: int, attachment: Attachment) -> bool:
        """Return whether "since" separates the two, whichever arcs the parser predicts."""
        start, end = sorted((trigger, attachment.indices.start - bool(attachment.expression.bound)))
        return "since" in self._sentence.words[start:end]

    def iterate_simultaneous_words(self, trigger: int, is_factual: bool) -> Iterator[int]:
        """Yield `trigger` and the words that share its time, in breadth-first order."""
        sentence, queue, visited = self._sentence, deque([trigger]), {trigger}
        while queue:
            yield (index := queue.popleft())
            parent = sentence.parents[index]
            if sentence.relations[index] in _ADNOMINAL_CLAUSES:
                inherits_time = is_factual and parent in self._eventive_words
            else:
                inherits_time = _inherits_time(sentence, index, is_factual)
            children = sentence.get_children(index, *RELATIONS)
            neighbours = [parent] * inherits_time + [
                child for child in children if _passes_time_to_parent(sentence, child)
            ]
            queue += (neighbour for neighbour in neighbours if neighbour not in visited)
            visited.update(neighbours)


def has_delay(sentence: ParsedSentence) -> bool:
    """Return whether `sentence` has a phrase such as "days after"."""
    return any(
        word in _DURATION_UNITS and sentence.get_word(index + 1) in ("after", "following")
        for index, word in enumerate(sentence.words)
    )


def _starts_clause(sentence: ParsedSentence, index: int) -> bool:
    word = sentence.words[index]
    is_participle = word.endswith("ing") or sentence.relations[index] == "amod"
    return word in _CLAUSE_BOUNDARIES or (sentence.tags[index] == "VB" and not is_participle)


def _find_governor(sentence: ParsedSentence, indices: range) -> int:
    index = sentence.find_head(indices.start, indices.stop)
    for _ in sentence.words:
        parent = sentence.parents[index]
        if parent == index or (parent not in indices and sentence.entity_types[parent] != "time"):
            return parent
        index = parent
    return index


def _get_markers(sentence: ParsedSentence, index: int) -> set[str]:
    return {sentence.words[child] for child in sentence.get_children(index, "case", "mark", "advmod")}


def _is_simultaneous_modifier(sentence: ParsedSentence, child: int) -> bool:
    """Return whether the clause or prepositional phrase headed by `child` has the time of its parent."""
    markers = _get_markers(sentence, child)
    if sentence.has_child(child, ("had",)):
        return False
    if "after" in markers and sentence.words[sentence.parents[child]] in _CASUALTY_WORDS:
        first_index = min(sentence.get_children(child, "case", "mark", "advmod"))
        return sentence.get_word(first_index - 1) not in _DURATION_UNITS
    if markers & _NON_SIMULTANEOUS_MARKERS:
        return False
    return sentence.relations[child] == "advcl" or not markers or bool(markers & _SIMULTANEOUS_PREPOSITIONS)


def _inherits_time(sentence: ParsedSentence, child: int, is_factual: bool) -> bool:
    """Return whether the word at `child` takes the time of its parent."""
    relation, parent = sentence.relations[child], sentence.parents[child]
    parent_word = sentence.words[parent]
    if relation in _PHRASE_RELATIONS or relation in ("conj", "aux", "cop"):
        return not sentence.has_child(child, ("had", "will", "later", "earlier", "previously"))
    if relation == "obj":
        return parent_word.startswith(_LIGHT_VERB_STEMS)
    if relation in ("nsubj", "nsubj:pass"):
        return parent_word not in REPORTING_VERBS and not parent_word.startswith(("condemn", "claim"))
    if relation == "xcomp":
        return is_factual
    if relation in ("advcl", "obl", "obl:agent", "nmod"):
        return (
            _is_simultaneous_modifier(sentence, child)
            and parent_word not in REPORTING_VERBS
            and (is_factual or relation != "advcl")
        )
    return False


def _passes_time_to_parent(sentence: ParsedSentence, child: int) -> bool:
    """Return whether a time expression on the word at `child` also dates its parent."""
    relation = sentence.relations[child]
    if sentence.words[child] in REPORTING_VERBS:
        return False
    if relation in ("advcl", "obl", "obl:agent", "nmod"):
        return _is_simultaneous_modifier(sentence, child)
    if relation in _ADNOMINAL_CLAUSES:
        return sentence.words[child].startswith(_OCCURRENCE_VERB_STEMS)
    if relation == "conj":
        return not sentence.get_children(child, "aux", "cop") or is_past_form(sentence, child)
    return relation in _PHRASE_RELATIONS or relation in ("obj", "nsubj", "xcomp")
