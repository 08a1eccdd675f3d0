"""The `ablate` flow."""

import json
from contextlib import suppress
from functools import partial
from typing import Any

from rolecall.cache.store import Store
from rolecall.config.grids import Grid, GridCell, list_builtin_grids
from rolecall.errors import RolecallError
from rolecall.evaluation.score_tables import serialize_score_tables
from rolecall.flows.pipelines.ablation import Experiment
from rolecall.flows.pipelines.common import (
    finalize_run,
    resolve_input_path,
    resolve_output_directory,
    resolve_store,
)
from rolecall.flows.pipelines.definition import define_flow
from rolecall.models.hub import NotDownloadedError
from rolecall.outputs.writer import check_output
from rolecall.reports.ablation import AblationSummary
from rolecall.reports.rendering import render_template
from rolecall.runtime.context import RunContext
from rolecall.runtime.executor import WouldComputeError, read_stage_rows
from rolecall.runtime.recovery import run_with_recovery
from rolecall.runtime.redaction import PrivateLine
from rolecall.tasks.run_cell import CellJob, RunCell
from rolecall.utils.formatting import format_count
from rolecall.utils.progress import open_progress_bar
from rolecall.utils.rows import Row


@define_flow
def ablate(
    grid: str,
    out: str,
    dry_run: bool = False,
    store: str | None = None,
    recipe: str | None = None,
    settings: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """Train and score each variant of `grid` with each seed, reusing cached results."""
    grid_file = list_builtin_grids().get(grid) or resolve_input_path(grid)
    loaded_grid = Grid(grid_file, recipe, settings or {})
    check_output(
        output_directory := resolve_output_directory(out), "ablate", ["ablation.parquet", "report.html"]
    )
    experiment, context = (
        Experiment(loaded_grid),
        RunContext(loaded_grid.cells[0].settings, Store(resolve_store(store))),
    )
    if dry_run:
        return {
            "summary": [
                f"{_format_cell_name(cell)}: {_describe_dry_run(experiment, cell, context.store)}"
                for cell in loaded_grid.cells
            ]
        }

    rows: list[Row] = []
    with open_progress_bar("cells", len(loaded_grid.cells)) as advance_progress:
        for cell in loaded_grid.cells:
            rows += _run_cell(experiment, cell, context)
            advance_progress(1)
    summary = AblationSummary(rows)
    summary_lines = [
        *summary.format_lines(),
        *(
            f"{variant}: {format_count(count, 'problem')}, scored as no answer"
            for variant, count in summary.problems.items()
        ),
        *(PrivateLine(f"Failed, {variant}: {failure}") for variant, failure in summary.failures),
        f"{format_count(len(loaded_grid.cells), 'cell')}, {summary.cached} cached, {summary.failed} failed. "
        f"They took {summary.seconds:,.0f} s, and reuse saved {summary.saved_seconds:,.0f} s.",
    ]
    report_html = render_template(
        "ablation.html",
        heading=loaded_grid.spec.title or grid_file.stem,
        summary=summary,
        spec=loaded_grid.spec,
    )
    files = {**serialize_score_tables({"ablation": rows}), "report.html": report_html.encode()}
    record = finalize_run(
        "ablate", context, output_directory, files, summary_lines, grid=loaded_grid.spec.model_dump()
    )
    if summary.failed == len(loaded_grid.cells):
        raise RolecallError(f"Every cell failed. The first: {summary.failures[0][1]}")
    return record


def _format_cell_name(cell: GridCell) -> str:
    return f"{cell.variant}, seed {cell.settings.seed}"


def _run_cell(experiment: Experiment, cell: GridCell, grid_context: RunContext) -> list[Row]:
    """Return a row for each score of `cell`, or one row with its `failure`."""
    context = RunContext(cell.settings, grid_context.store)
    cell_columns = {
        "variant": cell.variant,
        "seed": cell.settings.seed,
        "settings": json.dumps(cell.changes, default=str),
    }
    try:
        run_experiment = partial(
            run_with_recovery, context, partial(experiment.run_experiment, cell, context)
        )
        key = experiment.compute_key(cell, context)
        result = (
            run_with_recovery(context, partial(_run_cached_cell, context, CellJob(key, run_experiment)))
            if key
            else run_experiment()
        )
    except Exception as error:
        failure = str(error) if isinstance(error, RolecallError) else repr(error)
        return [{**cell_columns, "cached": False, "seconds": 0, "saved_seconds": 0, "failure": failure}]
    finally:
        grid_context.stats.merge_stats(context.stats)
    if is_cached := not context.stats.cache_miss_count:
        result |= {"seconds": 0, "saved_seconds": result["seconds"] + result["saved_seconds"]}
    scores = result.pop("scores")
    return [{**cell_columns, **result, "cached": is_cached, "failure": None, **row} for row in scores]


def _run_cached_cell(context: RunContext, job: CellJob) -> Row:
    (row,) = read_stage_rows(context, RunCell(context.settings), [job])
    return {name: value for name, value in row.items() if name != "key"}


def _describe_dry_run(experiment: Experiment, cell: GridCell, store: Store) -> str:
    context = RunContext(cell.settings, store, is_dry_run=True)
    try:
        with suppress(WouldComputeError):
            if key := experiment.compute_key(cell, context):
                _run_cached_cell(context, CellJob(key, dict))
                return "cached"
        experiment.run_experiment(cell, context)
        return "all stages are cached; only the scores would be aggregated"
    except WouldComputeError as error:
        cached_stages = ", ".join(name for name, stats in context.stats.stages.items() if stats.reused_count)
        return f"would compute {error} and what follows" + (
            f"; cached: {cached_stages}" if cached_stages else ""
        )
    except NotDownloadedError as error:
        return f"would try to download {error}, and compute the stages that depend on it"
    except RolecallError as error:
        return f"would fail: {error}"
