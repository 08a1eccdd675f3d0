"""File modes in a local store: private to the user, or to the group of a setgid root directory."""

import logging
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)

_GROUP_SHARING_BITS = stat.S_ISGID | stat.S_IRWXG
_HASH = "[0-9a-f]{32}"
_TABLE = rf"[a-z0-9_]+/{_HASH}"
_HISTORY = "history/[A-Za-z0-9-]*-[0-9a-f]{8}"
# Paths relative to the root. Any other path is the user's.
_STORE_DIRECTORY = re.compile(rf"{_TABLE}(/index)?|{_HISTORY}")
_TOP_LEVEL_DIRECTORY = re.compile("[a-z0-9_]+")
_STORE_FILE = re.compile(
    rf"({_TABLE}/(table\.json|(index/\w*_)?{_HASH}\.parquet)|checkpoints/{_HASH}/[a-z ]+\.safetensors"
    rf"|runs/\d{{8}}T\d{{6}}-[0-9a-f]{{8}}\.json|{_HISTORY}/[^/]+\.json)(\.{_HASH}\.partial)?"
)
_CHECKOUT_STORE = Path(__file__).resolve().parents[2] / "artifacts"


def is_group_shared(root: Path) -> bool:
    return root.is_dir() and root.stat().st_mode & _GROUP_SHARING_BITS == _GROUP_SHARING_BITS


def create_restricted_file(path: Path, root: Path) -> None:
    """Creates the empty file `path` and its missing parents, with the modes of the store at `root`."""
    is_shared = is_group_shared(root)
    _create_directory(path.parent, is_shared)
    path.touch(0o600, exist_ok=False)
    if is_shared:
        path.chmod(0o660)


def _create_directory(path: Path, is_shared: bool) -> None:
    # `Path.mkdir(parents=True)` does not apply `mode` to the parents.
    if not path.is_dir():
        _create_directory(path.parent, is_shared)
        path.mkdir(0o700, exist_ok=True)
        if is_shared and path.stat().st_uid == os.getuid():
            path.chmod(0o2770)


def restrict_store(root: Path) -> None:
    """Removes other users' access to an existing store. Directories with non-store files keep their mode."""
    try:
        if os.name == "posix" and root.is_dir():
            denied_bits = stat.S_IRWXO if is_group_shared(root) else stat.S_IRWXG | stat.S_IRWXO
            if root.stat().st_mode & denied_bits:
                _restrict_directory(root.resolve(), "", denied_bits)
    except OSError as error:
        log.warning("The store %s can't be made private: %s. Restrict it with chmod.", root, error)


def _restrict_directory(root: Path, name: str, denied_bits: int) -> bool:
    """Returns whether the directory `root / name` contains only store files."""
    directory = root / name
    if not os.access(directory, os.R_OK | os.X_OK):
        return False
    is_store_directory = bool(_STORE_DIRECTORY.fullmatch(name))
    if is_store_directory and not directory.stat().st_mode & denied_bits:
        return True
    with os.scandir(directory) as entries:
        results = [_restrict_entry(root, entry, denied_bits) for entry in entries]
    # An empty top-level directory may be the user's.
    has_only_store_files = all(results) and (bool(results) or is_store_directory or not name)
    if has_only_store_files:
        _clear_mode_bits(directory, denied_bits)
    return has_only_store_files


def _restrict_entry(root: Path, entry: os.DirEntry[str], denied_bits: int) -> bool:
    """Returns whether `entry` belongs to the store. Symbolic links are not followed."""
    name = Path(entry.path).relative_to(root).as_posix()
    if entry.is_dir(follow_symlinks=False):
        is_candidate = _TOP_LEVEL_DIRECTORY.fullmatch(name) or _STORE_DIRECTORY.fullmatch(name)
        return bool(is_candidate) and _restrict_directory(root, name, denied_bits)
    if entry.is_file(follow_symlinks=False) and _STORE_FILE.fullmatch(name):
        _clear_mode_bits(root / name, denied_bits)
        return True
    return root / name == _CHECKOUT_STORE / "README.md"


def _clear_mode_bits(path: Path, denied_bits: int) -> None:
    # A concurrent run may have renamed or pruned the file.
    with suppress(FileNotFoundError):
        file_stat = path.stat()
        if file_stat.st_mode & denied_bits and file_stat.st_uid == os.getuid():
            path.chmod(stat.S_IMODE(file_stat.st_mode) & ~denied_bits)
