"""Which events are counted in summaries, and how the other events are reported."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from rolecall.errors import format_truncated_list
from rolecall.utils.formatting import format_count
from rolecall.utils.rows import Row

# By status, in display order, the label of the events that are not counted.
UNCOUNTED_STATUS_LABELS = {
    "negated": "Did not happen",
    "planned": "Only planned",
    "possible": "Only possible",
    "general": "General statement",
}
_STATUS_RANKS: dict[str | None, int] = {
    status: rank for rank, status in enumerate(UNCOUNTED_STATUS_LABELS, 1)
}


def is_counted(status: str | None) -> bool:
    """Return True if `status` is `happened` or null. A null status is unknown, and hides no event."""
    return status not in UNCOUNTED_STATUS_LABELS


def sort_by_status(events: Iterable[Row]) -> list[Row]:
    """Return the counted `events`, then those of each other status. The sort is stable."""
    return sorted(events, key=lambda event: _STATUS_RANKS.get(event["status"], 0))


def describe_uncounted_events(statuses: Iterable[str | None] | Mapping[str | None, int]) -> list[str]:
    """Return a line with the number of events of each uncounted status, or no line if there are none."""
    counts = Counter(statuses)
    items = [f"{counts[status]:,} {status}" for status in UNCOUNTED_STATUS_LABELS if counts[status]]
    return [f"Not counted as happened: {', '.join(items)}"] if items else []


class EventCounts:
    """The totals of a run's summary. Arguments and links are counted only if their events are."""

    def __init__(self) -> None:
        self.document_count = self._argument_count = self._link_count = 0
        self._modality_counts, self._type_counts = Counter[str](), Counter[str]()
        self._status_counts = Counter[str | None]()

    def record_batch(self, tables: Mapping[str, Sequence[Row]]) -> None:
        events = [event for event in tables["events"] if is_counted(event.get("status"))]
        event_ids = {event["event_id"] for event in events}
        self.document_count += len(tables["documents"])
        self._argument_count += sum(row["event_id"] in event_ids for row in tables["arguments"])
        self._link_count += sum(row["text_event_id"] in event_ids for row in tables["links"])
        self._modality_counts.update(event["modality"] for event in events)
        self._type_counts.update(event["event_type"] for event in events)
        self._status_counts.update(event.get("status") for event in tables["events"])

    def format_lines(self) -> list[str]:
        lines = [
            f"{format_count(self.document_count, 'document')}: "
            f"{format_count(self._modality_counts['text'], 'event')} in text, "
            f"{self._modality_counts['image']:,} in photos, "
            f"{format_count(self._argument_count, 'argument')}, {format_count(self._link_count, 'link')}"
        ]
        if type_counts := [f"{name} {count:,}" for name, count in self._type_counts.most_common()]:
            lines.append(f"Events: {format_truncated_list(type_counts, 8)}")
        return [*lines, *describe_uncounted_events(self._status_counts)]
