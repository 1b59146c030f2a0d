"""What `doctor` finds out about the backups, and about a restore that has left something undone."""

from dataclasses import dataclass, field
from pathlib import Path

from bot.db.copies import all_copies, scheduled_backups
from bot.db.database import Database
from bot.db.files import count_games, games_lacking, require_room, size_of_copy
from bot.db.leases import TIDIER
from bot.erasure.service import missed_deletions
from bot.errors import TinkertoeError
from bot.features.operations.backups import expired_copies, failure_file
from bot.runtime.clock import HOUR, MINUTE
from bot.runtime.config import Settings

# A backup or an expiry that is this late is not being done.
LATE = 10 * MINUTE


@dataclass
class BackupReport:
    """With only `warnings`, the bot works all the same. With `problems`, `doctor` fails."""

    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


async def check_backups(settings: Settings, database: Database, now: int) -> BackupReport:
    report = BackupReport()
    if await missed_deletions(database):
        report.problems.append(
            "the database is an older copy, and may hold people who have deleted their data since: "
            "`tinkertoe run` deletes them again"
        )
    if isinstance(database.location, Path):
        await _check_schedule(report, settings, database, now)
        await _check_for_lost_games(report, settings, database.location, now)
        await _check_expiry(report, settings, now)
    else:
        report.facts.append("Backups: none are made of PostgreSQL; schedule pg_dump")
    return report


async def _why_backups_fail(settings: Settings, database: Database) -> str:
    if settings.backup_hours:
        try:
            size = await size_of_copy(Path(database.location), lean=True)
            require_room(settings.backup_dir, size)
        except TinkertoeError as error:
            return str(error)
    try:
        return failure_file(settings).read_text("utf-8", errors="replace") or "see the bot's log"
    except (FileNotFoundError, NotADirectoryError):
        return ""


async def _check_schedule(
    report: BackupReport, settings: Settings, database: Database, now: int
) -> None:
    failure = await _why_backups_fail(settings, database)
    if failure:
        report.problems.append(f"cannot make the next backup: {failure}")
    backups = scheduled_backups(settings, now)
    if backups:
        newest, age = next(iter(backups.items()))
        report.facts.append(f"Newest backup: {age / HOUR:,.1f} hours old, {newest}")
        is_late = 0 < settings.backup_hours * HOUR < age - LATE
        if is_late and not failure and await database.any_leased([TIDIER]):
            report.problems.append("the scheduled backup is late; the bot's log may say why")
    elif not failure:
        mend = "`tinkertoe run` makes one" if settings.backup_hours else "BACKUP_HOURS is 0"
        report.warnings.append(f"there is no backup in {settings.backup_dir}; {mend}")


async def _check_for_lost_games(
    report: BackupReport, settings: Settings, live: Path, now: int
) -> None:
    """After a restore, some are lost by the host's own choice. All of them is never meant."""
    lacking = {file: await games_lacking(file, live) or 0 for file in all_copies(settings, now)}
    if any(lacking.values()):
        fullest = max(lacking, key=lambda file: lacking[file])
        findings = report.warnings if await count_games(live) else report.problems
        findings.append(
            f"{fullest} has games that the database lacks ({lacking[fullest]:,}), so it is "
            "kept: put it back with `tinkertoe restore`, or delete it"
        )


async def _check_expiry(report: BackupReport, settings: Settings, now: int) -> None:
    """A copy that is kept for its games is no oversight: the bot takes deleted people out of it."""
    for file in expired_copies(settings, now - LATE):
        if not await games_lacking(file, settings.database_file):
            report.warnings.append(
                f"{file} has expired, and may hold deleted people: delete it, or start `run`"
            )
