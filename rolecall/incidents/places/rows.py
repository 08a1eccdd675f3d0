"""Converts a document's places to a stored row and back, and an event's place to output columns."""

from collections.abc import Sequence

import pyarrow as pa

from rolecall.incidents.places.document_places import DocumentPlaces
from rolecall.incidents.places.gazetteer import Place
from rolecall.incidents.places.mentions import PlaceMention, PlaceReference
from rolecall.incidents.places.usages import Usage
from rolecall.outputs.incident_table import PLACE_COLUMNS
from rolecall.utils.rows import Row

_PLACE_FIELDS = {name: data_type for name, data_type in PLACE_COLUMNS.items() if name in Place._fields}
_PLACE_TYPE = pa.struct(_PLACE_FIELDS | {"population": pa.int64(), "is_capital": pa.bool_()})
_MENTION_TYPE = pa.struct(
    dict.fromkeys(("start", "end", "reference_index"), pa.int64())
    | {"usage": pa.string(), "is_approximate": pa.bool_()}
)
ROW_SCHEMA = pa.schema(
    {
        "references": pa.list_(pa.struct({"place": _PLACE_TYPE, "text": pa.string()})),
        "main_reference_index": pa.int64(),
        # By sentence, the input of `decode_labels`.
        "labels": pa.list_(pa.binary()),
        "mentions": pa.list_(pa.list_(_MENTION_TYPE)),
        "caption_mentions": pa.list_(pa.list_(_MENTION_TYPE)),
    }
)


def build_row(places: DocumentPlaces, labels: Sequence[bytes]) -> Row:
    indices: dict[PlaceReference, int] = {}

    def add_reference(reference: PlaceReference) -> int:
        return indices.setdefault(reference, len(indices))

    def convert_mentions(mentions: Sequence[PlaceMention]) -> list[Row]:
        return [
            {
                "start": mention.start,
                "end": mention.end,
                "reference_index": add_reference(mention.reference),
                "usage": mention.usage.value,
                "is_approximate": mention.is_approximate,
            }
            for mention in mentions
        ]

    row = {
        "main_reference_index": add_reference(places.main_reference) if places.main_reference else None,
        "labels": labels,
        "mentions": list(map(convert_mentions, places.mentions)),
        "caption_mentions": list(map(convert_mentions, places.caption_mentions)),
    }
    return row | {
        "references": [{"place": place and place._asdict(), "text": text} for place, text in indices]
    }


class StoredPlaces:
    """The inverse of `build_row`."""

    def __init__(self, row: Row) -> None:
        references = [
            PlaceReference(Place(**reference["place"]) if reference["place"] else None, reference["text"])
            for reference in row["references"]
        ]

        def convert_mentions(mentions: Sequence[Row]) -> list[PlaceMention]:
            return [
                PlaceMention(
                    mention["start"],
                    mention["end"],
                    Usage(mention["usage"]),
                    references[mention["reference_index"]],
                    mention["is_approximate"],
                )
                for mention in mentions
            ]

        main_index = row["main_reference_index"]
        self.main_reference = None if main_index is None else references[main_index]
        self.labels: list[bytes] = row["labels"]
        self.mentions = list(map(convert_mentions, row["mentions"]))
        self.caption_mentions = list(map(convert_mentions, row["caption_mentions"]))


def build_columns(reference: PlaceReference | None) -> Row:
    """Return the values of `PLACE_COLUMNS` that are not null by default."""
    if reference is None:
        return {}
    place_columns = dict(zip(_PLACE_FIELDS, reference.place or (), strict=False))
    return place_columns | {"place_text": reference.text}
