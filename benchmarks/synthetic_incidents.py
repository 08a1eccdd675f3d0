"""Generates the rows that clustering reads, for any number of events, without running a model."""

import random
from datetime import date, timedelta
from itertools import batched

DOCUMENTS_PER_BATCH, EVENTS_PER_DOCUMENT, REPORTS_PER_STORY = 1000, 4, 5
TOWN_COUNT, DAY_COUNT, VOCABULARY_SIZE, WORDS_PER_SENTENCE = 500, 365, 20_000, 20
# Each event's type, trigger and role. Only the first has a date and a place.
EVENTS = (
    ("Conflict:Attack", "attacked", "Target"),
    ("Life:Die", "killed", "Victim"),
    ("Conflict:Attack", "attack", "Attacker"),
    ("Justice:Arrest-Jail", "arrested", "Person"),
)


def generate_batches(event_count, *, is_one_incident):
    """Yield the tables of each batch. With `is_one_incident`, all documents are copies of one."""
    for indices in batched(range(event_count // EVENTS_PER_DOCUMENT), DOCUMENTS_PER_BATCH, strict=False):
        tables = {"documents": [], "events": [], "arguments": [], "links": []}
        for index in indices:
            seeds = (0, 0) if is_one_incident else (f"story {index // REPORTS_PER_STORY}", index)
            append_document(tables, f"document-{index}", *map(random.Random, seeds))
        yield tables


def sample_words(generator, count):
    """Return words with Zipf-distributed frequencies."""
    return [f"w{int(VOCABULARY_SIZE ** generator.random())}" for _ in range(count)]


def append_document(tables, doc_id, story_random, document_random):
    day = (date(2024, 1, 1) + timedelta(story_random.randrange(DAY_COUNT))).isoformat()
    town_id, text = story_random.randrange(TOWN_COUNT), ""
    date_and_place = {"event_date": day, "place_name": f"T{town_id}", "geonames_id": town_id}
    date_and_place |= {"geo_precision": "town", "country_code": f"C{town_id % 20}"}
    for index, (event_type, trigger, role) in enumerate(EVENTS):
        name, event_id = f"N{story_random.randrange(VOCABULARY_SIZE)}", f"{doc_id}#{index}"
        words = [
            word
            for source in (story_random, document_random)
            for word in sample_words(source, WORDS_PER_SENTENCE // 2)
        ]
        start, text = len(text), f"{text}{trigger} {name} in T{town_id} {' '.join(words)}. "
        tables["events"].append(
            {"doc_id": doc_id, "event_id": event_id, "event_type": event_type, "modality": "text"}
            | {
                "status": "happened",
                "score": 0.9,
                "start": start,
                "end": start + len(trigger),
                "text": trigger,
            }
            | {"sentence_span": (start, len(text)), "trigger_signature": story_random.randbytes(96)}
            | (date_and_place if index == 0 else {})
        )
        tables["arguments"].append(
            {"event_id": event_id, "role": role, "text": name, "phrase": name, "name": name, "count": 1}
        )
    tables["documents"].append({"doc_id": doc_id, "text": text, "date": day})
