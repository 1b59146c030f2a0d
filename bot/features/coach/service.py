"""The coach: a person's blind spots, and practice on their own mistakes.

It reads a bounded number of stored games when it is asked, so a click costs it nothing.
"""

from typing import NamedTuple

import numpy as np

from bot.db.database import Reader, Writer
from bot.errors import RefusedError
from bot.features.coach import store
from bot.features.coach.store import LatestTry
from bot.runtime.workers import Runner
from bot.training.network_runner import NetworkRunner
from learner.analysis.coach import Finding, Played, assess
from learner.analysis.practice import mistakes, spelling, turned
from learner.analysis.tactics import chances_at
from learner.analysis.verdicts import Try, Verdict, judge
from learner.game.rules import Line, Position, Rules

OWN_GAMES = 200
CROWD_GAMES, CROWD_EACH_SIDE, LEAST_FROM_EACH = 300, 50, 10
# A position comes back only after this many others, if there are any.
PAUSE = 2


class Advice(NamedTuple):
    rules: Rules
    games: int
    findings: list[Finding]
    can_practise: bool


class Exercise(NamedTuple):
    """A position to practise, and how many are `left` to put right. At 0, it goes round again."""

    position: Position
    left: int


async def advise(reader: Reader, runner: NetworkRunner, player: str, rules: Rules) -> Advice:
    own = [played for _, played in await store.latest_played(reader, player, rules, OWN_GAMES)]
    if not own:
        return Advice(rules, 0, [], False)
    findings = await runner(rules, assess, own, await _crowd(reader, player, rules))
    return Advice(rules, len(own), findings, bool(await runner.run(mistakes, own)))


async def _crowd(reader: Reader, player: str, rules: Rules) -> list[Played]:
    """An equal share from each of some other people, so that the keenest is not "everyone"."""
    people = sorted(await store.people_on(reader, rules, CROWD_EACH_SIDE) - {player})
    games: list[Played] = []
    for person in people:
        share = max(CROWD_GAMES // len(people), LEAST_FROM_EACH)
        games += (game.played for game in await store.latest_played(reader, person, rules, share))
        if len(games) >= CROWD_GAMES:
            break
    return games


async def next_exercise(
    database: Writer, run: Runner, player: str, rules: Rules
) -> Exercise | None:
    """None if the person's latest games hold no mistake."""
    games = await store.latest_played(database, player, rules, OWN_GAMES)
    found = await run(mistakes, [game.played for game in games])
    tries = await store.load_tries(database, player, rules)
    # A try stops counting when its mistake is made again, or is too old to be read.
    stale = [
        moves
        for moves, latest in tries.items()
        if moves not in found or latest.at < games[found[moves]].finished_at
    ]
    if stale:
        async with database.transaction() as transaction:
            await store.forget_tries(transaction, player, rules, stale)
        tries = {moves: latest for moves, latest in tries.items() if moves not in stale}
    if not found:
        return None
    left = [moves for moves in found if moves not in tries or not tries[moves].correct]
    chosen = _most_due(left or list(found), tries)
    return Exercise(turned(rules, chosen, np.random.default_rng()), len(left))


def _most_due(positions: list[Line], tries: dict[Line, LatestTry]) -> Line:
    """The one tried longest ago, and then the first untried, unless it was only just shown."""
    in_order = sorted(tries, key=lambda moves: tries[moves].at)
    rested, just_shown = in_order[:-PAUSE], in_order[-PAUSE:]
    untried = [moves for moves in positions if moves not in tries]
    return next(moves for moves in (*rested, *untried, *just_shown) if moves in positions)


async def answer(
    database: Writer, run: Runner, player: str, position: Position, cell: int, now: int
) -> Try:
    """Judges a move in practice. The position comes back only if the move is proved wrong."""
    if cell not in position.legal_moves() or not chances_at(position):
        raise RefusedError("refused.unknown_button")
    tried = await run(judge, position, cell)
    latest = LatestTry(tried.verdict is not Verdict.WRONG, now)
    async with database.transaction() as transaction:
        await store.save_try(transaction, player, position.rules, spelling(position), latest)
    return tried
