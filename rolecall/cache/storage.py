"""File access for the store, on a local disk or in an object store."""

import io
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import fsspec
import pyarrow as pa
from fsspec.implementations.local import LocalFileSystem

from rolecall.errors import RolecallError
from rolecall.utils.atomic_files import write_atomically
from rolecall.utils.permissions import create_restricted_file, restrict_store

# These protocols upload atomically, and have neither directories nor renaming.
OBJECT_STORES = frozenset({"s3", "gs", "abfs"})
READ_AHEAD_BYTES = 1 << 18


class StorageError(RolecallError):
    """A read or write failed, and may succeed if it is retried."""


class CorruptFileError(Exception):
    """The file is corrupt or missing."""


def _is_object_store(fs: Any) -> bool:
    return not OBJECT_STORES.isdisjoint([fs.protocol] if isinstance(fs.protocol, str) else fs.protocol)


def require_bucket(fs: Any, path: str) -> None:
    """Raise `RolecallError` if the bucket of `path` does not exist.

    A mistyped bucket would appear empty, and some servers create it on the first write.
    """
    # Credentials may grant access to a prefix but not to the bucket itself.
    with suppress(OSError):
        try:
            if _is_object_store(fs):
                fs.info(bucket := path.partition("/")[0])
        except FileNotFoundError as error:
            raise RolecallError(f"There is no bucket {bucket!r}. Check its name, or create it.") from error


class Storage:
    def __init__(self, url: str) -> None:
        self.url = url
        try:
            self.fs, self.root = fsspec.core.url_to_fs(url)
        except (ImportError, ValueError) as error:
            raise RolecallError(f"The store {url!r} can't be opened: {error}") from error
        self._uses_object_store = _is_object_store(self.fs)
        self._is_bucket_checked = False
        if isinstance(self.fs, LocalFileSystem):
            restrict_store(Path(self.root))

    def list_names(self, directory: str, suffix: str) -> list[str]:
        paths = []
        with suppress(FileNotFoundError), self.translate_storage_errors():
            self.fs.invalidate_cache()
            paths = self.fs.ls(f"{self.root}/{directory}", detail=False)
            # Other processes write to this directory, so the listing must not stay cached.
            self.fs.invalidate_cache()
        if not paths and not self._is_bucket_checked:
            require_bucket(self.fs, self.root)
            self._is_bucket_checked = True
        return sorted(f"{directory}/{path.rsplit('/', 1)[-1]}" for path in paths if path.endswith(suffix))

    def get_size(self, name: str) -> int | None:
        with suppress(FileNotFoundError), self.translate_storage_errors():
            return int(self.fs.size(f"{self.root}/{name}"))
        return None

    def get(self, name: str) -> bytes:
        with self.translate_storage_errors():
            return bytes(self.fs.cat_file(f"{self.root}/{name}"))

    @contextmanager
    def open_file(self, name: str, *, in_memory: bool = False) -> Iterator[Any]:
        """Open the Parquet file `name`, reading it into memory if `in_memory` is true.

        Raise `CorruptFileError` if it is missing or invalid, and `StorageError` if the store is unreachable.
        """
        try:
            with (
                io.BytesIO(self.get(name))
                if in_memory
                else self.fs.open(f"{self.root}/{name}", block_size=READ_AHEAD_BYTES) as file
            ):
                yield file
        except (
            FileNotFoundError,
            pa.ArrowException,
            ArithmeticError,
            LookupError,
            TypeError,
            ValueError,
        ) as error:
            raise CorruptFileError(name) from error
        except Exception as error:
            # Arrow reports a failed checksum as an OSError without an errno.
            if type(error) is OSError and not error.errno:
                raise CorruptFileError(name) from error
            with self.translate_storage_errors():
                raise

    @contextmanager
    def translate_storage_errors(self) -> Iterator[None]:
        try:
            yield
        except (FileNotFoundError, RolecallError):
            raise
        except NotADirectoryError as error:
            raise FileNotFoundError(error.filename) from error
        except Exception as error:  # Each file system has its own exception types.
            raise StorageError(
                f"The store {self.url} can't be read: {str(error).rstrip('.')}. Check that it is "
                "reachable and that you have read permission, then run again."
            ) from error

    def remove_file(self, name: str) -> None:
        with suppress(Exception):
            self.fs.rm_file(f"{self.root}/{name}")

    def write_file(self, name: str, content: bytes) -> None:
        """Write `content` to the file `name` atomically."""
        path = f"{self.root}/{name}"
        try:
            if self._uses_object_store:
                self.fs.pipe_file(path, content)
                return
            with write_atomically(path, move=self.fs.mv, remove=self.fs.rm_file) as partial_path:
                if isinstance(self.fs, LocalFileSystem):
                    create_restricted_file(Path(partial_path), Path(self.root))
                else:
                    self.fs.makedirs(path.rsplit("/", 1)[0], exist_ok=True)
                self.fs.pipe_file(partial_path, content)
        except Exception as error:
            raise StorageError(
                f"The store {self.url} can't be written: {str(error).rstrip('.')}. Check that it is "
                "reachable, writable and not full, or choose another --store. "
                "Completed shards are kept."
            ) from error
