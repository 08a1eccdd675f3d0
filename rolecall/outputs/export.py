"""`rolecall export`: writes an extraction to one file, in the format that its suffix selects."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa

from rolecall.cache.storage import require_bucket
from rolecall.errors import RolecallError, format_truncated_list, suggest_choice
from rolecall.outputs.coco import build_coco_dataset
from rolecall.outputs.event_rows import build_event_rows
from rolecall.outputs.geojson import write_geojson
from rolecall.outputs.incident_rows import build_incident_rows, describe_repeated_counts
from rolecall.outputs.labelled_documents import build_labelled_documents
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.spreadsheets import write_csv, write_xlsx
from rolecall.outputs.status_counts import describe_uncounted_events
from rolecall.outputs.writer import PHOTOS_DIRECTORY, Destination, list_written_files, translate_write_errors
from rolecall.utils.atomic_files import write_atomically
from rolecall.utils.formatting import format_count
from rolecall.utils.json_lines import serialize_json_line
from rolecall.utils.rows import Row
from rolecall.utils.temporary_directories import create_temporary_directory

FORMATS = {".csv": "csv", ".xlsx": "xlsx", ".jsonl": "jsonl", ".json": "coco", ".geojson": "geojson"}
# By table, the formats that can hold it. A format's default table is the first that lists it.
TABLE_FORMATS = {"events": ("csv", "xlsx", "jsonl", "coco"), "incidents": ("csv", "xlsx", "geojson")}


def export_results(
    reader: OutputReader,
    target: Destination,
    *,
    file_format: str | None = None,
    table: str | None = None,
    force: bool = False,
    is_temporary_copy: bool = False,
) -> str:
    """Write the extraction in `reader` to `target`, and return a summary for the user.

    `table` is a key of TABLE_FORMATS.
    `force` allows replacing `target`. `is_temporary_copy` means that `reader` opened a download of a URL.
    """
    reader.require_extraction()
    if not (file_format := file_format or FORMATS.get(target.suffix.lower())):
        raise RolecallError(
            f"--out {target} has no known suffix. End it in .csv, .xlsx, .geojson, .jsonl "
            "or, for COCO, .json."
        )
    if file_format not in FORMATS.values():
        raise RolecallError(
            f"--format {file_format!r} is unknown. {suggest_choice(file_format, FORMATS.values())}"
        )
    table = _resolve_table(table, file_format)
    _prepare_target(target, force)
    with _stage_export(target, force) as staged_file:
        if file_format in ("csv", "xlsx", "geojson"):
            summary, notes = _write_rows(reader, table, file_format, target, staged_file)
        elif not isinstance(target, Path):
            raise RolecallError(f"{file_format} refers to local photo files. Give --out a local path.")
        elif is_temporary_copy and (reader.path / PHOTOS_DIRECTORY).is_dir():
            raise RolecallError(
                f"{file_format} refers to local photo files, but these photos are at a URL. "
                "Download the output directory first."
            )
        else:
            photos = reader.locate_photos()
            write_file = _write_documents if file_format == "jsonl" else _write_boxes
            summary = write_file(reader, photos, target, staged_file)
            notes = _describe_missing_photos(reader, photos)
    hint = ' (correct each and set "checked": true to use it as labels)' if file_format == "jsonl" else ""
    return "\n".join([f"Wrote {summary} to {target}{hint}", *notes])


def _resolve_table(table: str | None, file_format: str) -> str:
    """Return `table`, or the default table of `file_format`. Raise if that format can't hold it."""
    table = table or next(name for name, formats in TABLE_FORMATS.items() if file_format in formats)
    if table not in TABLE_FORMATS:
        raise RolecallError(f"--table {table!r} can't be exported. {suggest_choice(table, TABLE_FORMATS)}")
    if file_format not in TABLE_FORMATS[table]:
        raise RolecallError(
            f"--table {table} can't be written as {file_format}. "
            f"Use one of: {', '.join(TABLE_FORMATS[table])}."
        )
    return table


def _write_rows(
    reader: OutputReader, table: str, file_format: str, target: Destination, staged_file: Path
) -> tuple[str, list[str]]:
    """Write one row or feature for each event or incident. Return their count as text, and notes."""
    is_incidents = table == "incidents"
    rows = build_incident_rows(reader) if is_incidents else build_event_rows(reader, drop_empty_counts=True)
    writers: dict[str, Callable[[pa.Table, Path], list[str]]] = {
        "csv": write_csv,
        "xlsx": partial(write_xlsx, sheet_name=table),
        "geojson": write_geojson,
    }
    with _translate_os_errors(target):
        notes = writers[file_format](rows, staged_file)
    notes += [f"{line} (the last rows)" for line in describe_uncounted_events(rows["status"].to_pylist())]
    notes += describe_repeated_counts(rows) if is_incidents else []
    return format_count(len(rows), table.removesuffix("s")), notes


def _write_documents(
    reader: OutputReader, photos: dict[str, list[Row]], target: Path, staged_file: Path
) -> str:
    documents = list(build_labelled_documents(reader, photos, target.parent))
    with _translate_os_errors(target), staged_file.open("wb") as stream:
        stream.writelines(map(serialize_json_line, documents))
    return format_count(len(documents), "document")


def _write_boxes(reader: OutputReader, photos: dict[str, list[Row]], target: Path, staged_file: Path) -> str:
    dataset = build_coco_dataset(reader, photos, target.parent)
    with _translate_os_errors(target):
        staged_file.write_text(json.dumps(dataset), encoding="ascii")
    return (
        f"{format_count(len(dataset['annotations']), 'annotation')} "
        f"on {format_count(len(dataset['images']), 'photo')}"
    )


def _describe_missing_photos(reader: OutputReader, photos: dict[str, list[Row]]) -> list[str]:
    files = {(photo["doc_id"], photo["image"]): photo["file"] for rows in photos.values() for photo in rows}
    events = reader.read("events", ["doc_id", "image"]).drop_null().to_pylist()
    names_by_cause = {
        "Omitted, since the run could not read them": [
            event["image"] for event in events if (event["doc_id"], event["image"]) not in files
        ],
        "Referenced, but missing from the disk": [
            str(file) for file in dict.fromkeys(files.values()) if not file.is_file()
        ],
    }
    return [f"{cause}: {format_truncated_list(names, 3)}" for cause, names in names_by_cause.items() if names]


@contextmanager
def _translate_os_errors(target: Destination) -> Iterator[None]:
    """Report an `OSError` as a failure to write `target`. Other exceptions propagate unchanged."""
    try:
        yield
    except OSError:
        with translate_write_errors(target):
            raise


def _prepare_target(target: Destination, force: bool) -> None:
    """Raise if `target` must not be replaced. Otherwise create its directory, or check its bucket."""
    with translate_write_errors(target):
        if target.name in list_written_files(target.parent):
            raise RolecallError(f"--out {target} is one of a run's output files. Choose another name.")
        if target.exists() and not target.is_file():
            raise RolecallError(f"--out {target} is not a regular file. Name a file, such as events.xlsx.")
        if (os.path.lexists(target) if isinstance(target, Path) else target.exists()) and not force:
            raise RolecallError(f"--out {target} exists. Choose another name, or replace it with --force.")
        if isinstance(target, Path):
            target.parent.mkdir(parents=True, exist_ok=True)
        else:
            require_bucket(target.fs, target.path)


@contextmanager
def _stage_export(target: Destination, force: bool) -> Iterator[Path]:
    """Yield a local path whose content replaces `target` if the block succeeds."""

    def move_to_target(source: str, destination: str) -> None:
        with translate_write_errors(target):
            # Another process may have created the file since `_prepare_target`.
            Path(destination).touch(exist_ok=force)
            Path(source).replace(destination)

    if isinstance(target, Path):
        with write_atomically(target, move=move_to_target) as partial_path:
            yield Path(partial_path)
    else:
        with create_temporary_directory() as staging_directory:
            yield (staged_file := Path(staging_directory, target.name))
            with translate_write_errors(target):
                target.fs.pipe_file(target.path, staged_file.read_bytes())
