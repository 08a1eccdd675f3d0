"""Runs stages: the cache look-up, Prefect tasks, Ray, dry runs and statistics."""
