"""The deployments of `rolecall serve`, merged with their stored state from the previous start."""

from itertools import count
from pathlib import Path
from typing import Any

import httpx

from rolecall.templates import TEMPLATES
from rolecall.utils.yaml_file import read_yaml

BENCHMARK_OUTPUT = "rolecall-benchmark"
PAGE_SIZE = 200


def fetch_deployment(client: httpx.Client, flow_name: str) -> dict[str, Any]:
    """Return the stored deployment of `flow_name`, or an empty dict if there is none."""
    response = client.get(f"/deployments/name/{flow_name}/rolecall")
    return {} if response.status_code == httpx.codes.NOT_FOUND else dict(response.raise_for_status().json())


def suspend_benchmark_schedule(client: httpx.Client) -> None:
    """Deactivate the schedule and delete its queued runs, which a worker would start if overdue."""
    deployment = fetch_deployment(client, "benchmark")
    for schedule in (entry for entry in deployment.get("schedules", []) if entry["slug"] == "rerun"):
        path = f"/deployments/{deployment['id']}/schedules/{schedule['id']}"
        client.patch(path, json={"active": False}).raise_for_status()
        for run in _fetch_scheduled_runs(client, deployment["id"]):
            if run["auto_scheduled"] and (run["created_by"] or {}).get("display_value") == schedule["slug"]:
                client.delete(f"/flow_runs/{run['id']}").raise_for_status()


def _fetch_scheduled_runs(client: httpx.Client, deployment_id: str) -> list[dict[str, Any]]:
    criteria = {"deployment_id": {"any_": [deployment_id]}, "state": {"type": {"any_": ["SCHEDULED"]}}}
    runs: list[dict[str, Any]] = []
    for offset in count(step=PAGE_SIZE):
        query = {"flow_runs": criteria, "offset": offset, "limit": PAGE_SIZE}
        runs += client.post("/flow_runs/filter", json=query).raise_for_status().json()
        if len(runs) < offset + PAGE_SIZE:
            break
    return runs


def build_project(client: httpx.Client, benchmark_data: Path | None, interval_seconds: int | None) -> Any:
    """Return the content of `prefect.yaml`, with the stored parameters. `benchmark_data` overrides `data`."""
    project = read_yaml(TEMPLATES / "prefect.yaml")
    for deployment in project["deployments"]:
        stored_deployment = fetch_deployment(client, deployment["entrypoint"].rpartition(".")[2])
        parameters = deployment["parameters"] = stored_deployment.get("parameters", {})
        for schedule in deployment.get("schedules", []):
            schedule["active"] = bool(benchmark_data)
            parameters["data"] = (
                str(benchmark_data.absolute()) if benchmark_data else parameters.get("data", "")
            )
            parameters["out"] = parameters.get("out") or str(Path(BENCHMARK_OUTPUT).absolute())
            if interval_seconds:
                del schedule["cron"]
                schedule["interval"] = interval_seconds
    return project
