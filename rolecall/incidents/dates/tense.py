"""Reads a word's tense and definiteness from the parse."""

from rolecall.extraction.participants.lexicon import split_words
from rolecall.extraction.participants.syntax import ParsedSentence

_FUTURE_AUXILIARIES = split_words("will shall 'll would could may might should must")
_PAST_AUXILIARIES = split_words("was were had")
_PRESENT_AUXILIARIES = split_words("has have 've")
_DEFINITE_DETERMINERS = split_words("the this that these those")
_IRREGULAR_PAST_FORMS = split_words("""
    was were had said told took left shot threw blew met fled struck hit went came began broke held led made
    gave found caught fought flew drove fell lost paid sent sold bought spoke wrote won set ran sank stole
    withdrew brought saw got beat tore swept shook slain rose stood sat kept put cut shut""")


def list_auxiliaries(sentence: ParsedSentence, index: int) -> set[str]:
    """Return the auxiliaries of the word at `index`, or those of the verb that it is coordinated with."""
    auxiliaries = {sentence.words[child] for child in sentence.get_children(index, "aux", "cop")}
    if auxiliaries or sentence.relations[index] != "conj":
        return auxiliaries
    return {sentence.words[child] for child in sentence.get_children(sentence.parents[index], "aux", "cop")}


def is_future(sentence: ParsedSentence, governor: int, status: str | None) -> bool:
    """Return whether a time expression that modifies the word at `governor` points forward."""
    auxiliaries = list_auxiliaries(sentence, governor)
    if sentence.relations[governor] == "xcomp":
        auxiliaries |= list_auxiliaries(sentence, sentence.parents[governor])
    if "will" in auxiliaries:
        return True
    # "Was due to meet on Monday" and "may have died on Monday" are in the past.
    if auxiliaries & (_PAST_AUXILIARIES | _PRESENT_AUXILIARIES):
        return status == "planned" and not auxiliaries & _PAST_AUXILIARIES
    return status == "planned" or (status != "happened" and bool(auxiliaries & _FUTURE_AUXILIARIES))


def is_past_form(sentence: ParsedSentence, index: int) -> bool:
    """Return whether the word at `index` is a verb in the past tense, or a past participle without "is"."""
    word, auxiliaries = sentence.words[index], list_auxiliaries(sentence, index)
    if auxiliaries:
        return bool(auxiliaries & {*_PAST_AUXILIARIES, "did"})
    return word in _IRREGULAR_PAST_FORMS or (sentence.tags[index] == "VB" and word.endswith("ed"))


def is_present_perfect(sentence: ParsedSentence, index: int) -> bool:
    auxiliaries = list_auxiliaries(sentence, index)
    return bool(auxiliaries & _PRESENT_AUXILIARIES) and not auxiliaries & _FUTURE_AUXILIARIES


def is_present_progressive(sentence: ParsedSentence, index: int) -> bool:
    has_auxiliary = not list_auxiliaries(sentence, index).isdisjoint(("is", "are"))
    return has_auxiliary and sentence.words[index].endswith("ing")


def is_simple_past(sentence: ParsedSentence, index: int | None) -> bool:
    return (
        index is not None and is_past_form(sentence, index) and "had" not in list_auxiliaries(sentence, index)
    )


def is_definite_noun(sentence: ParsedSentence, index: int) -> bool:
    return sentence.tags[index] != "VB" and sentence.has_child(index, _DEFINITE_DETERMINERS)
