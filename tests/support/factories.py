"""Builds output directories without a model, by treating the labels of documents as predictions."""

import tempfile
import uuid
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
from PIL import Image

from rolecall.cache.store import Store
from rolecall.config.ontology import load_ontology
from rolecall.config.settings import Settings
from rolecall.core.documents import Detection, Document, Problem
from rolecall.core.events import BoxCandidate, Mention, PhotoEvent, Predictions, TextEvent
from rolecall.core.sentences import find_sentence_index
from rolecall.flows.pipelines.ingestion import ingest_documents
from rolecall.outputs.incident_table import DATE_COLUMNS, PLACE_COLUMNS, REPORT_INDEX_COLUMN
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.table_writer import TableWriter
from rolecall.outputs.tables import build_tables
from rolecall.outputs.thumbnails import ThumbnailSelector
from rolecall.outputs.writer import rebuild_output_file, write_output
from rolecall.reports.extraction import REPORT_FILENAME, render_extraction_page
from rolecall.runtime.context import RunContext

ANNOTATION_COLUMNS = {
    "events": pa.schema({"status": pa.string()} | DATE_COLUMNS | PLACE_COLUMNS),
    "arguments": pa.schema({"phrase": pa.string(), "name": pa.string(), "count": pa.int64()}),
}


def build_text_event(text, event_type, trigger, score=0.9, images=(), status="happened", **roles):
    """Return an event at the first `trigger`. Each role is filled by its first match from that line on.

    A role's value is the argument's text, or a list of dicts with `text` and optional annotation columns.
    """

    def find_span(words):
        start = text.index(words, text.rfind("\n", 0, text.index(trigger)) + 1)
        return {"start": start, "end": start + len(words)}

    arguments = [
        {"role": role, **fields, **find_span(fields["text"])}
        for role, value in roles.items()
        for fields in ([{"text": value}] if isinstance(value, str) else value)
    ]
    return {
        "type": event_type,
        "score": score,
        "status": status,
        **find_span(trigger),
        "arguments": arguments,
        "images": list(images),
    }


def write_fake_output(documents, output_directory, ontology=None, problems=()):
    """Write the output of `extract` for `documents`, and return the arguments of `render_extraction_page`.

    Photo paths are relative to the parent of `output_directory`. An event may have a `score`, and a box
    argument a `label` and a `description`.
    """
    context = RunContext(Settings(), Store(f"memory://{uuid.uuid4().hex}"))
    collection = ingest_documents(
        context,
        [
            Document(**fields, source=f"{fields['id']}.jsonl", base_directory=output_directory.parent)
            for fields in documents
        ],
    )
    predictions = Predictions([], [], [], [])
    for fields, article in zip(documents, collection.articles, strict=True):
        add_labels_as_predictions(fields, article, predictions)
    tables = build_tables(collection.articles, predictions, context.settings)
    tables["thumbnails"] = ThumbnailSelector().build_rows(collection, tables["events"])
    event_types = (ontology or load_ontology()).events
    record = {
        "flow": "extract",
        "time": datetime.now(UTC).isoformat(),
        "inputs": ["news"],
        "roles": {},
        "templates": {name: event_type.template for name, event_type in event_types.items()},
        **context.build_record(),
    }
    with (
        tempfile.TemporaryDirectory() as table_directory,
        TableWriter(Path(table_directory), ANNOTATION_COLUMNS) as writer,
    ):
        incidents = [
            build_single_event_incident(event, index) for index, event in enumerate(tables["events"])
        ]
        writer.write_batch(tables)
        writer.write_incidents(incidents, str)
        writer.finish_tables([*problems, *collection.problems])
        write_output(output_directory, record, writer.files)
    rebuild_output_file(
        output_directory,
        REPORT_FILENAME,
        lambda: render_extraction_page(OutputReader(output_directory)).encode(),
    )
    return (OutputReader(output_directory),)


def build_single_event_incident(event, index):
    """Set the report index of the row `event`, and return the row of an incident that holds only it."""
    event[REPORT_INDEX_COLUMN] = index
    return {name: event[name] for name in ("event_type", "status", "score")} | {
        "incident_id": str(index),
        "summary": event["event_type"],
        "participants": [],
        "doc_ids": [event["doc_id"]],
        "document_count": 1,
        "event_count": 1,
    }


def add_labels_as_predictions(fields, article, predictions):
    image_events = {}
    for image_fields, image in zip(fields.get("images", []), article.document.images, strict=True):
        if image.event:
            boxes = [
                BoxCandidate(
                    Detection(box=argument["box"], label=argument.get("label")),
                    argument["role"],
                    0.8,
                    argument.get("description"),
                )
                for argument in image_fields["event"]["arguments"]
            ]
            image_events[image.path] = PhotoEvent(article, image, image.event.type, 0.6, boxes, "rules")
            image_events[image.path].annotations["status"] = "happened"
    predictions.photo_events += image_events.values()
    for event_fields, event in zip(fields.get("events", []), article.document.events, strict=True):
        sentence = article.sentences[find_sentence_index(article.sentences, event.start)]
        mentions = [
            Mention(argument.start, argument.end, (0, 0), argument.role, 0.8) for argument in event.arguments
        ]
        for mention, argument in zip(mentions, event_fields["arguments"], strict=True):
            mention.annotations = {name: argument.get(name) for name in ANNOTATION_COLUMNS["arguments"].names}
        text_event = TextEvent(
            article, sentence, event.type, event_fields["score"], event.start, event.end, (0, 0), mentions
        )
        text_event.annotations["status"] = event_fields.get("status", "happened")
        predictions.text_events.append(text_event)
        predictions.links += [(text_event, image_events[path], 0.7) for path in event.images]


ATTACK, ARREST = "Conflict:Attack", "Justice:Arrest-Jail"
PORT = "😀 Rebels attacked a convoy in Kestria.\r\nPolice arrested the rebels in Kestria.\nCafé owners slept."
TOWN = "They shelled a school in Valdoria.\nThe rebels bombed police in São Brás."
NEWS = [
    {
        "id": "port",
        "title": "Trouble at the port",
        "date": "2024-03-05",
        "text": PORT,
        "events": [
            build_text_event(
                PORT,
                ATTACK,
                "attacked",
                0.95,
                ["port.png"],
                Attacker="Rebels",
                Target="convoy",
                Place="Kestria",
            ),
            build_text_event(
                PORT, ARREST, "arrested", 0.75, Agent="Police", Person="rebels", Place="Kestria"
            ),
        ],
        "images": [
            {
                "path": "port.png",
                "caption": "Smoke over the road.",
                "event": {
                    "type": ATTACK,
                    "arguments": [
                        {
                            "role": "Target",
                            "box": [5, 5, 60, 40],
                            "label": "truck",
                            "description": "A burnt lorry.",
                        }
                    ],
                },
            }
        ],
    },
    {
        "id": "town",
        "date": "2024-07-20T09:30:00+02:00",
        "text": TOWN,
        "events": [
            build_text_event(
                TOWN, ATTACK, "shelled", 0.85, Attacker="They", Target="school", Place="Valdoria"
            ),
            build_text_event(
                TOWN, ATTACK, "bombed", 0.99, Attacker="rebels", Target="police", Place="São Brás"
            ),
        ],
    },
    {"id": "weather", "text": "It rained."},
]


def write_fake_news_output(directory):
    Image.new("RGB", (80, 60), "gray").save(directory / "port.png")
    write_fake_output(NEWS, directory / "out", problems=[Problem("scan.pdf", "It has no text.")])
    return directory / "out"


DIE = "Life:Die"
SIEGE = (
    "Police did not arrest the mayor.\n"
    "Tom Vale led the rebels. He attacked a convoy in Kestria.\n"
    "The army threatened to bomb Valdoria.\n"
    "Two guards and a driver were killed."
)
SIEGE_DOCUMENT = {
    "id": "siege",
    "text": SIEGE,
    "events": [
        build_text_event(
            SIEGE,
            ARREST,
            "arrest",
            status="negated",
            Agent="Police",
            Person=[{"text": "mayor", "phrase": "the mayor", "name": "Ada Roe", "count": 1}],
        ),
        build_text_event(
            SIEGE,
            ATTACK,
            "attacked",
            Attacker=[
                {"text": text, "phrase": text, "name": "Tom Vale", "count": 1} for text in ("He", "Vale")
            ],
            Target=[{"text": "convoy", "phrase": "a convoy"}],
            Place="Kestria",
        ),
        build_text_event(SIEGE, ATTACK, "bomb", status="planned", Attacker="army", Target="Valdoria"),
        build_text_event(
            SIEGE,
            DIE,
            "killed",
            Victim=[
                {"text": "guards", "phrase": "Two guards", "count": 2},
                {"text": "driver", "phrase": "a driver", "count": 1},
            ],
        ),
    ],
}


def write_fake_siege_output(directory):
    """Write an output with names, counts, a negated event and a planned event."""
    write_fake_output([SIEGE_DOCUMENT], directory / "out")
    return directory / "out"
