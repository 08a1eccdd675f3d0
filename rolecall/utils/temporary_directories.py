"""Temporary directories that only the user can read, and that are removed even if their process is killed."""

import tempfile
from contextlib import suppress
from pathlib import Path

from rolecall.utils.directory_locks import LockedDirectory, remove_orphaned_directories

PREFIX = "rolecall-tmp-"


def create_temporary_directory() -> LockedDirectory:
    """Create a directory under `TMPDIR`, and remove this user's directories whose process has terminated."""
    root = Path(tempfile.mkdtemp(prefix=PREFIX))
    directory = LockedDirectory(root)
    for sibling in root.parent.glob(f"{PREFIX}*"):
        with suppress(OSError):
            if not sibling.is_symlink() and sibling.stat().st_uid == root.stat().st_uid:
                remove_orphaned_directories([sibling])
    return directory
