"""The extent of the noun phrase around a head word."""

from rolecall.core.words import WordRange
from rolecall.extraction.participants.syntax import ParsedSentence

PREMODIFIER_RELATIONS = ("det", "amod", "nummod", "compound", "nmod:poss", "nmod:desc", "goeswith")
NESTED_RELATIONS = (*PREMODIFIER_RELATIONS, "flat", "advmod", "fixed")
# They precede a number, and the parser attaches them inconsistently.
APPROXIMATORS = (
    *(("at", "least"), ("at", "most"), ("more", "than"), ("fewer", "than"), ("less", "than"), ("up", "to")),
    *(("as", "many", "as"), ("nearly",), ("almost",), ("about",), ("some",), ("roughly",)),
)
QUANTITY_NOUNS = ("dozens", "scores", "tens", "hundreds", "thousands", "millions")
MAX_DEPTH = 4


def find_noun_phrase(sentence: ParsedSentence, head: int, trigger_index: int | None = None) -> WordRange:
    """Return `head` with its premodifiers and its "of" complement, unless that contains `trigger_index`."""
    start, end = _find_extent(sentence, head, MAX_DEPTH)
    is_plural = sentence.tags[head] == "NNS"
    for _ in range(MAX_DEPTH):
        complements = sentence.get_children(head, "nmod") if sentence.get_word(end) == "of" else []
        if not (complements := [index for index in complements if index > end]):
            break
        head = complements[0]
        complement_start, complement_end = _find_extent(sentence, head, MAX_DEPTH)
        if complement_start > end + 1 or trigger_index in range(end, complement_end):
            break
        end = complement_end
    if sentence.tags[start] == "CD" or is_plural:
        start = _find_number_start(sentence, start)
    if sentence.tags[start] in ("CD", "DT") or sentence.words[start] in QUANTITY_NOUNS:
        for words in APPROXIMATORS:
            if tuple(sentence.words[max(0, start - len(words)) : start]) == words and (
                sentence.relations[start - 1] != "case" or len(words) > 1
            ):
                return start - len(words), end
    return start, end


def find_partitive_head(sentence: ParsedSentence, head: int) -> int:
    """Return the index of the quantifier in "three of the men" for `head` "men", or else `head`."""
    for _ in range(MAX_DEPTH):
        index = find_noun_phrase(sentence, head)[0] - 2
        if index < 0 or sentence.words[index + 1] != "of" or sentence.tags[head] in ("NN", "NNP"):
            break
        word = sentence.words[index]
        if sentence.tags[index] != "CD" and word not in (*QUANTITY_NOUNS, "some", "many", "most", "several"):
            break
        has_number = "CD" in sentence.tags[index + 2 : head]
        # In "Vale was one of three people who died", the clause is about all three.
        is_example = (
            word == "one"
            and has_number
            and (sentence.relations[index] == "appos" or bool(sentence.get_children(index, "cop")))
        )
        if is_example or sentence.entity_types[index] == "time":
            break
        head = index
    return head


def _find_number_start(sentence: ParsedSentence, start: int) -> int:
    """Extend `start` over the number words before it, which the parser may detach: "two hundred and five"."""
    while start > 0:
        is_after_hundred = (
            sentence.get_word(start - 2) in ("hundred", "thousand") and sentence.tags[start] == "CD"
        )
        index = start - 1 - (sentence.words[start - 1] == "and" and is_after_hundred)
        if (
            sentence.tags[index] != "CD"
            or not sentence.words[index].isalpha()
            or sentence.entity_types[index] == "time"
        ):
            break
        start = index
    return start


def _find_extent(sentence: ParsedSentence, head: int, depth: int) -> WordRange:
    start, end = head, head + 1
    relations = (*PREMODIFIER_RELATIONS, "flat") if depth == MAX_DEPTH else NESTED_RELATIONS
    if sentence.tags[head] == "CD":
        relations = NESTED_RELATIONS
    for child in sentence.get_children(head, *relations) if depth else ():
        child_start, child_end = _find_extent(sentence, child, depth - 1)
        if child < head and not _contains_boundary(sentence, child_end, head):
            start = min(start, child_start)
        elif child > head and sentence.relations[child] in ("flat", "goeswith") and child_start <= end + 1:
            end = max(end, child_end)
    while (
        sentence.is_attached(start) and sentence.is_attached(start - 1) and sentence.words[start - 1] == "-"
    ):
        start -= 2
    while sentence.get_word(end) == "-" and sentence.is_attached(end) and sentence.is_attached(end + 1):
        end += 2
    return start, end


def _contains_boundary(sentence: ParsedSentence, start: int, end: int) -> bool:
    """Return whether the words between a premodifier and its head include a clause or phrase boundary."""
    return any(
        sentence.words[index] in (":", ";", "—", "–")
        or (sentence.relations[index] in ("root", "aux", "cop", "mark") and not sentence.is_attached(index))
        for index in range(start, end)
    )
