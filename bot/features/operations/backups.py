"""The scheduled backups, and the expiry of every copy that the program has made by itself."""

import logging
import math
from contextlib import suppress
from pathlib import Path

from bot.db.copies import all_copies, backup_file, delete_companions, scheduled_backups
from bot.db.files import back_up, games_lacking, is_whole, same_database, unavailable, verify
from bot.db.ledger import Ledger
from bot.erasure.copies import erase_from_copy
from bot.errors import DamagedError, TinkertoeError
from bot.runtime.clock import HOUR, SECOND, WEEK
from bot.runtime.config import Settings
from bot.runtime.disk import create

log = logging.getLogger(__name__)


def lifetime(settings: Settings) -> int:
    """For how long a copy may hold someone who has deleted their data."""
    return max(WEEK, round(settings.backup_keep * settings.backup_hours * HOUR))


def expired_copies(settings: Settings, now: int) -> list[Path]:
    """Those that are too old, or too many, the newest first."""
    surplus = list(scheduled_backups(settings, now))[settings.backup_keep :]
    ages = all_copies(settings, now)
    return [file for file in ages if abs(ages[file]) >= lifetime(settings) or file in surplus]


def backup_age_seconds(settings: Settings, now: int) -> float:
    """Of the newest. It is infinite while there is none."""
    ages = [age for age in scheduled_backups(settings, now).values() if age >= 0]
    return ages[0] / SECOND if ages else math.inf


def failure_file(settings: Settings) -> Path:
    """It says why the last try failed, for `doctor`."""
    return settings.data_dir / "locks" / "backup-failure.txt"


async def _replacement_for(file: Path, newer: list[Path], deleted_since: bool) -> Path | None:
    """The first of `newer` that is whole, is of the same database, and has all the copy's games.

    Nobody can be erased from a damaged copy. So any whole one replaces that, if its games cannot
    be read, or if someone has `deleted_since` it was made.
    """
    try:
        await verify(file)
        is_good = file.stat().st_size > 0
    except DamagedError:
        is_good = False
    for other in newer:
        lacking = await games_lacking(file, other)
        if is_good:
            will_do = lacking == 0 and await same_database(file, other)
        else:
            will_do = deleted_since or not lacking
        if will_do and await is_whole(other):
            return other
    return None


class Backups:
    """The periodic job. One process does it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # Expired copies that nothing replaces. They are looked at again after each backup.
        self._kept: set[Path] = set()

    async def tend(self, now: int) -> None:
        settings = self._settings
        try:
            try:
                made_one = await self._back_up_if_due(now)
                if made_one or self._kept != set(expired_copies(settings, now)):
                    await self._expire(now)
            except OSError as error:
                raise unavailable("cannot keep the backups", settings.backup_dir, error) from error
        except TinkertoeError as error:
            with suppress(OSError):
                create(failure_file(settings), settings.database_file)
                failure_file(settings).write_text(str(error), "utf-8")
            raise
        with suppress(OSError):
            failure_file(settings).unlink()

    async def _back_up_if_due(self, now: int) -> bool:
        """Nothing goes before a newer backup exists, so one may be made even when they are off."""
        settings = self._settings
        if not (settings.backup_hours or expired_copies(settings, now)):
            return False
        interval = settings.backup_hours * HOUR or lifetime(settings)
        if backup_age_seconds(settings, now) * SECOND < interval:
            return False
        create(settings.backup_dir, settings.database_file, folder=True)
        target = backup_file(settings, now)
        await back_up(settings.database_file, target, lean=True)
        log.info("Backed up to %s", target)
        return True

    async def _expire(self, now: int) -> None:
        expired = expired_copies(self._settings, now)
        already_kept, self._kept = self._kept, set()
        ledger = Ledger(self._settings.data_dir)
        ledger.forget_old_announcements()
        newer: list[Path] = []
        last_deletion = max((each.moment for each in ledger.deletions()), default=0)
        for file, age in all_copies(self._settings, now).items():
            replacement = None
            if file in expired:
                replacement = await _replacement_for(file, newer, last_deletion > now - age)
            if replacement:
                file.unlink()
                delete_companions(file)
                log.info("Deleted %s, which has expired; %s replaces it", file, replacement)
            else:
                newer.append(file)
        for file in filter(Path.exists, expired):
            if file not in already_kept:
                log.warning("Keeping %s: no newer copy of its database has all its games", file)
            if await is_whole(file) and await erase_from_copy(file, ledger):
                log.info("Took people who have deleted their data out of %s", file)
            self._kept.add(file)
