"""Retries a pipeline after a corrupt shard or a changed photo. Completed shards are reused."""

from collections.abc import Callable

from rolecall.cache.store import CorruptShardError
from rolecall.core.photos import PhotoError
from rolecall.runtime.context import RunContext

# After its first error a photo is ingested again, since it may have been replaced. Then it is a problem.
MAX_PHOTO_ERRORS = 2


def run_with_recovery[Result](context: RunContext, run_pipeline: Callable[[], Result]) -> Result:
    """Call `run_pipeline`, and retry it after a `CorruptShardError` or a `PhotoError`."""
    shard_errors: set[str] = set()
    while True:
        try:
            return run_pipeline()
        except CorruptShardError as error:
            # The shard has been deleted, so the next pass computes it again.
            if str(error) in shard_errors:
                raise
            shard_errors.add(str(error))
        except PhotoError as error:
            if len(reasons := context.stats.photo_errors[error.file]) == MAX_PHOTO_ERRORS:
                raise
            reasons.append(error.reason)
