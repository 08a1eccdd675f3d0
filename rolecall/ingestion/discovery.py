"""Finds the input files in directories, globs, zip files and URLs."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from rolecall.ingestion.archives import MAX_NESTED_ZIPS, ArchiveBudget, extract_archive
from rolecall.ingestion.context import IngestionContext, InputFile, make_printable
from rolecall.ingestion.file_types import HTML_SUFFIXES, is_visible
from rolecall.ingestion.remote import STANDARD_INPUT, copy_standard_input, copy_url, get_glob_prefix
from rolecall.outputs.writer import list_written_files
from rolecall.utils.urls import is_url, redact_url

MAX_DIRECTORY_DEPTH = 100
# The suffix that browsers, in several languages, give the asset directory of a saved page.
_ASSET_DIRECTORY = re.compile(r"[_.-](?:files|fichiers|dateien|archivos|bestanden|arquivos|pliki)$", re.I)


class FileFinder:
    """Returns each file once, in a deterministic order."""

    def __init__(self, context: IngestionContext) -> None:
        self.context = context
        self.seen_files: set[Path] = set()
        self.visited_directories = {
            os.path.realpath(directory)
            for directory in (context.store, context.temporary_directory)
            if directory
        }
        self.page_stems: set[Path] = set()

    def find_files(self, name: str) -> list[InputFile]:
        files: list[InputFile] = []
        with self.context.record_failures("<stdin>" if name == STANDARD_INPUT else redact_url(name)):
            if name == STANDARD_INPUT or is_url(name):
                local_copy = (
                    copy_url(name, self.context) if is_url(name) else copy_standard_input(self.context)
                )
                files += self._expand_path(local_copy)
            else:
                files += self._list_local_files(Path(os.path.normpath(Path(name).absolute())))
        return files

    def _list_local_files(self, path: Path) -> Iterator[InputFile]:
        if os.path.lexists(path) or not re.search(r"[*?[]", str(path)):
            yield from self._expand_path(InputFile(path if path.is_dir() else path.parent, path))
            return
        # The names of existing directories may contain brackets, so they are not part of the pattern.
        base_directory = next(directory for directory in path.parents if directory.is_dir())
        pattern = path.relative_to(base_directory).as_posix()
        names = glob.glob(pattern, root_dir=base_directory, recursive=True)  # noqa: PTH207
        matches = [base_directory / name for name in sorted(names) if is_visible(name)]
        directories = {directory for match in matches for directory in match.parents[:2]}
        output_files = {
            directory / name for directory in directories for name in list_written_files(directory)
        }
        if not (matches := [match for match in matches if match not in output_files]):
            self.context.record_problem(
                path, "There is no such file or directory, and none matches it as a pattern."
            )
        for match in matches:
            if not _is_cache_table(match.parent):
                yield from self._expand_path(
                    InputFile(base_directory / get_glob_prefix(pattern), match), is_explicit=False
                )

    def _expand_path(
        self,
        source: InputFile,
        parent_budget: ArchiveBudget | None = None,
        zip_depth: int = 0,
        *,
        is_explicit: bool = True,
    ) -> Iterator[InputFile]:
        if self._is_page_asset(source.path):
            return
        paths = list(self._walk_directory(source.path)) if source.path.is_dir() else [source.path]
        if is_explicit and not paths:
            self.context.record_problem(source.path, "The directory holds no new files.")
        for file in (source._replace(path=path) for path in paths if path not in self.seen_files):
            self.seen_files.add(file.path)
            if not file.path.exists():
                hint = " In Python, give a short text as texts=[...]." * (
                    " " in file.path.name and not file.suffix
                )
                self.context.record_problem(file.path, f"There is no such file or directory.{hint}")
            elif make_printable(file.path) != str(file.path):
                self.context.record_problem(file.path, "The file's name is not UTF-8. Rename it.")
            elif not file.path.is_file():
                self.context.record_problem(
                    file.path, "It is not a regular file. To read a pipe, give - as the input."
                )
            elif file.suffix != ".zip":
                self.page_stems |= {file.path.with_suffix("")} if file.suffix in HTML_SUFFIXES else set()
                yield file
            elif zip_depth == MAX_NESTED_ZIPS:
                self.context.record_problem(
                    file.path, f"Zip files are nested past the limit of {zip_depth}. Unpack them."
                )
            else:
                # Like a directory, a zip file is part of the ids unless it is an explicit input.
                local_copy = self.context.allocate_path(
                    file.path, "" if is_explicit and file == source else file.id
                )
                budget, files = parent_budget or ArchiveBudget.from_file(file.path), []
                with self.context.record_failures(file.path):
                    extract_archive(file.path, local_copy.path, budget, self.context)
                    files = list(self._expand_path(local_copy, budget, zip_depth + 1))
                yield from files

    def _walk_directory(self, root: Path) -> Iterator[Path]:
        def report_error(error: OSError) -> None:
            self.context.record_problem(error.filename, f"The directory can't be read: {error.strerror}.")

        output_files: set[Path] = set()
        for name, directories, names in os.walk(root, onerror=report_error, followlinks=True):
            directory, real_path = Path(name), os.path.realpath(name)
            is_too_deep = len(directory.parts) - len(root.parts) > MAX_DIRECTORY_DEPTH
            if is_too_deep:
                self.context.record_problem(
                    directory, f"Directories are nested past the limit of {MAX_DIRECTORY_DEPTH}."
                )
            if (
                is_too_deep
                or real_path in self.visited_directories
                or self._is_page_asset(directory)
                or _is_cache_table(directory)
            ):
                directories.clear()
                continue
            self.visited_directories.add(real_path)
            directories[:] = sorted(filter(is_visible, directories))
            output_files |= {directory / name for name in list_written_files(directory)}
            paths = [
                directory / name
                for name in sorted(names)
                if is_visible(name) and directory / name not in output_files
            ]
            self.page_stems |= {
                path.with_suffix("") for path in paths if path.suffix.lower() in HTML_SUFFIXES
            }
            yield from paths

    def _is_page_asset(self, path: Path) -> bool:
        return any(
            _ASSET_DIRECTORY.search(directory.name)
            and directory.parent / _ASSET_DIRECTORY.sub("", directory.name) in self.page_stems
            for directory in (path, *path.parents[:2])
        )


def _is_cache_table(directory: Path) -> bool:
    """Return whether `directory` is a table of any Rolecall store."""
    return bool(re.fullmatch("[0-9a-f]{32}", directory.name)) and (directory / "table.json").is_file()
