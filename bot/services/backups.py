"""Scheduled copies of an SQLite database. Their names hold their times, so restarts lose none."""

import logging
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.runtime.clock import HOUR, from_datetime, to_datetime
from bot.runtime.config import Settings
from bot.runtime.workers import Runner
from bot.storage.snapshots import back_up

log = logging.getLogger(__name__)

NAME = "tinkertoe-%Y%m%d-%H%M%S.db"


def scheduled_backups(directory: Path) -> dict[int, Path]:
    """By their times, the oldest first. Any other file there is the host's."""
    found = {}
    for file in sorted(directory.glob("*.db")):
        with suppress(ValueError):
            found[from_datetime(datetime.strptime(file.name, NAME).replace(tzinfo=UTC))] = file
    return found


async def back_up_if_due(settings: Settings, run: Runner, now: int) -> None:
    """Old copies go only after a new one is made."""
    directory = settings.backup_dir
    earlier = scheduled_backups(directory)
    # One from the future, left by a wrong clock, does not hold up the next.
    if any(0 <= now - moment < settings.backup_hours * HOUR for moment in earlier):
        return
    directory.mkdir(exist_ok=True, mode=0o700)
    for interrupted in directory.glob("tinkertoe-*.partial*"):
        interrupted.unlink()
    target = directory / f"{to_datetime(now):{NAME}}"
    await run(back_up, settings.database_file, target)
    log.info("Backed up to %s", target)
    newest_first = [file for file in reversed(earlier.values()) if file != target]
    for old in newest_first[settings.backup_keep - 1 :]:
        old.unlink()
