"""What a game does to the ladders."""

from collections.abc import Mapping

from bot.games.eligibility import Counting, NoGain, RatingChange
from bot.games.game import FORFEIT, Game, Status
from bot.players.person import BOT, EVERYWHERE, PlayerKey, Record
from bot.ratings.glicko import START, Rating
from bot.ratings.standings import (
    ALL_TIME,
    Histories,
    Ladder,
    Quarter,
    Standing,
    Standings,
    ladders_of,
    main_ladder,
)
from bot.runtime.clock import DAY
from learner.agents.levels import Level
from learner.agents.ratings import RATINGS
from learner.game.rules import Side

BOT_DEVIATION = 50.0
GLOBAL_LADDERS = 4


def bot_rating(game: Game, level: Level) -> Rating:
    """By side, so that always moving first earns nothing extra, and for `even` by its strength."""
    side, measured = Side.X if game.x.id == BOT else Side.O, RATINGS[game.rules.name]
    trained, strength = not game.still_learning, game.strength or 0
    return Rating(measured.rating(level, side, trained=trained, strength=strength), BOT_DEVIATION)


def worth(opponent: Standing, player: Standing, result: int) -> Rating:
    """What a person counts for as an opponent, in whole points.

    A new account is free and starts as average, so beating one must pay little. It counts as no
    better than the winner's mirror image, and is marked down for being less known than they are.
    """
    theirs, own = opponent.rating, player.rating
    if result > 0 and opponent.provisional:
        doubt = max(theirs.deviation - own.deviation, 0)
        theirs = min(
            theirs._replace(value=theirs.value - 2 * doubt),
            own._replace(value=2 * START - own.value),
        )
    return Rating(max(round(theirs.value), 0), round(theirs.deviation))


def ladders_for(game: Game, season: int) -> tuple[Ladder, ...]:
    """The global ones first. `season` is that of the game's server."""
    server, board = game.place.server, game.rules.name
    everywhere = ladders_of(EVERYWHERE, board, Quarter.at(game.finished_at or 0).season)
    # A private board is the player's alone to dismiss; any other takes a moderator.
    excused = game.status is Status.ABANDONED and not game.place.private
    if server == EVERYWHERE or excused or game.eligibility.counting is Counting.NOT_HERE:
        return everywhere
    return everywhere + ladders_of(server, board, season)


class Rankings:
    """The standings of some people, as their games are counted one by one."""

    def __init__(self, standings: Standings, records: Mapping[PlayerKey, Record], now: int) -> None:
        self._standings = dict(standings)
        self._records = records
        self._today = now // DAY
        self.changed: Standings = {}
        self.histories: Histories = {}

    def count(self, game: Game, season: int) -> Game:
        """Returns the game with its changes of rating."""
        assert game.outcome
        results = {side: game.outcome.value_for(side) for side, _ in game.people()}
        if game.eligibility.counts:
            return self._rate(game, season, results)
        # It shows among the wins and losses of those on a table, but puts nobody there.
        for ladder in ladders_for(game, season):
            for side, person in game.people():
                if standing := self._standings.get((person.id, ladder)):
                    self._keep(person.id, ladder, standing.tallied(results[side]))
        return game

    def charge(self, game: Game, season: int) -> Game:
        """An abandoned game costs what losing it would, but has no winner and no tally."""
        if not (forfeit := game.annotation(FORFEIT)):
            return game
        side = Side(forfeit)
        part = game.eligibility.of(side)._replace(no_gain=NoGain.ABANDONED)
        return self._rate(game.having(side, part), season, {side: -1})

    def _rate(self, game: Game, season: int, results: dict[Side, int]) -> Game:
        day, eligibility = (game.finished_at or 0) // DAY, game.eligibility
        ladders, main = ladders_for(game, season), main_ladder(game.place.server, season)
        before = {
            side: [self._standing(person.id, ladder, day) for ladder in ladders]
            for side, person in game.people()
        }
        for side, result in results.items():
            part, player = eligibility.of(side), game.player(side).id
            if game.level:
                # Keeping the bot too busy to search must not make a win over it pay in full.
                met = game._replace(still_learning=True) if game.hurried and result >= 0 else game
                opponents = (bot_rating(met, game.level),) * len(ladders)
            elif side.other in before:
                pairs = zip(before[side.other], before[side], strict=True)
                opponents = tuple(worth(theirs, own, result) for theirs, own in pairs)
                part = part._replace(faced=opponents[:GLOBAL_LADDERS])
            else:  # imported, and the opponent was deleted before the export
                opponents = tuple(Rating(*rating) for rating in part.faced)
            for ladder, old, opponent in zip(ladders, before[side], opponents, strict=False):
                new = old.rated(opponent, result, not part.no_gain, day)
                new = new.tallied(result) if game.outcome else new
                if ladder.season == ALL_TIME and new.last_rating != old.last_rating:
                    self._note_change(player, ladder, old, new, game.finished_at or 0)
                self._keep(player, ladder, new)
                if ladder == main:
                    part = part._replace(change=RatingChange(old.displayed, new.displayed))
            eligibility = eligibility.having(side, part)
        return game._replace(eligibility=eligibility)

    def _note_change(
        self, player: str, ladder: Ladder, old: Standing, new: Standing, moment: int
    ) -> None:
        points = self.histories.setdefault((player, ladder), [])
        if old.last_rating == Rating():
            points.append(old.point(moment - 1))
        # An imported game may be older than those that the rating already holds.
        points.append(new.point(max(moment, min(old.played_on, self._today) * DAY)))

    def _standing(self, player: str, ladder: Ladder, day: int) -> Standing:
        if standing := self._standings.get((player, ladder)):
            return standing.on_day(day)
        return Standing(played_on=day, ages=ladder.quarter is None)

    def _keep(self, player: str, ladder: Ladder, standing: Standing) -> None:
        standing = standing.on_day(self._today)
        listed = self._records[player, ladder.server].listed
        if standing.on_table is not (listed and not standing.dormant):
            standing = standing.listed(listed)
        self._standings[player, ladder] = self.changed[player, ladder] = standing
