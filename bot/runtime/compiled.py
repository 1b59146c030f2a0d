"""A place for numba to keep compiled code, since it fails without one."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from bot.runtime.disk import can_write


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
