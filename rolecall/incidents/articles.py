"""Completes the reports of one article: its photos, the causes of casualties, and shared dates and places."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rolecall.config.ontology import Ontology
from rolecall.incidents.article_blocks import Report
from rolecall.incidents.constraints import UNKNOWN_SCOPE, build_constraints, have_conflict, merge_constraints
from rolecall.incidents.mentions import Mention
from rolecall.outputs.incident_table import DATE_COLUMNS, PLACE_COLUMNS, get_date_rank, get_place_rank
from rolecall.outputs.status_counts import is_counted
from rolecall.utils.rows import Row

# A cause is among this many mentions before or after its casualty, and at most this many characters away.
CAUSE_SEARCH_MENTIONS, MAX_CAUSE_DISTANCE = 8, 400


def complete_reports(
    mentions: Sequence[Mention],
    photo_events: Sequence[Row],
    links: Sequence[Row],
    reports_by_event: dict[str, Report],
    ontology: Ontology,
) -> list[Report]:
    """Return an article's reports in text order, and copy each one's date and place to its events' rows."""
    reports = list(dict.fromkeys(reports_by_event[mention.event["event_id"]] for mention in mentions))
    if photo_events:
        reports += _attach_photo_events(photo_events, links, reports_by_event)
    _link_causes(mentions, reports_by_event, ontology)
    for report in reports:
        if len(report.events) > 1:
            _share_date_and_place(report.events, report.events)
    # A cause first takes the date and place of its casualties, and then passes them to its other casualties.
    casualties = [(report, report.cause) for report in reports if report.cause]
    for source, target in [*casualties, *((cause, casualty) for casualty, cause in casualties)]:
        if source.constraints != target.constraints and not have_conflict(
            source.constraints, target.constraints
        ):
            target.constraints = merge_constraints([source.constraints, target.constraints])
            _share_date_and_place(source.events[:1], target.events)
    return reports


def _attach_photo_events(
    photo_events: Sequence[Row], links: Sequence[Row], reports_by_event: dict[str, Report]
) -> Iterator[Report]:
    """Add each photo event to the report of its best compatible link. Yield a report for each other one."""
    linked_reports = defaultdict(list)
    for link in sorted(links, key=lambda link: (-link["score"], link["text_event_id"])):
        linked_reports[link["image_event_id"]].append(reports_by_event[link["text_event_id"]])
    for event in photo_events:
        constraints = build_constraints(event, UNKNOWN_SCOPE)
        for report in linked_reports[event["event_id"]]:
            if report.events[0]["status"] == event["status"] and not have_conflict(
                constraints, report.constraints
            ):
                report.events.append(event)
                report.constraints = merge_constraints([constraints, report.constraints])
                break
        else:
            yield Report([event], [], constraints)


def _link_causes(
    mentions: Sequence[Mention], reports_by_event: dict[str, Report], ontology: Ontology
) -> None:
    """Set the `cause` of each casualty report: the nearest compatible one, preferably in its sentence."""
    best_ranks: dict[Report, tuple[bool, bool, int]] = {}
    for index, mention in enumerate(mentions):
        event, event_type = mention.event, ontology.events[mention.event["event_type"]]
        if not (event_type.death_role or event_type.injury_role) or not is_counted(event["status"]):
            continue
        report = reports_by_event[event["event_id"]]
        for other in mentions[max(0, index - CAUSE_SEARCH_MENTIONS) : index + CAUSE_SEARCH_MENTIONS + 1]:
            cause, offset = reports_by_event[other.event["event_id"]], other.event["start"] - event["start"]
            is_other_sentence = other.sentence_start != mention.sentence_start
            rank = (is_other_sentence, is_other_sentence and offset > 0, abs(offset))
            if (
                ontology.events[other.event["event_type"]].causes_casualties
                and cause is not report
                and is_counted(other.event["status"])
                and not (is_other_sentence and (abs(offset) > MAX_CAUSE_DISTANCE or mention.is_contrasted))
                and not have_conflict(report.constraints, cause.constraints)
                and (report not in best_ranks or rank < best_ranks[report])
            ):
                report.cause, best_ranks[report] = cause, rank


def _share_date_and_place(sources: Sequence[Row], targets: Sequence[Row]) -> None:
    """Copy the most exact date and place of `sources` to each of `targets` whose own is less exact."""
    for columns, get_rank in ((DATE_COLUMNS, get_date_rank), (PLACE_COLUMNS, get_place_rank)):
        source = max(sources, key=get_rank)
        rank = get_rank(source)
        for target in targets:
            if get_rank(target) < rank:
                target.update({column: source.get(column) for column in columns})
