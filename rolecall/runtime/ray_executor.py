"""Runs a stage's shards as Prefect tasks on a Ray cluster. Workers write them directly to the store."""

import socket
import time
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any
from urllib.parse import urlsplit

from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.settings import get_current_settings
from prefect.states import Failed

from rolecall.cache.store import CorruptShardError, Table
from rolecall.config.settings import Settings
from rolecall.errors import RolecallError
from rolecall.models.device_resolution import ResolvedDevice, resolve_device
from rolecall.runtime.loopback import LOOPBACK_HOSTS, build_no_proxy
from rolecall.runtime.redaction import RemoteRedactedError, redact_message, restore_errors
from rolecall.runtime.serialization import SerializedJob
from rolecall.runtime.stage import Resource, Stage
from rolecall.runtime.task_runs import started_task_runs
from rolecall.utils.environment_defaults import ENVIRONMENT_DEFAULTS

PENDING_SHARDS_PER_CORE = 2
CONNECT_TIMEOUT_SECONDS = 10


def compute_shards[Item](stage: Stage[Item], items: Mapping[str, Item], table: Table) -> Iterator[list[str]]:
    """Compute `items` into `table` on the cluster. Yield the keys of each finished shard, in order."""
    ray = _connect_to_cluster(stage.settings.ray_address)
    from prefect_ray import RayTaskRunner
    from prefect_ray.context import remote_options

    cluster_resources = ray.cluster_resources()
    worker_options = get_worker_options(stage.settings, stage.resource, cluster_resources)
    max_pending_count = PENDING_SHARDS_PER_CORE * max(1, int(cluster_resources.get("CPU", 0)))
    shard_task = _run_shard_task.with_options(name=f"{stage.name} shard")
    pending_shards: deque[tuple[Any, list[str]]] = deque()

    def wait_for_oldest_shard() -> list[str]:
        with _translate_ray_errors(ray, f"finish a shard of {stage.name}"), restore_errors():
            pending_shards[0][0].result()
        future, keys = pending_shards.popleft()
        started_task_runs.append(str(future.task_run_id))
        return keys

    with RayTaskRunner() as runner, remote_options(**worker_options):
        try:
            for shard in stage.split_into_shards(items):
                job = SerializedJob(
                    partial(_write_shard, stage, shard, table),
                    [key for item in shard.values() for key in stage.get_input_keys(item)],
                    include_photos=stage.opens_photos,
                )
                pending_shards.append((runner.submit(shard_task, {"job": job}), list(shard)))
                if len(pending_shards) >= max_pending_count:
                    yield wait_for_oldest_shard()
            while pending_shards:
                yield wait_for_oldest_shard()
        except CorruptShardError:
            table.store.clear_shard_cache()
            raise
        finally:
            for future, _ in pending_shards:
                with suppress(ray.exceptions.RayError):
                    ray.cancel(future.wrapped_future, force=True)
    if table.find_missing_keys(items):
        raise CorruptShardError(
            f"The shards that Ray's workers computed for {stage.name} are not in {table.store.url}. "
            "Use a --store that every machine shares, such as an s3:// URL."
        )


@cache
def resolve_worker_device(settings: Settings) -> ResolvedDevice:
    """Resolve the settings `device` and `precision` on one worker. All shards then use the result."""
    ray = _connect_to_cluster(settings.ray_address)
    worker_options = get_worker_options(settings, "gpu", ray.cluster_resources())
    remote_function = ray.remote(**worker_options)(_resolve_device_on_worker)
    with _translate_ray_errors(ray, "select a device"):
        device: ResolvedDevice = ray.get(remote_function.remote(settings.device, settings.precision))
    return device


def _resolve_device_on_worker(device: str, precision: str) -> ResolvedDevice:
    return resolve_device(device, precision)


@task(cache_policy=NO_CACHE, persist_result=False)
def _run_shard_task(job: SerializedJob) -> State[Any] | None:
    """Computes one shard of a stage, and writes it to the store."""
    try:
        job.load_job()()
    except Exception as error:
        # Prefect persists a raised exception, but only logs the `repr` of a returned state.
        redacted_error = RemoteRedactedError(redact_message(error), error)
        return Failed(message=str(redacted_error), data=redacted_error)
    return None


def _write_shard[Item](stage: Stage[Item], items: Mapping[str, Item], table: Table) -> None:
    """Compute `items` into `table` on a worker. A retried task writes a shard with the same name."""
    for name, version in stage.get_version().items():
        if version != table.cache_parameters[name]:
            raise RolecallError(
                f"A Ray worker has a different version of {'Rolecall' if name == 'code' else name}. "
                "Install the same version on every machine."
            )
    start_time = time.perf_counter()
    rows = dict(zip(items, stage.compute_rows(list(items.values())), strict=True))
    table.write(rows, time.perf_counter() - start_time, stage.schema)


@contextmanager
def _translate_ray_errors(ray: Any, action: str) -> Iterator[None]:
    try:
        yield
    except ray.exceptions.RayError as error:
        if isinstance(cause := getattr(error, "cause", None), RolecallError):
            raise cause from None
        raise RolecallError(
            f"Ray could not {action}: {str(error).strip().splitlines()[0].rstrip('.')}. Check that its "
            "workers have Rolecall and 3 GB each, then run again. Completed shards are kept."
        ) from error


def get_worker_options(
    settings: Settings, resource: Resource, cluster_resources: Mapping[str, float]
) -> dict[str, int]:
    if settings.device == "cuda" and not cluster_resources.get("GPU"):
        raise RolecallError(
            "device = 'cuda', but the Ray cluster has no GPU. Add one, or use --set device=cpu."
        )
    uses_gpu = resource == "gpu" and settings.device != "cpu" and bool(cluster_resources.get("GPU"))
    # Without max_calls, Ray ends a GPU worker after each task, and with it the loaded model.
    return {"num_cpus": 1, "num_gpus": int(uses_gpu), "max_calls": 0}


def _connect_to_cluster(address: str) -> Any:
    """Connect to `address` for the lifetime of this process, so that workers keep their models loaded."""
    try:
        import prefect_ray  # noqa: F401
        import ray
    except ImportError as error:
        raise RolecallError(
            "ray_address needs the `ray` extra. In a clone, run: pip install '.[ray]'"
        ) from error
    is_loopback = urlsplit(get_current_settings().api.url or "").hostname in LOOPBACK_HOSTS
    if not ray.is_initialized():
        try:
            if address != "auto":
                # Ray would keep trying for minutes.
                head_address = urlsplit(address if "://" in address else f"//{address}")
                socket.create_connection(
                    (head_address.hostname, head_address.port or 0), CONNECT_TIMEOUT_SECONDS
                ).close()
            ray.init(
                address,
                logging_level="ERROR",
                log_to_driver=False,
                runtime_env={
                    "env_vars": ENVIRONMENT_DEFAULTS | ({"no_proxy": build_no_proxy()} if is_loopback else {})
                },
            )
        except ray.exceptions.RayError as error:
            raise RolecallError(
                f"The Ray cluster at {address!r} rejected the connection ({type(error).__name__}). "
                "If it has a token, set RAY_AUTH_MODE=token and RAY_AUTH_TOKEN."
            ) from error
        except (OSError, ValueError) as error:
            raise RolecallError(
                f"No Ray cluster is reachable at ray_address = {address!r}. Start one as docs/deployment.md "
                "shows, and use the address that it prints."
            ) from error
    hosts = {node["NodeManagerHostname"] for node in ray.nodes() if node["Alive"]}
    if is_loopback and hosts - {socket.gethostname()}:
        raise RolecallError(
            "Remote Ray nodes can't reach the Prefect server on loopback. "
            "Set PREFECT_API_URL to a server that every node can reach."
        )
    return ray
