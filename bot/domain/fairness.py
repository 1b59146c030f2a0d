"""Allowances: how much one person's repeats may count, in the rankings and for the learner."""

from hashlib import blake2b
from typing import NamedTuple

from bot.domain.game import BOT, Game
from bot.runtime.clock import DAY
from learner.board import Side
from learner.habits import is_slip


class Allowance(NamedTuple):
    """At most `limit` can be spent within `period` of the first use."""

    limit: int
    period: int


SAME_LINE = Allowance(1, 100 * 365 * DAY)
SAME_PERSON = Allowance(10, 30 * DAY)
SAME_LEVEL = Allowance(50, 7 * DAY)
DRAWS_WITH_BOT = Allowance(5, 7 * DAY)
TEACHING = Allowance(100, DAY)
# Passing up a win or a block is how games are thrown, so such a game costs more to teach.
COST_OF_A_SLIP = 25


class Charge(NamedTuple):
    key: str
    allowance: Allowance
    cost: int = 1


class Charges(NamedTuple):
    """What a game draws on, for one of its players."""

    opponent: Charge
    line: Charge
    draw: Charge
    teaching: Charge


class Verdict(NamedTuple):
    rated: bool
    may_gain: bool
    teaches: bool


def opponent_key(player: str) -> str:
    return f"versus:{player}"


def charges_for(game: Game, side: Side) -> Charges:
    opponent, level = game.player(side.other).id, f"{game.rules.name}:{game.level}"
    line = repr((game.rules.name, side.value, game.rules.canonical(game.moves))).encode()
    first = 0 if side is Side.X else 1
    turns = zip(game.position.history()[first::2], game.moves[first::2], strict=False)
    slipped = any(is_slip(position, cell) for position, cell in turns)
    return Charges(
        opponent=Charge(f"level:{level}", SAME_LEVEL)
        if opponent == BOT
        else Charge(opponent_key(opponent), SAME_PERSON),
        line=Charge("line:" + blake2b(line, digest_size=8).hexdigest(), SAME_LINE),
        draw=Charge(f"draw:{level}", DRAWS_WITH_BOT),
        teaching=Charge("teaching", TEACHING, COST_OF_A_SLIP if slipped else 1),
    )


class Ledger:
    """What each player has spent of each allowance, and since when."""

    def __init__(self, spent: dict[tuple[str, str], tuple[int, int]]) -> None:
        self._spent = spent
        self.changed: dict[tuple[str, str], tuple[int, int]] = {}

    def spend(self, player: str, charge: Charge, now: int) -> bool:
        account = player, charge.key
        used, since = self._spent.get(account, (0, now))
        if now - since >= charge.allowance.period:
            used, since = 0, now
        if used + charge.cost > charge.allowance.limit:
            return False
        self._spent[account] = self.changed[account] = used + charge.cost, since
        return True

    def judge(self, game: Game, player: str, charges: Charges, now: int) -> Verdict:
        """A repeated opponent counts neither way. A repeated line or draw can only cost."""
        played_at = game.finished_at or now
        new_line = self.spend(player, charges.line, played_at)
        rated = game.rated and self.spend(player, charges.opponent, played_at)
        drew_with_bot = bool(game.level and game.outcome and game.outcome.winner is None)
        may_gain = rated and new_line
        if may_gain and drew_with_bot:
            may_gain = self.spend(player, charges.draw, played_at)
        return Verdict(rated, may_gain, new_line and self.spend(player, charges.teaching, now))
