"""The ids of this process's Prefect task runs. A temporary server must record them before it stops."""

started_task_runs: list[str] = []
