"""A sample of descriptions for people to rate, as in GenEARL's section 5.3."""

from pathlib import Path

import pyarrow as pa

from rolecall.config.ontology import Ontology
from rolecall.core.documents import Document
from rolecall.core.geometry import SAME_BOX_IOU, compute_iou
from rolecall.core.photos import THUMBNAIL_SIDE, Photo, create_thumbnail, open_photo
from rolecall.errors import RolecallError
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.spreadsheets import write_csv
from rolecall.outputs.writer import Destination, check_output, write_output
from rolecall.reports.rendering import encode_data_url, render_template
from rolecall.utils.formatting import format_count
from rolecall.utils.hashing import hash_json
from rolecall.utils.rows import Row
from rolecall.utils.temporary_directories import create_temporary_directory

RATINGS_FILENAME, REPORT_FILENAME, PREDICTIONS_FILENAME = "ratings.csv", "report.html", "model-answers.csv"


def write_rating_sample(
    output_reader: OutputReader,
    gold_documents: list[Document],
    ontology: Ontology,
    output_directory: Destination,
    *,
    size: int,
    seed: int,
) -> str:
    """Write `size` descriptions to rate. Predicted roles go to a separate file to avoid biasing raters."""
    output_reader.require_extraction()
    check_output(output_directory, "rate", [RATINGS_FILENAME, REPORT_FILENAME, PREDICTIONS_FILENAME])
    sample_rows = sorted(
        _collect_descriptions(output_reader, gold_documents),
        key=lambda row: hash_json(seed, row["event_id"], row["box"]),
    )[:size]
    if not sample_rows:
        raise RolecallError(
            f"{output_reader.path} has no description of a box that has a gold role. "
            "Extract the gold file with --set image_roles=genearl --given events,boxes."
        )
    for row_number, row in enumerate(sample_rows, 1):
        try:
            pixels = open_photo(row["file"], THUMBNAIL_SIDE)
        except RolecallError as error:
            raise RolecallError(f"{row['file']}: {error}") from error
        row |= {
            "number": row_number,
            "rating": "",
            "template": ontology.events[row["event_type"]].template,
            "photo": Photo("", row["file"], pixels.width, pixels.height),
            "url": encode_data_url("image/jpeg", create_thumbnail(pixels)),
        }
    with create_temporary_directory() as temporary_directory:
        files: dict[str, bytes | Path] = {
            REPORT_FILENAME: render_template("rating.html", rows=sample_rows).encode()
        }
        for file_name, columns in (
            (RATINGS_FILENAME, "gold_role description rating"),
            (PREDICTIONS_FILENAME, "event_id box gold_role role"),
        ):
            table = pa.table(
                {column: [row[column] for row in sample_rows] for column in ("number", *columns.split())}
            )
            write_csv(table, file := Path(temporary_directory, file_name))
            files[file_name] = file
        write_output(
            output_directory, {"flow": "rate", "predicted": str(output_reader.path), "seed": seed}, files
        )
    return (
        f"{format_count(len(sample_rows), 'description')} to "
        f"rate: open {output_directory / REPORT_FILENAME}, and fill in a copy of {RATINGS_FILENAME}."
    )


def _collect_descriptions(output_reader: OutputReader, gold_documents: list[Document]) -> list[Row]:
    events = {row["event_id"]: row for row in output_reader.read("events").to_pylist()}
    photo_files = {
        (row["doc_id"], row["image"]): row["file"]
        for rows in output_reader.locate_photos().values()
        for row in rows
    }
    gold_events = {
        (document.id, image.path): image.event for document in gold_documents for image in document.images
    }
    threshold, rows = output_reader.record["settings"]["box_threshold"], []
    for row in output_reader.read("candidates").to_pylist():
        image_key, predicted_event = (row["doc_id"], row["image"]), events[row["event_id"]]
        if (
            row.get("description")
            and (event := gold_events.get(image_key))
            and event.type == predicted_event["event_type"]
        ):
            rows += [
                {
                    **row,
                    "role": row["role"] if row["score"] >= threshold else None,
                    "gold_role": argument.role,
                    "event_type": event.type,
                    "caption": predicted_event.get("description"),
                    "file": photo_files[image_key],
                }
                for argument in event.arguments
                if compute_iou(argument.box, row["box"]) >= SAME_BOX_IOU
            ][:1]
    return rows
