"""The HTML representation of an extraction in a notebook."""

from collections.abc import Mapping
from html import escape

from pandas import DataFrame

from rolecall.outputs.participants import format_box, group_participants
from rolecall.outputs.status_counts import describe_uncounted_events, is_counted
from rolecall.utils.rows import Row, group_rows

MAX_EVENTS, MAX_UNCOUNTED_EVENTS, MAX_PROBLEMS = 50, 20, 10
CONTEXT_CHARACTERS = 80


def render_overview(tables: Mapping[str, DataFrame], summary: str) -> str:
    """Return tables of the first counted events, the first events of other statuses, and the problems."""
    events = tables["events"]
    counted_mask = events.status.map(is_counted).astype(bool)
    problems = [
        list(map(escape, row)) for row in tables["problems"].head(MAX_PROBLEMS).itertuples(index=False)
    ]
    # The classes prevent MathJax from parsing "$5 and $6" as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(summary)}</p>'
        + _render_events(tables, events[counted_mask], MAX_EVENTS)
        + "".join(f"<p><b>{line}</b></p>" for line in describe_uncounted_events(events.status))
        + _render_events(tables, events[~counted_mask], MAX_UNCOUNTED_EVENTS)
        + _render_table(["Source", "Problem"], problems, len(tables["problems"]), "problems")
        + "</div>"
    )


def _render_events(tables: Mapping[str, DataFrame], events: DataFrame, limit: int) -> str:
    shown_events, arguments = events.head(limit), tables["arguments"]
    shown_arguments = arguments[arguments.event_id.isin(shown_events.event_id)]
    arguments_by_event = group_rows(_to_rows(shown_arguments.astype({"count": "Int64"})), "event_id")
    texts = tables["documents"].set_index("doc_id").text
    rows = [
        [
            escape(event["doc_id"]),
            escape(event["event_type"])
            + ("" if is_counted(event["status"]) else f" <b>({event['status']})</b>"),
            _render_participants(arguments_by_event[event["event_id"]]),
            escape(event["image"])
            if event["modality"] == "image"
            else _render_context(texts[event["doc_id"]], int(event["start"]), int(event["end"])),
            f"{event['score']:.2f}",
        ]
        for event in _to_rows(shown_events)
    ]
    return _render_table(["Document", "Event", "Roles", "Found in", "Score"], rows, len(events), "events")


def _to_rows(frame: DataFrame) -> list[Row]:
    """Return the rows of `frame`, with None for each missing value."""
    return list(frame.astype(object).where(frame.notna(), None).to_dict("records"))


def _render_participants(arguments: list[Row]) -> str:
    return "<br>".join(
        f"<b>{escape(role)}</b>: "
        + escape(
            participant.label_with_count
            if participant.argument["box"] is None
            else format_box(participant.argument)
        )
        for role, participants in group_participants(arguments).items()
        for participant in participants
    )


def _render_context(text: str, start: int, end: int) -> str:
    before, after = text[max(0, start - CONTEXT_CHARACTERS) : start], text[end : end + CONTEXT_CHARACTERS]
    prefix, suffix = "…" * (start > CONTEXT_CHARACTERS), "…" * (end + CONTEXT_CHARACTERS < len(text))
    return f"{prefix}{escape(before)}<mark>{escape(text[start:end])}</mark>{escape(after)}{suffix}"


def _render_table(header: list[str], rows: list[list[str]], total_row_count: int, name: str) -> str:
    def render_row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"

    truncation_note = f"<p>{total_row_count - len(rows):,} more are in <code>.{name}</code>.</p>" * (
        total_row_count > len(rows)
    )
    body = "".join(render_row("td", row) for row in rows)
    return (
        f"<table><thead>{render_row('th', header)}</thead><tbody>{body}</tbody></table>{truncation_note}"
        if rows
        else ""
    )
