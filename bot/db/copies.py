"""The copies of an SQLite database that the program makes by itself: their names and ages."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from bot.db.files import COMPANIONS, empty_log, with_companions
from bot.runtime.clock import to_datetime, wall_clock
from bot.runtime.disk import copy_access, make_private, put_in_place


def format_copy(live: Path, version: int) -> Path:
    return live.with_name(f"{live.stem}-format-{version}.db")


async def replace_database(live: Path, new: Path) -> Path | None:
    """At every step `live` is whole: the old one or the new. Returns where the old one is kept."""
    aside = live.with_name(f"{live.stem}-replaced-{to_datetime(wall_clock()):%Y%m%d-%H%M%S-%f}.db")
    copy_access(live, new)
    if had_one := live.exists():
        # The log must not meet the new file, so its moves go into the old one first.
        await empty_log(live)
        copy_access(live, old := shutil.copyfile(live, new.with_name("old")))
        put_in_place(old, aside)
    for suffix in COMPANIONS:
        with suppress(FileNotFoundError):
            Path(f"{live}{suffix}").rename(f"{aside}{suffix}")
    put_in_place(new, live)
    return aside if had_one else None


def copies_beside(live: Path) -> list[Path]:
    """Those that migrations and restores have left, with their logs."""
    name = re.compile(rf"{live.stem}-(format-\d+|replaced-[\d-]+)\.db({'|'.join(COMPANIONS)})?")
    return [file for file in live.parent.glob("*") if name.fullmatch(file.name)]


def keep_private(live: Path) -> None:
    """Earlier releases let every user of the machine read these."""
    for file in (*with_companions(live.resolve()), live.with_suffix(".lock"), *copies_beside(live)):
        make_private(file)
