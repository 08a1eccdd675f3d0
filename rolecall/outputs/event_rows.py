"""The `event_rows` view: one row for each event, with one column for each role."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from rolecall.core.sentences import find_sentence_index, split_sentences
from rolecall.outputs.event_summaries import summarize_event
from rolecall.outputs.participants import (
    PARTICIPANT_COLUMNS,
    Participant,
    format_box,
    group_participants,
    sum_counts,
)
from rolecall.outputs.reader import OutputReader
from rolecall.outputs.status_counts import sort_by_status
from rolecall.utils.rows import Row, group_rows

LEADING_COLUMNS = (
    "doc_id",
    "title",
    "date",
    "event_type",
    "modality",
    "score",
    "trigger",
    "status",
    "event_summary",
)
TRAILING_COLUMNS = ("sentence", "image", "start", "end", "event_id", "linked_events", "source")
VALUE_SEPARATOR = "; "
_NUMERIC_TYPES = {"score": pa.float64(), "start": pa.int64(), "end": pa.int64()}

# By event id and the four box coordinates, the detector's class.
type BoxLabels = dict[tuple[object, ...], str | None]


def build_event_rows(reader: OutputReader, *, drop_empty_counts: bool = False) -> pa.Table:
    """Join the tables of an extraction into one row for each event, with the counted events first.

    Each role has a column of labels and an integer column `{role}_count`, which `drop_empty_counts` omits if
    it is all null. Other added columns of `arguments` give a string column `{role}_{column}` for each role.
    Added columns of `events` precede the roles, and those of `documents` come last. Both keep their types.
    """
    reader.require_extraction()
    documents, events = reader.read("documents"), reader.read("events")
    document_columns = reader.list_added_columns("documents")
    event_columns = [name for name in reader.list_added_columns("events") if name != "status"]
    rows = sort_by_status(
        _join_tables(reader, documents.drop_columns(document_columns), events.drop_columns(event_columns))
    )
    used_names = {*LEADING_COLUMNS, *TRAILING_COLUMNS}

    def take_columns(table: pa.Table, names: list[str], index_key: str, suffix: str) -> dict[str, pa.Array]:
        indices = pa.array([row[index_key] for row in rows], pa.int64())
        return {make_unique_name(name, suffix, used_names): table[name].take(indices) for name in names}

    return pa.table(
        _build_fixed_columns(rows, LEADING_COLUMNS)
        | take_columns(events, event_columns, "event_index", "event")
        | _build_role_columns(reader, rows, used_names, drop_empty_counts)
        | _build_fixed_columns(rows, TRAILING_COLUMNS)
        | take_columns(documents, document_columns, "document_index", "input")
    )


def read_box_labels(reader: OutputReader) -> BoxLabels:
    """Return the detector's class for each event and candidate box."""
    boxes = reader.read("candidates", ["event_id", "box", "label"]).drop_null()
    return {(row["event_id"], *row["box"]): row["label"] for row in boxes.to_pylist()}


def read_arguments(reader: OutputReader, doc_id: str | None = None) -> dict[str, list[Row]]:
    """Return the arguments of `doc_id`, or of all documents, by event id. A box has its class as `label`."""
    table, box_labels = reader.read("arguments"), read_box_labels(reader)
    arguments = (table if doc_id is None else table.filter(pc.equal(table["doc_id"], doc_id))).to_pylist()
    for argument in arguments:
        if argument["box"]:
            argument["label"] = box_labels.get((argument["event_id"], *argument["box"]))
    return group_rows(arguments, "event_id")


def make_unique_name(name: str, suffix: str, used_names: set[str]) -> str:
    """Append `suffix` to `name` until it is not in `used_names`, and add it to that set.

    Names are compared case-insensitively, as in SQL and in spreadsheet tables.
    """
    while name.casefold() in used_names:
        name = f"{name}_{suffix}"
    used_names.add(name.casefold())
    return name


def _join_tables(reader: OutputReader, documents: pa.Table, events: pa.Table) -> Iterator[Row]:
    """Yield each event with its document's fields, its linked events and its participants by role."""
    events_by_document = group_rows(
        ({**event, "event_index": index} for index, event in enumerate(events.to_pylist())), "doc_id"
    )
    arguments, templates = read_arguments(reader), reader.record["templates"]
    linked_ids = defaultdict(list)
    for link in reader.read("links").to_pylist():
        linked_ids[link["text_event_id"]].append(link["image_event_id"])
        linked_ids[link["image_event_id"]].append(link["text_event_id"])
    for document_index, document in enumerate(documents.to_pylist()):
        for event in add_sentences(events_by_document[document["doc_id"]], document["text"]):
            participants = group_participants(arguments[event["event_id"]])
            yield {
                **document,
                **event,
                "document_index": document_index,
                "trigger": event["text"],
                "linked_events": join_values(linked_ids[event["event_id"]]),
                "event_summary": str(summarize_event(event, participants, templates[event["event_type"]])),
                "roles": participants,
            }


def _build_fixed_columns(rows: Sequence[Row], names: Iterable[str]) -> dict[str, pa.Array]:
    return {
        name: pa.array([row.get(name) for row in rows], _NUMERIC_TYPES.get(name, pa.string()))
        for name in names
    }


def _build_role_columns(
    reader: OutputReader, rows: Sequence[Row], used_names: set[str], drop_empty_counts: bool
) -> dict[str, pa.Array]:
    added_columns = [
        name for name in reader.list_added_columns("arguments") if name not in PARTICIPANT_COLUMNS
    ]
    declared_roles = (role for roles in reader.record["roles"].values() for role in roles)
    roles = dict.fromkeys([*declared_roles, *(role for row in rows for role in row["roles"])])
    # A role keeps its name if a derived column would have the same one.
    column_names = {role: make_unique_name(role, "role", used_names) for role in roles}
    columns = {}
    for role, column_name in column_names.items():
        cells = [row["roles"].get(role, ()) for row in rows]
        labels = [join_values(list(map(_format_participant, cell))) if cell else None for cell in cells]
        columns[column_name] = pa.array(labels, pa.string())
        counts = pa.array([sum_counts(cell) if cell else None for cell in cells], pa.int64())
        count_name = make_unique_name(f"{role}_count", "role", used_names)
        if counts.null_count < len(counts) or not drop_empty_counts:
            columns[count_name] = counts
        for column in added_columns:
            values = [join_values([participant.argument[column] for participant in cell]) for cell in cells]
            columns[make_unique_name(f"{role}_{column}", "role", used_names)] = pa.array(values, pa.string())
    return columns


def join_values(values: Sequence[object]) -> str | None:
    """Join `values`, or return None if all are null. A null is an empty item, so that positions align."""
    items = ["" if value is None else str(value) for value in values]
    return VALUE_SEPARATOR.join(items) if any(items) else None


def add_sentences(events: list[Row], text: str) -> Iterator[Row]:
    """Yield the `events` of the document `text`, each text event with its `sentence`."""
    windows = split_sentences(text) if any(event["modality"] == "text" for event in events) else []
    for event in events:
        if event["modality"] == "text":
            window = windows[find_sentence_index(windows, event["start"])]
            event["sentence"] = text[window.start : window.end]
        yield event


def _format_participant(participant: Participant) -> str:
    if not (argument := participant.argument)["box"]:
        return participant.label
    return ": ".join(filter(None, [format_box(argument), argument["description"]]))
