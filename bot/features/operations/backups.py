"""The copies that the program makes by itself: when one is due, and when each expires."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.db.copies import copies_beside
from bot.db.files import back_up, unavailable, verify
from bot.errors import TinkertoeError
from bot.runtime.clock import HOUR, SECOND, WEEK, from_datetime, to_datetime
from bot.runtime.config import Settings
from bot.runtime.disk import create
from bot.runtime.workers import Runner

log = logging.getLogger(__name__)

# A copy's name holds its time, so a restart loses none.
NAME = "tinkertoe-%Y%m%d-%H%M%S.db"


def scheduled_backups(settings: Settings, now: int) -> dict[Path, int]:
    """With their ages, the newest first. Any other file there is the host's.

    One that a wrong clock has dated ahead has a negative age, and comes last.
    """
    ages = {}
    for file in settings.backup_dir.glob("*.db"):
        with suppress(ValueError):
            ages[file] = now - from_datetime(datetime.strptime(file.name, NAME).replace(tzinfo=UTC))
    return dict(sorted(ages.items(), key=lambda backup: (backup[1] < 0, abs(backup[1]))))


def newest_good_backup(settings: Settings, now: int) -> Path | None:
    for file in scheduled_backups(settings, now):
        with suppress(TinkertoeError):
            asyncio.run(verify(file))
            return file
    return None


def lifetime(settings: Settings) -> int:
    """For how long a copy may hold someone who has deleted their data."""
    return max(WEEK, round(settings.backup_keep * settings.backup_hours * HOUR))


def expired_copies(settings: Settings, now: int) -> list[Path]:
    ages = scheduled_backups(settings, now)
    for file in copies_beside(settings.database_file):
        ages[file] = now - round(file.stat().st_mtime * SECOND)
    return [file for file, age in ages.items() if abs(age) >= lifetime(settings)]


async def back_up_if_due(settings: Settings, run: Runner, now: int) -> None:
    """Nothing goes before a newer backup exists, so one may be made even when they are off."""
    expired = expired_copies(settings, now)
    if not (settings.backup_hours or expired):
        return
    every = settings.backup_hours * HOUR or lifetime(settings)
    try:
        if not any(0 <= age < every for age in scheduled_backups(settings, now).values()):
            create(settings.backup_dir, settings.database_file, folder=True)
            target = settings.backup_dir / f"{to_datetime(now):{NAME}}"
            await back_up(settings.database_file, target, lean=True)
            log.info("Backed up to %s", target)
        for old in {*expired, *list(scheduled_backups(settings, now))[settings.backup_keep :]}:
            old.unlink()
    except OSError as error:
        raise unavailable("cannot keep the backups", settings.backup_dir, error) from error
