"""Combines the reports of an incident into its row. No figure is a sum over reports."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rolecall.config.ontology import EventType, Ontology
from rolecall.incidents.article_blocks import Report
from rolecall.incidents.signatures import list_terms
from rolecall.outputs.event_summaries import summarize_event
from rolecall.outputs.incident_table import (
    DATE_COLUMNS,
    PLACE_COLUMNS,
    get_date_rank,
    get_place_rank,
    list_participant_rows,
)
from rolecall.outputs.participants import Participant
from rolecall.outputs.status_counts import is_counted
from rolecall.utils.rows import Row

# The participants of one role in one event: label, count, whether the label is a name, and the span's text.
type Fillers = tuple[tuple[str, int | None, bool, str], ...]


class ReportRecord(NamedTuple):
    """The part of a `Report` that its incident's row needs."""

    report_index: int
    doc_id: str
    publication_day: int
    event_type: str
    status: str | None
    event_count: int
    score: float
    # The rank of exactness, and the values of `DATE_COLUMNS` or `PLACE_COLUMNS`.
    date: tuple[int, tuple[Any, ...]]
    place: tuple[int, tuple[Any, ...]]
    fillers: list[tuple[str, Fillers]]
    # `death_count` or `injury_count`, and its value.
    figure: tuple[str, int] | None
    # If true, the report belongs to a casualty that the incident caused, and only its `figure` is used.
    is_effect: bool = False


def build_report_record(
    report: Report, index: int, publication_day: int, event_type: EventType
) -> ReportRecord:
    event, figure = report.events[0], None
    count = next((mention.count for mention in report.mentions if mention.count is not None), None)
    if count is not None and is_counted(event["status"]):
        column = "death_count" if event_type.death_role else "injury_count"
        figure = column, count
    fillers = [
        (
            role,
            tuple(
                (item.label, item.count, bool(item.argument["name"]), item.argument["text"]) for item in items
            ),
        )
        for mention in report.mentions
        for role, items in mention.participants.items()
    ]
    return ReportRecord(
        index,
        event["doc_id"],
        publication_day,
        event["event_type"],
        event["status"],
        len(report.events),
        max(member["score"] for member in report.events),
        (get_date_rank(event), tuple(map(event.get, DATE_COLUMNS))),
        (get_place_rank(event), tuple(map(event.get, PLACE_COLUMNS))),
        list(dict.fromkeys(fillers)),
        figure,
    )


def build_incident_row(items: Iterable[ReportRecord], ontology: Ontology) -> tuple[int, Row]:
    """Return the index of one report, and the incident's columns except its ids.

    `items` are the incident's reports and those of the casualties that it caused. Ties go to the first.
    """
    row: Row = {"event_count": 0, "score": 0.0}
    doc_ids: dict[str, None] = {}
    date = place = (-1, tuple[Any, ...]())
    # By column and document id, the day of publication and the value.
    figures: dict[str, dict[str, tuple[int, int]]] = {"death_count": {}, "injury_count": {}}
    # By role, the latest day of publication and the number of reports of each list of fillers.
    evidence: dict[str, dict[Fillers, tuple[int, int]]] = defaultdict(dict)
    for item in items:
        if item.figure:
            column, value = item.figure
            # An article's largest figure includes its others, such as those of named victims.
            figures[column][item.doc_id] = max(
                (item.publication_day, value), figures[column].get(item.doc_id, (0, 0))
            )
        if not item.is_effect:
            report, doc_ids[item.doc_id] = item, None
            row["event_count"] += item.event_count
            row["score"] = max(row["score"], item.score)
            date = item.date if item.date[0] > date[0] else date
            place = item.place if item.place[0] > place[0] else place
            for role, fillers in item.fillers:
                day, support = evidence[role].get(fillers, (0, 0))
                evidence[role][fillers] = max(day, item.publication_day), support + 1
    row |= zip((*DATE_COLUMNS, *PLACE_COLUMNS), (*date[1], *place[1]), strict=True)
    row |= {"event_type": report.event_type, "status": report.status}
    row |= {"doc_ids": sorted(doc_ids), "document_count": len(doc_ids)}
    for column, figures_by_document in figures.items():
        if figures_by_document:
            row |= _select_count(column, list(figures_by_document.values()))
    event_type = ontology.events[report.event_type]
    counts = {event_type.death_role: row.get("death_count"), event_type.injury_role: row.get("injury_count")}
    participants = {
        role: _select_participants(evidence[role], counts.get(role))
        for role in event_type.role_names
        if role in evidence
    }
    row["participants"] = list_participant_rows(participants)
    row["summary"] = str(summarize_event(row, participants, event_type.template))
    return report.report_index, row


def _select_count(column: str, figures: Sequence[tuple[int, int]]) -> Row:
    """Return the range of `figures`, and the latest. Ties go to the most frequent, then to the largest."""
    support = Counter(value for _, value in figures)
    *_, best_value = max((day, support[value], value) for day, value in figures)
    return {column: best_value, f"{column}_min": min(support), f"{column}_max": max(support)}


def _select_participants(
    evidence: dict[Fillers, tuple[int, int]], casualty_count: int | None
) -> list[Participant]:
    """Return the fillers of one event, since those of several may describe the same people."""
    totals = {fillers: sum(count or 0 for _, count, _, _ in fillers) for fillers in evidence}
    # The latest report has priority only among competing figures.
    has_only_figures = min(totals.values()) > 1

    def rank_fillers(fillers: Fillers) -> tuple[int, ...]:
        (day, support), total = evidence[fillers], totals[fillers]
        return (
            total == casualty_count,
            any(list_terms(label) for label, *_ in fillers),
            any(is_name for _, _, is_name, _ in fillers),
            day if has_only_figures else 0,
            support,
            len(fillers),
        )

    best_fillers = max(evidence, key=rank_fillers) if len(evidence) > 1 else next(iter(evidence))
    return [
        Participant(label, count, {"name": label if is_name else None, "text": text})
        for label, count, is_name, text in best_fillers
    ]
