"""Free space, who may use a file, writing one whole, and a place for compiled code."""

import atexit
import io
import json
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

# With less than this free, a write that failed is put down to the lack of space.
FULL = 2**20


def as_text(file: io.BufferedReader) -> io.TextIOWrapper:
    """UTF-8 or UTF-16, with any line ends. What is neither becomes U+FFFD."""
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")


def _nearest_existing(path: Path) -> Path:
    # Unlike Path.exists, this does not raise on a directory that may not be entered.
    return next(filter(os.path.exists, (path, *path.absolute().parents)), path)


def can_write(path: Path) -> bool:
    """Whether it can be written, or else created."""
    return os.access(_nearest_existing(path), os.W_OK)


def free_space(path: Path) -> int:
    return shutil.disk_usage(_nearest_existing(path)).free


def obstacle(path: Path) -> str:
    """Why it cannot be written, or nothing if there is no reason to be seen."""
    found = _nearest_existing(path)
    with suppress(OSError):
        if sys.platform != "win32" and os.statvfs(found).f_flag & os.ST_RDONLY:
            return "the disk is read-only"
        if free_space(found) < FULL:
            return "the disk is full; free some space"
    for each in (found.parent, found) if found.is_file() else (found,):
        if not can_write(each):
            return f"this user may not write to {each}; change its owner, or run as its owner"
    return ""


def copy_owner(model: Path, path: Path) -> None:
    """Gives `path` the owner of `model`. Only root can; others can only choose its group."""
    if sys.platform != "win32":
        status = model.stat()
        with suppress(OSError):
            owner = status.st_uid if os.geteuid() == 0 else -1
            os.chown(path, owner, status.st_gid, follow_symlinks=False)


def _private_mode(model: Path) -> int:
    """Its owner's alone, unless the host has let a group write to it."""
    return 0o660 if model.is_file() and model.stat().st_mode & stat.S_IWGRP else 0o600


def make_private(file: Path) -> None:
    with suppress(OSError):  # only its owner may
        if file.is_file() and not file.is_symlink():
            file.chmod(file.stat().st_mode & _private_mode(file))


def copy_access(model: Path, path: Path) -> None:
    """Opens `path` to those who may use `model`, such as a service for which root is at work."""
    model = _nearest_existing(model)
    copy_owner(model, path)
    mode = _private_mode(model)
    if path.is_dir():
        mode = 0o770 if mode & stat.S_IWGRP else 0o700
    with suppress(OSError):  # not every file system has modes
        path.chmod(mode)


def create(path: Path, model: Path, folder: bool = False) -> None:
    """An empty file or a folder, if it is missing, for those who may use `model`."""
    if not path.exists():
        create(path.parent, model, folder=True)
        existing = _nearest_existing(model)
        with suppress(FileExistsError):
            if folder:
                path.mkdir(0o700)
            else:
                path.touch(0o600, exist_ok=False)
            copy_access(existing, path)


def is_locked(file: Path) -> bool:
    """Whether a process holds it. The system drops a lock when its process ends."""
    try:
        if file.exists():
            with FileLock(file, blocking=False):
                pass
    except Timeout:
        return True
    return False


def clear_scratch(directory: Path) -> None:
    """Deletes the scratch folders of processes that were killed. They may hold people's data."""
    for folder in directory.glob("tinkertoe-*.partial"):
        with suppress(OSError):
            if not is_locked(folder / "lock"):
                shutil.rmtree(folder)


@contextmanager
def scratch_folder(directory: Path) -> Iterator[Path]:
    """A private place in which to make a file, before `put_in_place`."""
    clear_scratch(directory)
    scratch = tempfile.TemporaryDirectory(".partial", "tinkertoe-", directory)
    folder = Path(scratch.name)
    with scratch, FileLock(folder / "lock"):
        copy_owner(directory, folder / "lock")
        copy_owner(directory, folder)
        yield folder


def put_in_place(finished: Path, target: Path) -> None:
    """Renames a file, so that a kill or a power cut leaves the old `target` or the new one."""
    with finished.open("rb+") as file:
        os.fsync(file.fileno())
    finished.replace(target)


def write_whole(path: Path, data: bytes) -> None:
    """Writes all of it or nothing. What cannot be replaced, such as a pipe, is written in place."""
    target = Path(os.path.realpath(path))
    if path.exists() and not (target.is_file() and can_write(target) and can_write(target.parent)):
        path.write_bytes(data)
        return
    with scratch_folder(target.parent) as folder:
        new = folder / "new"
        new.write_bytes(data)
        if target.exists():
            copy_owner(target, new)
            shutil.copymode(target, new)
        put_in_place(new, target)


def provide_cache(sources: Path, data_dir: Path) -> None:
    """Gives numba a folder for compiled code, if it can write to none of its own choices."""
    choices = [sources / "__pycache__"]
    with suppress(RuntimeError, KeyError):  # no HOME, and a user with no name
        choices.append(user_cache_path("numba", appauthor=False))
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        choices.append(Path(chosen))
    if any(map(can_write, choices)):
        return
    if data_dir.is_dir() and can_write(data_dir / "compiled"):
        os.environ["NUMBA_CACHE_DIR"] = str(data_dir / "compiled")
        return
    with suppress(OSError):  # with nowhere to write, the commands that compile nothing still work
        temporary = tempfile.mkdtemp(prefix="tinkertoe-")
        os.environ["NUMBA_CACHE_DIR"] = temporary
        atexit.register(shutil.rmtree, temporary, ignore_errors=True)
