"""The state that the readers of one run share: options, problems and a directory for temporary copies."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from rolecall.core.documents import Problem
from rolecall.errors import RolecallError, format_validation_error
from rolecall.utils.overrides import ignore_warnings
from rolecall.utils.spool import Spool, TemporaryFileError


class InputFile(NamedTuple):
    """`root` is the directory that the id is relative to. `url` is the final URL of a downloaded file."""

    root: Path
    path: Path
    url: str = ""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def stem(self) -> str:
        # `.rsd.txt` is the suffix of the Linguistic Data Consortium's raw texts, and so of M2E2's articles.
        return self.path.stem.removesuffix(".rsd")

    @property
    def id(self) -> str:
        return (self.path.parent.relative_to(self.root) / self.stem).as_posix()


@dataclass
class IngestionContext:
    temporary_directory: Path
    given: Collection[str] = ()
    store: str = ""
    text_column: str | None = None
    fetch_photos: bool = False
    problems: list[Problem] | Spool[Problem] = field(default_factory=list)
    # By table, the name of the column that was read as the text.
    text_columns: dict[str, str] = field(default_factory=dict)
    _origins: list[tuple[Path, str]] = field(default_factory=list)

    def allocate_path(self, origin: str | Path, name: str = "") -> InputFile:
        """Return an unused path for a copy of `origin`. Messages show `origin` in place of that path."""
        root = self.temporary_directory / str(len(self._origins))
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        self._origins.append((root / name, self.get_display_name(origin)))
        return InputFile(root, root / name)

    def get_display_name(self, value: object) -> str:
        """Return `value` as printable text, with the path of a temporary copy replaced by its origin."""
        text = make_printable(value)
        if match := re.search(re.escape(str(self.temporary_directory)) + r"[/\\](\d+)", text):
            copy_path, origin = self._origins[int(match[1])]
            return text.replace(str(copy_path), origin)
        return text

    def record_problem(self, source: object, reason: object) -> None:
        self.problems.append(Problem(self.get_display_name(source), self.get_display_name(reason)))

    @contextmanager
    def record_failures(self, source: object) -> Iterator[None]:
        """Record an exception in the block as a problem of `source`, so that other inputs are still read."""
        try:
            with ignore_warnings():
                yield
        except TemporaryFileError:
            raise
        except Exception as error:  # Parsers raise arbitrary exception types on corrupt files.
            self.record_problem(source, describe_error(error))


def describe_error(error: Exception) -> str:
    if isinstance(error, RolecallError):
        return str(error)
    if isinstance(error, ValidationError):
        return f"The document is not valid: {format_validation_error(error)}."
    if isinstance(error, MemoryError):
        return "There is not enough memory to read the file. Split it."
    if isinstance(error, ImportError):
        return f"Its reader can't be loaded: {error}. Install Rolecall again."
    if isinstance(error, OSError) and error.strerror:
        return f"It can't be read: {error.strerror}."
    cause = f"{type(error).__name__}: {str(error).strip().rstrip('.'):.200}"
    return f"The file is damaged, locked, or not what its name says ({cause})."


def make_printable(value: object) -> str:
    return str(value).encode(errors="replace").decode()
