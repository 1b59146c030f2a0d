"""Going back to earlier weights, or to none. Either is stored as a new version."""

from dataclasses import replace

from bot.errors import UsageError
from bot.storage.database import Writer
from bot.storage.lessons import clear_drills_and_effects
from bot.storage.notes import ClassicNotes
from bot.storage.weights import (
    Kind,
    blank,
    load_versions,
    load_weights,
    newest_versions,
    save_weights,
    saving_weights,
)
from learner.board import Rules
from learner.variants import variant_of


async def roll_back(database: Writer, rules: Rules, version: int | None) -> int:
    """Puts an earlier version back in play, and returns its number. Self-play goes on from it."""
    versions = await load_versions(database, rules, Kind.SAFE)
    newest = max(versions, default=0)
    earlier = {n: stored for n, stored in versions.items() if stored and n < newest}
    if not earlier:
        raise UsageError(f"{rules.name} has no earlier weights to go back to")
    if (version := version or max(earlier)) not in earlier:
        kept = ", ".join(map(str, sorted(earlier)))
        raise UsageError(f"{rules.name} has no earlier version {version}; it has {kept}")
    chosen, draft = earlier[version], await load_weights(database, rules, Kind.DRAFT)
    # After a reset, the draft has had fewer games than the weights that come back.
    notes = replace(draft.notes, trained=max(draft.notes.trained, chosen.notes.trained))
    draft = draft._replace(vector=chosen.vector, notes=notes)
    async with saving_weights(database, chosen._replace(version=newest), draft):
        return version


async def reset_board(database: Writer, rules: Rules) -> None:
    """Games, ratings and the record against people stay, and old games are not learned again."""
    versions = await newest_versions(database)
    kinds = (Kind.DRAFT, Kind.SAFE, Kind.APPEAL) if variant_of(rules) else ()
    blanks = [blank(rules, kind, versions.get((rules.name, kind), 0)) for kind in kinds]
    async with saving_weights(database, *blanks) as transaction:
        # Every game changes these two, so they are read only now that nobody else can write.
        classic = await load_weights(transaction, rules, Kind.CLASSIC)
        lessons = classic.notes.lessons
        notes = ClassicNotes(lessons=lessons, lessons_checked=lessons, lessons_at_reset=lessons)
        await save_weights(
            transaction, blank(rules, Kind.CLASSIC, classic.version)._replace(notes=notes)
        )
        if variant_of(rules):
            habits = await load_weights(transaction, rules, Kind.HABITS)
            await save_weights(transaction, blank(rules, Kind.HABITS, habits.version))
        await clear_drills_and_effects(transaction, rules)
