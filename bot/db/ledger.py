"""What a restore must not undo, kept in files beside the database and never in it."""

import logging
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from bot.errors import StorageUnavailableError
from bot.runtime.clock import DAY, SECOND
from bot.runtime.disk import create, obstacle

log = logging.getLogger(__name__)

ANNOUNCEMENTS_KEPT = 365 * DAY
DELETION_LINE = re.compile(r"(\w+) (~[0-9a-f]{32}) ([0-9]{1,18});", re.ASCII)


class Deletion(NamedTuple):
    """That someone deleted their data. `alias` is a hash of their id, made with `key`."""

    key: str
    alias: str
    moment: int


class Ledger:
    """Who has deleted their data, and what has been announced.

    It matters only after a restore, so a failure to write it is logged and stops nothing.
    """

    def __init__(self, data_dir: Path) -> None:
        self._data_dir = data_dir
        self._deletions = data_dir / "ledger" / "deletions.txt"
        self._announced = data_dir / "ledger" / "announced"

    def was_announced(self, name: str) -> bool:
        """`name` is the same for the same news, in any copy of the database."""
        return os.path.exists(self._mark_of(name))  # noqa: PTH110  (Path.exists can raise)

    def note_announced(self, name: str) -> None:
        try:
            self._create(self._mark_of(name))
        except OSError as error:
            log.warning("Cannot note an announcement, so a restore may repeat it: %s", error)

    def forget_old_announcements(self) -> None:
        oldest = time.time() - ANNOUNCEMENTS_KEPT / SECOND
        with suppress(OSError):
            for mark in self._announced.iterdir():
                if mark.stat().st_mtime < oldest:
                    mark.unlink()

    def deletions(self) -> set[Deletion]:
        """A line that a crash has cut short is skipped."""
        try:
            text = self._deletions.read_text("ascii", errors="replace")
        except (FileNotFoundError, NotADirectoryError):
            return set()
        except OSError as error:
            cause = obstacle(self._deletions) or error.strerror
            raise StorageUnavailableError(f"cannot read {self._deletions}: {cause}") from error
        lines = DELETION_LINE.findall(text)
        return {Deletion(key, alias, int(moment)) for key, alias, moment in lines}

    def add_deletions(self, deletions: Iterable[Deletion]) -> None:
        """The file only grows, so processes need no lock to share it."""
        try:
            new = sorted(set(deletions) - self.deletions(), key=str)
            lines = [f"{key} {alias} {moment};" for key, alias, moment in new]
            # A damaged row of the database would make a line that nothing can read.
            text = "".join(f"\n{line}" for line in lines if DELETION_LINE.fullmatch(line))
            if not text:
                return
            self._create(self._deletions)
            with self._deletions.open("a", encoding="ascii") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
        except (OSError, StorageUnavailableError) as error:
            log.warning("Cannot note a deletion, so a restore may undo it: %s", error)

    def _mark_of(self, name: str) -> Path:
        """An empty file. Its name is a hash, so that it tells nothing about a server."""
        return self._announced / blake2b(name.encode(), digest_size=16).hexdigest()

    def _create(self, file: Path) -> None:
        create(file, model=self._data_dir / "tinkertoe.db")


# For a connection that neither deletes nor announces, such as a worker's.
NO_LEDGER = Ledger(Path(os.devnull))
