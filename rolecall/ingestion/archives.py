"""Zip extraction, and size limits that also apply to Word and Excel files, which are zip archives."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath

from rolecall.errors import RolecallError
from rolecall.ingestion.context import IngestionContext
from rolecall.ingestion.file_types import is_visible
from rolecall.ingestion.streams import copy_with_limit, read_chunks
from rolecall.utils.files import MAX_FILE_BYTES

MAX_UNPACKED_BYTES = 16 << 30
MAX_MEMBERS = 200_000
MAX_NESTED_ZIPS = 3
# Text compresses about 10:1 and spreadsheets about 50:1. An archive may always expand to
# `RATIO_CHECK_MIN_BYTES`, whatever its ratio.
MAX_COMPRESSION_RATIO, RATIO_CHECK_MIN_BYTES = 200, 32 << 20


@dataclass
class ArchiveBudget:
    """The bytes and members that an archive and its nested archives may still extract."""

    size: int
    members: int = MAX_MEMBERS

    @classmethod
    def from_file(cls, file: Path, limit: int = MAX_UNPACKED_BYTES) -> ArchiveBudget:
        return cls(min(limit, max(RATIO_CHECK_MIN_BYTES, MAX_COMPRESSION_RATIO * file.stat().st_size)))

    def consume_budget(self, archive: zipfile.ZipFile) -> None:
        """Subtract the declared sizes in `archive`, which `zipfile` never exceeds when extracting."""
        total_bytes, member_count = (
            sum(member.file_size for member in archive.infolist()),
            len(archive.infolist()),
        )
        if member_count > self.members:
            raise RolecallError(f"The archive exceeds the limit of {MAX_MEMBERS:,} files. Split it.")
        if total_bytes > self.size:
            raise RolecallError(
                f"The file unpacks to {total_bytes >> 20:,} MB, above its limit of {self.size >> 20:,} MB. "
                "If you trust it, unpack it yourself or split it."
            )
        self.size, self.members = self.size - total_bytes, self.members - member_count


def check_office_file(file: Path, max_xml_bytes: int) -> None:
    with zipfile.ZipFile(file) as archive:
        ArchiveBudget.from_file(file, MAX_FILE_BYTES).consume_budget(archive)
        if (
            sum(member.file_size for member in archive.infolist() if member.filename.endswith(".xml"))
            > max_xml_bytes
        ):
            raise RolecallError(
                f"The file's uncompressed XML exceeds the limit of {max_xml_bytes >> 20} MB. Split it."
            )


def extract_archive(
    file: Path, output_directory: Path, budget: ArchiveBudget, context: IngestionContext
) -> None:
    with zipfile.ZipFile(file) as archive:
        budget.consume_budget(archive)
        output_directory.mkdir(exist_ok=True)
        for member in (member for member in archive.infolist() if not member.is_dir()):
            member_path = _get_member_path(member)
            with context.record_failures(f"{file}/{member_path}"):
                if member_path.is_absolute() or ".." in member_path.parts or Path(member_path).drive:
                    raise RolecallError("The member's path is outside the zip file.")
                if not is_visible(member_path):
                    continue
                if member.flag_bits & 1:
                    raise RolecallError("The member has a password. Unpack the zip file yourself.")
                with archive.open(member) as content:
                    output_path = next(
                        path
                        for path in _generate_numbered_paths(output_directory / member_path)
                        if not path.exists()
                    )
                    copy_with_limit(read_chunks(content), output_path, MAX_UNPACKED_BYTES)


def _get_member_path(member: zipfile.ZipInfo) -> PurePosixPath:
    name = member.filename
    # macOS writes UTF-8 names without setting the UTF-8 flag.
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/"))


def _generate_numbered_paths(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}~{number}") for number in count(2))
