"""Free space, and who may use a file."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

# With less than this free, a write that failed is put down to the lack of space.
FULL = 2**20


def _nearest_existing(path: Path) -> Path:
    # Unlike Path.exists, this does not raise on a directory that may not be entered.
    return next(filter(os.path.exists, (path, *path.absolute().parents)), path)


def can_write(path: Path) -> bool:
    """Whether it can be written, or else created."""
    return os.access(_nearest_existing(path), os.W_OK)


def free_space(path: Path) -> int:
    return shutil.disk_usage(_nearest_existing(path)).free


def is_full(path: Path) -> bool:
    try:
        return free_space(path) < FULL
    except OSError:
        return False


def copy_owner(model: Path, path: Path) -> None:
    """As far as this user may: root gives it away, and others can only choose its group."""
    if sys.platform != "win32":
        status = model.stat()
        with suppress(OSError):
            owner = status.st_uid if os.geteuid() == 0 else -1
            os.chown(path, owner, status.st_gid, follow_symlinks=False)


def create_file(path: Path) -> None:
    """If it is missing. It goes to its directory's owner, who could not use a file of root's."""
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        copy_owner(path.parent.parent, path.parent)
    if not path.exists():
        with suppress(FileExistsError):
            path.touch(mode=0o644, exist_ok=False)
            copy_owner(path.parent, path)
