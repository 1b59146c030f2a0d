"""Quotas: how much one person's repeats may count, in the rankings and for the learner."""

from collections.abc import Mapping
from typing import NamedTuple

from bot.games.eligibility import Counting, Eligibility, NoGain, PlayerResult
from bot.games.game import Game, Status
from bot.players.person import EVERYWHERE, Listing, PlayerKey, Record
from bot.runtime.clock import DAY
from learner.game.rules import Side


class Quota(NamedTuple):
    """At most `limit` can be spent within `period` of the first use."""

    limit: int
    period: int


SAME_LINE = Quota(1, 100 * 365 * DAY)
SAME_PERSON = Quota(10, 30 * DAY)
SAME_LEVEL = Quota(50, 7 * DAY)
DRAWS_WITH_BOT = Quota(5, 7 * DAY)
TEACHING = Quota(100, DAY)
# Passing up a win or a block is how games are thrown, so such a game costs more to teach.
COST_OF_A_SLIP = 25
# Recent games weigh most, so it would pay to keep won games open until the losses are in.
MOST_LOSSES_MEANWHILE = 3

# How the keys of two kinds of quota begin.
LINE, VERSUS = "line:", "versus:"


class Account(NamedTuple):
    player: str
    key: str


class Spent(NamedTuple):
    used: int
    since: int


class Charge(NamedTuple):
    account: Account
    quota: Quota
    cost: int = 1


class Ledger:
    """What each player has spent of each quota, and since when."""

    def __init__(self, spent: Mapping[Account, Spent]) -> None:
        self._spent = dict(spent)
        self.changed: dict[Account, Spent] = {}

    def _balance(self, charge: Charge, moment: int) -> Spent:
        spent = self._spent.get(charge.account)
        if spent and spent.used and moment - spent.since < charge.quota.period:
            return spent
        return Spent(0, moment)

    def has_room(self, charge: Charge, moment: int) -> bool:
        return self._balance(charge, moment).used + charge.cost <= charge.quota.limit

    def spend(self, charge: Charge, moment: int) -> bool:
        used, since = self._balance(charge, moment)
        if used + charge.cost > charge.quota.limit:
            return False
        self._note(charge, Spent(used + charge.cost, since))
        return True

    def refund(self, charge: Charge, spent_at: int) -> None:
        """Only into the period that paid, or unused games could be saved up for a later one."""
        used, since = self._balance(charge, spent_at)
        if used and since <= spent_at:
            self._note(charge, Spent(used - charge.cost, since))

    def _note(self, charge: Charge, spent: Spent) -> None:
        self._spent[charge.account] = self.changed[charge.account] = spent


def entry_charges(game: Game) -> list[Charge]:
    """What a rated game draws on when it starts, for each person in it."""
    if game.level:
        key = f"level:{game.rules.name}:{game.level}"
        return [Charge(Account(person.id, key), SAME_LEVEL) for _, person in game.people()]
    return [
        Charge(Account(person.id, VERSUS + game.player(side.other).id), SAME_PERSON)
        for side, person in game.people()
    ]


def settle(game: Game, records: Mapping[PlayerKey, Record], ledger: Ledger) -> Eligibility:
    """Whether a game is rated. A challenge only looks, and is settled again when accepted."""
    charges = entry_charges(game)
    if not game.rated:
        eligibility = Eligibility(Counting.CASUAL)
    elif game.eligibility.judged:  # by the installation that exported it
        eligibility = game.eligibility
    elif not all(ledger.has_room(charge, game.started_at) for charge in charges):
        eligibility = Eligibility(Counting.SAME_LEVEL if game.level else Counting.SAME_PERSON)
    else:
        eligibility = Eligibility(Counting.RATED)
        for side, person in game.people():
            if records.get((person.id, game.place.server), Record()).listing is Listing.REMOVED:
                eligibility = eligibility._replace(counting=Counting.NOT_HERE)
            losses = records.get((person.id, EVERYWHERE), Record()).lost
            eligibility = eligibility.having(side, PlayerResult(losses))
    if eligibility.counts and game.status not in (Status.OFFERED, Status.CANCELLED):
        for charge in charges:
            ledger.spend(charge, game.started_at)
        return eligibility._replace(paid=True)
    return eligibility


def is_refunded(game: Game) -> bool:
    """Whether a game that had drawn on quotas was called off before it got going."""
    called_off = game.status in (Status.CANCELLED, Status.UNPLAYED)
    early = not all(game.has_moved(side) for side, _ in game.people())
    return called_off and early and game.eligibility.paid


class ResultCharges(NamedTuple):
    """What a finished game draws on, for one player. Only a draw with the bot has `draw`."""

    line: Charge
    teaching: Charge
    draw: Charge | None


def result_charges(game: Game, side: Side) -> ResultCharges:
    player, rules = game.player(side).id, game.rules
    drew_with_bot = game.level and game.outcome and game.outcome.winner is None
    return ResultCharges(
        Charge(Account(player, LINE + game.line_key(side)), SAME_LINE),
        Charge(
            Account(player, "teaching"), TEACHING, COST_OF_A_SLIP if _slipped(game, side) else 1
        ),
        Charge(Account(player, f"draw:{rules.name}:{game.level}"), DRAWS_WITH_BOT)
        if drew_with_bot
        else None,
    )


def _slipped(game: Game, side: Side) -> bool:
    first = 0 if side is Side.X else 1
    turns = zip(game.position.history()[first::2], game.moves[first::2], strict=False)
    return any(position.overlooks(cell) for position, cell in turns)


def judge(
    game: Game, side: Side, losses: int, charges: ResultCharges, ledger: Ledger, now: int
) -> PlayerResult:
    """Whether one player may gain from a finished game, and whether it teaches."""
    part, played_at, no_gain = game.eligibility.of(side), game.finished_at or now, None
    new_line = ledger.spend(charges.line, played_at)
    if game.eligibility.counts:
        if not new_line:
            no_gain = NoGain.SAME_LINE
        elif game.level and game.revision and losses - part.losses > MOST_LOSSES_MEANWHILE:
            no_gain = NoGain.HELD_BACK
        elif charges.draw and not ledger.spend(charges.draw, played_at):
            no_gain = NoGain.SAME_DRAW
    return part._replace(
        no_gain=part.no_gain if game.eligibility.judged else no_gain,
        teaches=new_line and ledger.spend(charges.teaching, now),
    )
