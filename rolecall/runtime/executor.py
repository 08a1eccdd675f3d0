"""`run_stage`: the only code that connects a stage with the cache, Prefect, Ray and the statistics."""

import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, cast

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.runtime import task_run
from prefect.states import Completed
from prefect.utilities.annotations import quote

from rolecall.cache.storage import StorageError
from rolecall.cache.store import Table
from rolecall.errors import RolecallError
from rolecall.models.device_resolution import ResolvedDevice, resolve_device
from rolecall.runtime import ray_executor
from rolecall.runtime.context import RunContext
from rolecall.runtime.redaction import RedactedError, redact_errors, restore_errors
from rolecall.runtime.stage import Stage
from rolecall.runtime.task_runs import started_task_runs
from rolecall.utils.garbage_collection import raise_gc_threshold
from rolecall.utils.progress import log_progress, open_progress_bar
from rolecall.utils.rows import Row

STORAGE_RETRY_DELAYS_SECONDS = [0.5, 2.0]


class WouldComputeError(Exception):
    """Ends a dry run at the first stage that has something to compute."""

    def __init__(self, stage_name: str, missing_count: int, item_count: int) -> None:
        super().__init__(f"{stage_name} ({missing_count:,} of {item_count:,})")
        self.stage_name, self.missing_count = stage_name, missing_count


def run_stage[Item](context: RunContext, stage: Stage[Item], items: Iterable[Item]) -> Table:
    """Return the table of `stage`, after computing the rows of `items` that it lacks.

    In a flow this is one Prefect task run, which ends as Cached if there was nothing to compute.
    """
    stage = replace(
        stage,
        models={spec.setting: context.resolve_model(spec) for spec in stage.get_required_models()},
        device=resolve_stage_device(context, stage) if stage.resource == "gpu" else None,
    )
    table = context.store.get_table(stage.name, stage.describe_table())
    items_by_key = {stage.get_item_key(item): item for item in items}
    if context.is_dry_run or FlowRunContext.get() is None:
        _compute_missing_rows(context, stage, items_by_key, table)
    else:
        with restore_errors():
            _run_stage_task.with_options(name=stage.name, description=type(stage).__doc__)(
                _quote_argument(context),
                _quote_argument(stage),
                _quote_argument(items_by_key),
                _quote_argument(table),
                stage.get_input_tables(),
            )
    return table


def read_stage_rows[Item](context: RunContext, stage: Stage[Item], items: Iterable[Item]) -> list[Row]:
    """Run `stage`, and return the row of each of `items`, in order."""
    item_list = list(items)
    keys = [stage.get_item_key(item) for item in item_list]
    rows = run_stage(context, stage, item_list).read(keys)
    return [rows[key] for key in keys]


def run_uncached_task[Result](
    context: RunContext, name: str, function: Callable[..., Result], *arguments: object
) -> Result:
    """Return `function(*arguments)`, as a Prefect task run that is listed among the stages."""
    start_time = time.perf_counter()
    state: Any = _run_function_task.with_options(name=name, description=function.__doc__)(
        _quote_argument(function), _quote_argument(arguments), return_state=True
    )
    with restore_errors():
        result: Result = state.result()
    context.stats.stages[name].seconds += time.perf_counter() - start_time
    return result


def resolve_stage_device(context: RunContext, stage: Stage[Any]) -> ResolvedDevice:
    settings = stage.settings
    if stage.is_distributed and settings.ray_address:
        context.stats.device = ray_executor.resolve_worker_device(settings)
    else:
        context.stats.device = resolve_device(settings.device, settings.precision)
    return context.stats.device


def _quote_argument[Value](value: Value) -> Value:
    """Keep Prefect from traversing `value`. The task receives it unwrapped."""
    return cast(Value, quote(value))


def _is_storage_error(_task: object, _task_run: object, state: State[Any]) -> bool:
    return isinstance(state.data, RedactedError) and isinstance(state.data.original, StorageError)


@task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=len(STORAGE_RETRY_DELAYS_SECONDS),
    retry_delay_seconds=STORAGE_RETRY_DELAYS_SECONDS,
    retry_condition_fn=_is_storage_error,
)
def _run_stage_task(
    context: RunContext,
    stage: Stage[Any],
    items: Mapping[str, Any],
    table: Table,
    input_tables: Mapping[str, Table],
) -> State[Table]:
    """Compute the rows of `items` that `table` lacks.

    Prefect records a dependency on the task run that returned each of `input_tables`.
    """
    started_task_runs.append(task_run.id)
    previous_miss_count = context.stats.cache_miss_count
    with redact_errors(), log_progress(get_run_logger().info):
        _compute_missing_rows(context, stage, items, table)
    is_cached = context.stats.cache_miss_count == previous_miss_count
    return Completed(name="Cached" if is_cached else "Completed", data=table)


@task(cache_policy=NO_CACHE, persist_result=False)
def _run_function_task(function: Callable[..., Any], arguments: tuple[Any, ...]) -> State[Any]:
    started_task_runs.append(task_run.id)
    with redact_errors():
        return Completed(name="Cached", data=function(*arguments))


def _compute_missing_rows[Item](
    context: RunContext, stage: Stage[Item], items: Mapping[str, Item], table: Table
) -> None:
    stats, start_time = context.stats.stages[stage.name], time.perf_counter()
    missing_items = {key: items[key] for key in table.find_missing_keys(items)}
    if missing_items and context.is_dry_run:
        raise WouldComputeError(stage.name, len(missing_items), len(items))
    for key in items.keys() - missing_items.keys():
        stats.count_item(table.id, key, is_computed=False, saved_seconds=table.get_compute_seconds(key))
    context.stats.cache_miss_count += len(missing_items)
    try:
        if missing_items:
            with raise_gc_threshold():
                _compute_rows(context, stage, missing_items, table)
    except RuntimeError as error:
        # Matched by name, because a cached run never imports PyTorch.
        if type(error).__name__ != "OutOfMemoryError":
            raise
        raise RolecallError(
            f"The GPU has too little memory for {stage.name}. Free some, or use --set device=cpu."
        ) from error
    finally:
        stats.seconds += time.perf_counter() - start_time
        if stage.token_counts:
            context.stats.token_counts[stage.name].update(stage.token_counts)
            stage.token_counts.clear()


def _compute_rows[Item](
    context: RunContext, stage: Stage[Item], items: Mapping[str, Item], table: Table
) -> None:
    shard_start_time = time.perf_counter()

    def count_computed_items(keys: Iterable[str]) -> None:
        for key in keys:
            context.stats.stages[stage.name].count_item(table.id, key, is_computed=True)

    def write_shard(keyed_rows: Iterable[tuple[str, Row]]) -> None:
        nonlocal shard_start_time
        rows = {}
        for key, row in keyed_rows:
            rows[key] = row
            advance_progress(1)
        if rows:
            table.write(rows, time.perf_counter() - shard_start_time, stage.schema)
            shard_start_time = time.perf_counter()
        count_computed_items(rows)

    with open_progress_bar(stage.name, len(items)) as advance_progress:
        if stage.is_distributed and stage.settings.ray_address:
            for keys in ray_executor.compute_shards(stage, items, table):
                advance_progress(len(keys))
                count_computed_items(keys)
        else:
            stage.compute_items(items, write_shard)
