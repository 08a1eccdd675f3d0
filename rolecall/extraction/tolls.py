"""Reads the number in "the death toll rose to 40" as an argument. The heads score it too low."""

from collections import defaultdict

from rolecall.config.ontology import Ontology
from rolecall.core.collection import Sentence
from rolecall.core.events import Mention, TextEvent
from rolecall.extraction.participants.counts import UNITS, YEAR, is_number_word
from rolecall.extraction.participants.lexicon import split_words

METHOD = "toll"
MAX_DISTANCE_WORDS = 20
# The word before "toll". Any other, as in "road toll" or "a heavy toll", may not denote deaths.
TOLL_MODIFIERS = split_words("death the confirmed official")
CHANGE_VERBS = split_words("rose risen rises rise climbed climbs grew grown jumped increased raised brought")
VALUE_VERBS = split_words("reached reaches hit hits passed passes topped tops exceeded surpassed is was")
LEVEL_VERBS = split_words("stands stood put puts")
QUALIFIERS = split_words("at least more than over about around nearly almost now")


def add_toll_arguments(events: list[TextEvent], ontology: Ontology, *, add_events: bool) -> list[TextEvent]:
    """Return `events` in document order, with each toll as an argument with its event's score.

    Only documents with an event whose type has a `death_role` are searched. If `add_events` is set, a toll
    that is not a trigger becomes an event with the type and score of the document's best such event.
    """
    events_by_document = defaultdict(list)
    for event in events:
        events_by_document[event.article.document.id].append(event)
    for document_events in events_by_document.values():
        death_events = {
            (event.sentence.start, event.words[1] - 1): event
            for event in document_events
            if ontology.events[event.type].death_role
        }
        if not death_events:
            continue
        best_event = max(death_events.values(), key=lambda event: event.score)
        for sentence in best_event.article.sentences:
            if not (indices := _find_toll(sentence)):
                continue
            toll_index, number_index = indices
            passage = sentence.passage
            toll_event = death_events.get((sentence.start, toll_index - 1)) or death_events.get(
                (sentence.start, toll_index)
            )
            if not toll_event and add_events:
                start, end = passage.words[toll_index]
                trigger = (toll_index, toll_index + 1)
                toll_event = TextEvent(
                    best_event.article, sentence, best_event.type, best_event.score, start, end, trigger
                )
                document_events.append(toll_event)
                document_events.sort(key=lambda event: event.start)
            if toll_event:
                words, role = (number_index, number_index + 1), ontology.events[toll_event.type].death_role
                toll_event.candidates = [
                    *(
                        mention
                        for mention in toll_event.candidates
                        if number_index not in range(*mention.words)
                    ),
                    Mention(*passage.get_offsets(words), words, role, toll_event.score, {"method": METHOD}),
                ]
    return [event for document_events in events_by_document.values() for event in document_events]


def _find_toll(sentence: Sentence) -> tuple[int, int] | None:
    """Return the word indices of "toll" and of its value in `sentence`, or None."""
    if "toll" not in sentence.text[sentence.start : sentence.end].lower():
        return None
    words = [piece.strip().lower() for piece in sentence.pieces]
    if "toll" not in words[1:] or words[(toll_index := words.index("toll", 1)) - 1] not in TOLL_MODIFIERS:
        return None
    if not sentence.partition_start <= sentence.passage.words[toll_index][0] < sentence.partition_end:
        return None
    for index in range(toll_index + 2, min(toll_index + MAX_DISTANCE_WORDS, len(words))):
        if not is_number_word(words[index]) or UNITS.intersection(words[index + 1 : index + 2]):
            continue
        preceding_words = [word for word in words[:index] if word not in QUALIFIERS]
        follows_value_verb = preceding_words[-1] in VALUE_VERBS
        follows_change = preceding_words[-1] == "to" and not CHANGE_VERBS.isdisjoint(preceding_words)
        follows_level = words[index - 1] in QUALIFIERS and not LEVEL_VERBS.isdisjoint(preceding_words)
        if (follows_value_verb or follows_change or follows_level) and not YEAR.fullmatch(words[index]):
            return toll_index, index
    return None
