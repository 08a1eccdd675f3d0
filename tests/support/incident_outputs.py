"""Builds output directories whose incidents are given instead of clustered."""

import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from rolecall.outputs.incident_table import INCIDENT_FIELDS
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.writer import rebuild_output_file
from rolecall.reports.extraction import REPORT_FILENAME, render_extraction_page
from rolecall.utils.rows import group_rows
from support.factories import ARREST, ATTACK, DIE, build_text_event, write_fake_output


def write_incident_output(documents, incidents, output_directory, ontology=None):
    """Write a fake output in which each labelled event belongs to the incident that its `incident` names.

    `incidents` holds, by id, the columns that are not derived from the events.
    """
    incident_ids = [
        event["incident"]
        for document in documents
        for event in (*document["events"], *(image["event"] for image in document.get("images", [])))
    ]
    write_fake_output(documents, output_directory, ontology)
    events = pq.read_table(output_directory / "events.parquet")
    events = events.drop_columns("incident_id").append_column(
        "incident_id", pa.array(incident_ids, pa.string())
    )
    rows = []
    for incident_id, members in group_rows(events.to_pylist(), "incident_id").items():
        doc_ids = list(dict.fromkeys(event["doc_id"] for event in members))
        rows.append(
            {name: members[0][name] for name in ("incident_id", "event_type", "status", "score")}
            | {
                "doc_ids": doc_ids,
                "document_count": len(doc_ids),
                "event_count": len(members),
                "participants": [],
            }
            | incidents[incident_id]
        )
    pq.write_table(events, output_directory / "events.parquet")
    pq.write_table(
        pa.Table.from_pylist(rows, pa.schema(INCIDENT_FIELDS)), output_directory / "incidents.parquet"
    )
    rebuild_output_file(
        output_directory,
        REPORT_FILENAME,
        lambda: render_extraction_page(OutputReader(output_directory)).encode(),
    )
    return output_directory


def build_place(name, admin1, country_code, latitude, longitude, precision="town"):
    return {
        "place_name": name,
        "admin1": admin1,
        "country_code": country_code,
        "latitude": latitude,
        "longitude": longitude,
        "geo_precision": precision,
        "place_text": name,
    }


def build_participants(**roles):
    """Each role's value is a name, or a name and a count."""
    values = {role: (value, None) if isinstance(value, str) else value for role, value in roles.items()}
    return [{"role": role, "name": name, "count": count} for role, (name, count) in values.items()]


def build_document(doc_id, *labelled_sentences, **fields):
    """Each of `labelled_sentences` holds a sentence, an incident id and arguments for `build_text_event`."""
    text = "\n".join(sentence for sentence, *_ in labelled_sentences)
    events = [
        build_text_event(text, event_type, trigger, **options) | {"incident": incident_id}
        for _, incident_id, event_type, trigger, options in labelled_sentences
    ]
    return {"id": doc_id, "text": text, "events": events, **fields}


GOMA = build_place("Goma", "North Kivu", "CD", -1.674, 29.228)
FRONT = [{"text": "Ridge Front", "name": "Ridge Front"}]
INCIDENT_DOCUMENTS = [
    build_document(
        "wire",
        (
            "The Ridge Front attacked a convoy in Goma on Monday.",
            "convoy",
            ATTACK,
            "attacked",
            {"Attacker": FRONT, "Target": "convoy", "images": ["convoy.png"]},
        ),
        ("Nine guards were killed.", "guards", DIE, "killed", {"Victim": "guards", "score": 0.7}),
        ("The army denied that it bombed a clinic.", "clinic", ATTACK, "bombed", {"status": "negated"}),
        title="Convoy attacked",
        date="2024-03-05",
        images=[
            {
                "path": "convoy.png",
                "event": {
                    "type": ATTACK,
                    "arguments": [{"role": "Target", "box": [5, 5, 60, 40], "label": "truck"}],
                    "incident": "convoy",
                },
            }
        ],
    ),
    build_document(
        "daily",
        ("Twelve died in Monday’s ambush in Goma.", "convoy", ATTACK, "ambush", {}),
        (
            "The Ridge Front raided a farm in Sake on Friday.",
            "farm",
            ATTACK,
            "raided",
            {"Attacker": FRONT, "score": 0.8},
        ),
        (
            "Police arrested two men in Kenya last month.",
            "men",
            ARREST,
            "arrested",
            {"Person": "men", "score": 0.95},
        ),
        ("Someone shelled a mill.", "mill", ATTACK, "shelled", {"score": 0.6}),
        date="2024-03-09",
    ),
]
INCIDENTS = {
    "convoy": GOMA
    | {
        "summary": "Ridge Front attacked a convoy at Goma.",
        "event_date": "2024-03-04",
        "date_text": "Monday",
        "participants": build_participants(Attacker="Ridge Front", Target="a convoy"),
        "death_count": 12,
        "death_count_min": 9,
        "death_count_max": 12,
    },
    "guards": GOMA
    | {
        "summary": "Nine guards died.",
        "event_date": "2024-03-04",
        "cause_incident_id": "convoy",
        "participants": build_participants(Victim=("Nine guards", 9)),
        "death_count": 9,
    },
    "clinic": {"summary": "Did not happen: Attack (Target: a clinic).", "event_date": "2024-03-05"},
    "farm": build_place("Sake", "North Kivu", "CD", -1.574, 29.043)
    | {
        "summary": "Ridge Front attacked a farm at Sake.",
        "event_date": "2024-03-08",
        "participants": build_participants(Attacker="Ridge Front", Target="a farm"),
        "death_count": 0,
    },
    "men": build_place("Kenya", None, "KE", 1.0, 38.0, "country")
    | {
        "summary": "Police arrested two men.",
        "event_date": "2024-02",
        "participants": build_participants(Agent="Police", Person=("two men", 2)),
    },
    "mill": {"summary": "A mill was attacked."},
}


def write_fake_incident_output(directory):
    Image.new("RGB", (80, 60), "gray").save(directory / "convoy.png")
    return write_incident_output(INCIDENT_DOCUMENTS, INCIDENTS, directory / "out")
