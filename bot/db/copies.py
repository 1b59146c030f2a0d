"""The copies of an SQLite database that the program makes by itself: their names and ages."""

import os
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.db.files import (
    COMPANIONS,
    copy_database,
    count_games,
    empty_log,
    games_lacking,
    is_whole,
    require_room,
    stop_log,
    with_companions,
)
from bot.runtime.clock import SECOND, from_datetime, to_datetime, wall_clock
from bot.runtime.config import Settings
from bot.runtime.disk import copy_access, make_private, put_in_place

# A backup's name holds its time, so a restart loses none.
BACKUP_NAME = "tinkertoe-%Y%m%d-%H%M%S.db"
# What a migration or a restore has left, or the log of that.
LEFT_BESIDE = re.compile(r"(tinkertoe-(?:format-\d+|replaced-[\d-]+)\.db)(?:-wal|-shm|-journal)?")

# Copies, each with its age.
Ages = dict[Path, int]


def backup_file(settings: Settings, now: int) -> Path:
    return settings.backup_dir / to_datetime(now).strftime(BACKUP_NAME)


def _aside_file(live: Path) -> Path:
    return live.with_name(f"tinkertoe-replaced-{to_datetime(wall_clock()):%Y%m%d-%H%M%S-%f}.db")


async def copy_before_migration(live: Path, version: int) -> None:
    """An earlier copy in that format is replaced only if all its games are in this one."""
    copy = live.with_name(f"tinkertoe-format-{version}.db")
    if copy.exists() and await games_lacking(copy, live):
        await empty_log(copy)
        copy.rename(_aside_file(live))
    delete_companions(copy)
    await copy_database(live, copy)


def _newest_first(ages: Ages) -> Ages:
    """One that a wrong clock has dated ahead has a negative age, and comes last."""
    return {file: ages[file] for file in sorted(ages, key=lambda it: (ages[it] < 0, abs(ages[it])))}


def scheduled_backups(settings: Settings, now: int) -> Ages:
    """The newest first. Any other file in that folder is the host's."""
    ages = {}
    for file in settings.backup_dir.glob("*.db"):
        with suppress(ValueError):
            made = datetime.strptime(file.name, BACKUP_NAME).replace(tzinfo=UTC)
            ages[file] = now - from_datetime(made)
    return _newest_first(ages)


def copies_beside(settings: Settings, now: int) -> Ages:
    """What migrations and restores have left, the newest first. A log counts if it is alone."""
    ages = {}
    for file in settings.data_dir.glob("tinkertoe-*"):
        match = LEFT_BESIDE.fullmatch(file.name)
        if match and (file.name == match[1] or not file.with_name(match[1]).exists()):
            with suppress(FileNotFoundError):
                ages[file] = now - int(file.stat().st_mtime * SECOND)
    return _newest_first(ages)


def all_copies(settings: Settings, now: int) -> Ages:
    return _newest_first(scheduled_backups(settings, now) | copies_beside(settings, now))


def candidates_to_restore(settings: Settings) -> list[Path]:
    """The scheduled backups, then the other copies, and then what the host keeps among them."""
    now = wall_clock()
    own = [*scheduled_backups(settings, now), *copies_beside(settings, now)]
    hosts = [file for file in settings.backup_dir.glob("*.db") if file not in own]
    return own + sorted(filter(Path.is_file, hosts), key=os.path.getmtime, reverse=True)


async def copy_to_restore(settings: Settings) -> Path | None:
    """The first that is whole. One with no games is the last resort."""
    without_games = None
    for file in candidates_to_restore(settings):
        games = await count_games(file)
        if games is not None and await is_whole(file):
            if games:
                return file
            without_games = without_games or file
    return without_games


def delete_companions(file: Path) -> None:
    for suffix in COMPANIONS:
        Path(f"{file}{suffix}").unlink(missing_ok=True)


async def replace_database(live: Path, new: Path) -> Path | None:
    """At every step `live` is whole: the old one or the new. Returns where the old one is kept."""
    aside = _aside_file(live)
    copy_access(live, new)
    had_one = live.exists() and live.stat().st_size > 0
    if had_one:
        # The log must not meet the new file, so its moves go into the old one first.
        await empty_log(live)
        require_room(live.parent, live.stat().st_size)
        old = shutil.copyfile(live, new.with_name("old"))
        await stop_log(old)
        copy_access(live, old)
        put_in_place(old, aside)
    for suffix in COMPANIONS:
        with suppress(FileNotFoundError):
            Path(f"{live}{suffix}").rename(f"{aside}{suffix}")
    put_in_place(new, live)
    return aside if had_one else None


def keep_private(live: Path) -> None:
    """Earlier releases let every user of the machine read these."""
    copies = [file for file in live.parent.glob("tinkertoe-*") if LEFT_BESIDE.fullmatch(file.name)]
    for file in (*with_companions(live.resolve()), live.with_suffix(".lock"), *copies):
        make_private(file)
