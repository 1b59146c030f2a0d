"""Quotas: how much one person's repeats may count, in the rankings and for the learner."""

from collections.abc import Mapping
from typing import NamedTuple

from bot.games.eligibility import Counting, Eligibility, NoGain, PlayerResult
from bot.games.game import Game, Status
from bot.players.person import EVERYWHERE, Listing, PlayerKey, Record
from bot.runtime.clock import DAY
from learner.game.rules import Position, Side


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
    """Whose quota, and which."""

    player: str
    key: str


class Spent(NamedTuple):
    """How much of a quota is used, in the period that began at `since`."""

    used: int
    since: int


class Charge(NamedTuple):
    """What a game asks of one account."""

    account: Account
    quota: Quota
    cost: int = 1


class Spending:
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
        """False, with nothing spent, if there is no room."""
        used, since = self._balance(charge, moment)
        if used + charge.cost > charge.quota.limit:
            return False
        self._note(charge, Spent(used + charge.cost, since))
        return True

    def refund(self, charge: Charge, spent_at: int) -> None:
        """Gives it back, but only to the period that paid, or games could be saved up."""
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


def settle(game: Game, records: Mapping[PlayerKey, Record], spending: Spending) -> Eligibility:
    """Whether a game is rated. A challenge only looks, and is settled again when accepted."""
    charges = entry_charges(game)
    if not game.rated:
        eligibility = Eligibility(Counting.CASUAL)
    elif game.eligibility.judged:  # by the installation that exported it
        eligibility = game.eligibility
    elif not all(spending.has_room(charge, game.started_at) for charge in charges):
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
            spending.spend(charge, game.started_at)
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


def result_charges(game: Game) -> dict[Side, ResultCharges]:
    """For each person in the game."""
    slipped = sides_that_slipped(game.position)
    drew_with_bot = game.level and game.outcome and game.outcome.winner is None
    charges = {}
    for side, person in game.people():
        line = Charge(Account(person.id, LINE + game.line_key(side)), SAME_LINE)
        cost = COST_OF_A_SLIP if side in slipped else 1
        teaching = Charge(Account(person.id, "teaching"), TEACHING, cost)
        draw = Charge(Account(person.id, f"draw:{game.rules.name}:{game.level}"), DRAWS_WITH_BOT)
        charges[side] = ResultCharges(line, teaching, draw if drew_with_bot else None)
    return charges


def sides_that_slipped(final: Position) -> set[Side]:
    """Those that passed up a win or a block, at any turn."""
    turns = list(zip(final.history(), final.moves, strict=False))
    if final.rules.keep:
        return {position.turn for position, cell in turns if position.overlooks(cell)}
    # This runs in the last click of a game. Where marks stay, it is much quicker to keep the cells
    # that would complete a line, which only the lines through each new mark can add to.
    slipped = set()
    wins = threats = 0
    for position, cell in turns:
        free = position.free
        urgent = (wins & free) or (threats & free)
        if urgent and not urgent >> cell & 1:
            slipped.add(position.turn)
        unmarked = ~(position.mine | 1 << cell)
        for line in final.rules.lines_through[cell]:
            if (line & unmarked).bit_count() == 1:
                wins |= line & unmarked
        wins, threats = threats, wins
    return slipped


def judge(
    game: Game, side: Side, losses: int, charges: ResultCharges, spending: Spending, now: int
) -> PlayerResult:
    """Whether one player may gain from a finished game, and whether it teaches."""
    part, played_at = game.eligibility.of(side), game.finished_at or now
    new_line = spending.spend(charges.line, played_at)
    no_gain = None
    if game.eligibility.counts:
        if not new_line:
            no_gain = NoGain.SAME_LINE
        elif game.level and game.revision and losses - part.losses > MOST_LOSSES_MEANWHILE:
            no_gain = NoGain.HELD_BACK
        elif charges.draw and not spending.spend(charges.draw, played_at):
            no_gain = NoGain.SAME_DRAW
    return part._replace(
        no_gain=part.no_gain if game.eligibility.judged else no_gain,
        teaches=new_line and spending.spend(charges.teaching, now),
    )
