"""The report of a benchmark: scores beside the published ones, curves, errors and the trend."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, product
from typing import Any, NamedTuple

from rolecall.core.collection import Article, Collection
from rolecall.core.sentences import find_sentence_index
from rolecall.evaluation.diagnosis import NO_ROLE, THRESHOLDS, count_role_confusions
from rolecall.evaluation.history import History, format_score_name
from rolecall.evaluation.matching import MODALITIES, PROTOCOLS, TASKS
from rolecall.evaluation.reliability import compute_calibration_error
from rolecall.evaluation.trials import RAW, Trial
from rolecall.outputs.tables import Tables
from rolecall.reports.plots import render_line_plot
from rolecall.reports.rendering import Mark, build_thumbnail_urls, render_template, split_segments
from rolecall.templates import TEMPLATES
from rolecall.utils.rows import Row
from rolecall.utils.yaml_file import read_yaml

# The number of errors displayed for each category and setting. errors.parquet contains all of them.
MAX_ERRORS = 25
MAX_RUNS = 30


class TrialResult(NamedTuple):
    trial: Trial
    tables: Tables
    curves: dict[str, list[float]]


def build_overview_rows(scores: Sequence[Row], with_published: bool) -> list[Row]:
    """Return a row for each setting and protocol, each followed by the published rows for that pair."""
    published_rows = read_yaml(TEMPLATES / "published.yaml") if with_published else []
    rows = []
    for setting in dict.fromkeys(row["setting"] for row in scores):
        for protocol in PROTOCOLS:
            key = {"setting": setting, "protocol": protocol}
            cells = {(row["modality"], row["task"]): row for row in scores if key.items() <= row.items()}
            rows.append({**key, "system": "Rolecall", "source": None, "cells": cells})
            for paper in (paper for paper in published_rows if key.items() <= paper.items()):
                figures = {
                    (modality, task): {"f1": f1}
                    for modality, pair in paper["scores"].items()
                    for task, f1 in zip(TASKS, pair, strict=True)
                    if f1
                }
                rows.append({**paper, "cells": figures})
    return rows


def get_columns(rows: Sequence[Row]) -> list[tuple[str, str]]:
    return [column for column in product(MODALITIES, TASKS) if any(column in row["cells"] for row in rows)]


def render_reliability_plot(rows: Sequence[Row]) -> str | None:
    lines = {"perfect": ([0.0, 1.0], [0.0, 100.0])}
    for (setting, task), group in groupby(rows, lambda row: (row["setting"], row["task"])):
        if len(bins := list(group)) > 1:
            label = f"{setting}: {task}s, off by {compute_calibration_error(bins):.1f}"
            lines[label] = ([row["score"] for row in bins], [row["precision"] for row in bins])
    return render_line_plot(lines, "score", "percent right, strict") if len(lines) > 1 else None


def render_benchmark_page(
    name: str,
    results: Sequence[TrialResult],
    collection: Collection,
    history: History,
    notes: list[str],
    is_m2e2: bool,
) -> str:
    articles = {article.document.id: article for article in collection.articles}
    sections = [_build_section(result, articles) for result in results]
    photos = {
        error["photo"]
        for section in sections
        for group in section["errors"]
        for error in group["samples"]
        if error["photo"]
    }
    rows = build_overview_rows([row for result in results for row in result.tables["scores"]], is_m2e2)
    curves = {
        f"{result.trial.name}: {modality}": (THRESHOLDS, f1_scores)
        for result in results
        for modality, f1_scores in result.curves.items()
    }
    trends: dict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
    for run_number, entry in enumerate(history.entries, 1):
        for row in entry.scores:
            if (
                row["protocol"] == "strict"
                and row["modality"] != "multimedia"
                and (row["setting"] == RAW or row["task"] == "argument")
            ):
                trends[format_score_name(row)][0].append(run_number)
                trends[format_score_name(row)][1].append(row["f1"])
    return render_template(
        "benchmark.html",
        name=name,
        notes=notes,
        is_m2e2=is_m2e2,
        documents=len(articles),
        overview=rows,
        columns=get_columns(rows),
        sections=sections,
        thumbnails=build_thumbnail_urls(collection.thumbnails, photos),
        curves=render_line_plot(curves, "role_threshold or box_threshold", "argument F1, paper protocol")
        if curves
        else None,
        reliability=render_reliability_plot(
            [row for result in results for row in result.tables["reliability"]]
        ),
        trend=render_line_plot(trends, "run", "F1"),
        runs=list(enumerate(history.entries, 1))[-MAX_RUNS:],
    )


def _build_section(result: TrialResult, articles: dict[str, Article]) -> dict[str, Any]:
    errors = result.tables["errors"]
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in errors:
        groups[row["modality"], row["stage"], row["error"], "argument" if row["role"] else "event"].append(
            row
        )
    matrices = []
    for modality in ("text", "image"):
        if counts := count_role_confusions(errors, result.tables["breakdown"], modality):
            matrices.append(
                (modality, [*sorted({role for pair in counts for role in pair} - {NO_ROLE}), NO_ROLE], counts)
            )
    return {
        "name": result.trial.name,
        "tables": result.tables,
        "matrices": matrices,
        "errors": [
            {
                "category": category,
                "count": len(rows),
                # Errors are sampled at a fixed stride, so that they come from all documents.
                "samples": [
                    _add_error_context(row, articles[row["doc_id"]])
                    for row in rows[:: -(-len(rows) // MAX_ERRORS)]
                ],
            }
            for category, rows in sorted(groups.items())
        ],
    }


def _add_error_context(error: Row, article: Article) -> Row:
    if error["modality"] == "image":
        return {**error, "photo": article.photos.get(error["image"]), "segments": []}
    marks = [
        Mark(
            error["trigger_start"],
            error["trigger_end"],
            "trigger" if error["role"] else "wrong",
            error["event_type"],
        )
    ]
    if error["role"]:
        marks.append(Mark(error["start"], error["end"], "wrong", error["role"]))
    start, end = min(mark.start for mark in marks), max(mark.end for mark in marks)
    if sentences := article.sentences:
        first, last = (find_sentence_index(sentences, offset) for offset in (start, end - 1))
        start, end = min(start, sentences[first].start), max(end, sentences[last].end)
    return {**error, "photo": None, "segments": split_segments(article.document.text, start, end, marks)}
