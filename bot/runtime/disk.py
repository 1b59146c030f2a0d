"""Free space, who may use a file, writing one whole, and a place for compiled code."""

import atexit
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

# With less than this free, a write that failed is put down to the lack of space.
FULL = 2**20
# A file that is being written, or its lock, or SQLite's journal of it.
PARTIAL = re.compile(r"(tinkertoe.*\.\d+\.partial)(-[a-z]+)?")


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


def is_locked(file: Path) -> bool:
    """The system drops a lock when its process ends, however it ends."""
    try:
        if file.exists():
            with FileLock(file, blocking=False):
                pass
    except Timeout:
        return True
    return False


def clear_partial_files(directory: Path) -> None:
    """Those whose writer has ended."""
    for file in directory.glob("tinkertoe*.partial*"):
        with suppress(OSError):
            if (name := PARTIAL.fullmatch(file.name)) and not is_locked(
                directory / f"{name[1]}-lock"
            ):
                file.unlink()


@contextmanager
def partial_file(directory: Path, mode: int = 0o600) -> Iterator[Path]:
    """An empty file, to fill and then rename. If this process is killed, the next one clears it."""
    clear_partial_files(directory)
    partial = directory / f"tinkertoe.{secrets.randbits(64)}.partial"
    lock = Path(f"{partial}-lock")
    lock.touch()  # FileLock would make a missing directory
    try:
        with FileLock(lock):
            copy_owner(directory, lock)
            partial.touch(mode)
            yield partial
    finally:
        clear_partial_files(directory)


def write_whole(path: Path, data: bytes) -> None:
    """A kill leaves the old file or the new one. What cannot be replaced is written in place."""
    target = Path(os.path.realpath(path))
    if path.exists() and not (target.is_file() and can_write(target) and can_write(target.parent)):
        path.write_bytes(data)
        return
    with partial_file(target.parent, 0o666) as partial:
        partial.write_bytes(data)
        if target.exists():
            copy_owner(target, partial)
            shutil.copymode(target, partial)
        partial.replace(target)


def provide_cache(sources: Path, data_dir: Path) -> None:
    """Steps in only if none of numba's own choices can be written. Workers inherit the result."""
    choices = [sources / "__pycache__", user_cache_path("numba", appauthor=False)]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        choices.append(Path(chosen))
    if any(map(can_write, choices)):
        return
    if data_dir.is_dir() and can_write(data_dir / "compiled"):
        os.environ["NUMBA_CACHE_DIR"] = str(data_dir / "compiled")
        return
    with suppress(OSError):  # with nowhere to write, the commands that compile nothing still work
        os.environ["NUMBA_CACHE_DIR"] = temporary = tempfile.mkdtemp(prefix="tinkertoe-")
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
