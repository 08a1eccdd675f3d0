"""Serializes a shard's job for a Ray worker, with the heads and photos that only the driver has."""

import io
import pickle
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle

from rolecall.cache.store import Table
from rolecall.core.photos import Photo
from rolecall.models.hub import ResolvedModel, resolve_model_on_worker
from rolecall.utils.directory_locks import LockedDirectory
from rolecall.utils.files import read_bytes
from rolecall.utils.temporary_directories import create_temporary_directory


# Not a dataclass or tuple, which Prefect would traverse.
class SerializedJob:
    def __init__(self, job: object, input_keys: Collection[str], *, include_photos: bool) -> None:
        """Each table in `job` carries the locations of `input_keys`, so that the worker reads no index."""
        pickler = _JobPickler(buffer := io.BytesIO(), input_keys, include_photos)
        pickler.dump(job)
        self.content, self.weights_files = buffer.getvalue(), pickler.weights_files

    def load_job(self) -> Any:
        return _JobUnpickler(io.BytesIO(self.content), self.weights_files).load()


class _JobPickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, buffer: io.BytesIO, input_keys: Collection[str], include_photos: bool) -> None:
        super().__init__(buffer)
        self.input_keys, self.include_photos = input_keys, include_photos
        self.weights_files: dict[str, bytes] = {}

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Table):
            locations = {
                key: value.row_locations[key] for key in self.input_keys if key in value.row_locations
            }
            return Table, (value.store, value.id, value.cache_parameters), {"row_locations": locations}
        if isinstance(value, Photo) and self.include_photos:
            return Photo, tuple(vars(replace(value, content=value.read_content())).values())
        return super().reducer_override(value)

    def persistent_id(self, value: object) -> tuple[str, ...] | None:
        if not isinstance(value, ResolvedModel):
            return None
        if value.path not in self.weights_files and not Path(value.path).is_dir():
            self.weights_files[value.path] = read_bytes(Path(value.path))
        return tuple(value)


class _JobUnpickler(pickle.Unpickler):
    def __init__(self, buffer: io.BytesIO, weights_files: dict[str, bytes]) -> None:
        super().__init__(buffer)
        self.weights_files = weights_files

    def persistent_load(self, fields: tuple[str, ...]) -> ResolvedModel:
        model = ResolvedModel(*fields)
        if model.path not in self.weights_files:
            return resolve_model_on_worker(model)
        # The path is the same for each shard, so that the worker loads the weights once.
        file = Path(_get_weights_directory().name, model.revision + Path(model.path).suffix)
        if not file.exists():
            file.write_bytes(self.weights_files[model.path])
        return model._replace(path=str(file))


@cache
def _get_weights_directory() -> LockedDirectory:
    return create_temporary_directory()
