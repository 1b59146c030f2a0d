"""What a game does to the ladders."""

from collections.abc import Collection, Mapping

from bot.games.eligibility import Counting, NoGain, RatingChange
from bot.games.game import FORFEIT, Game, Status
from bot.players.person import BOT, EVERYWHERE, PlayerKey, Record
from bot.ratings.glicko import START, Rating
from bot.ratings.standings import (
    ALL_TIME,
    Change,
    Histories,
    Ladder,
    Quarter,
    Standing,
    Standings,
    first_day_of_week,
    ladders_of,
    main_ladder,
)
from bot.runtime.clock import DAY
from learner.agents.levels import Level
from learner.agents.ratings import RATINGS
from learner.game.rules import Side

BOT_DEVIATION = 50.0
GLOBAL_LADDERS = 4
# From the second season on, a game keeps under this name the season whose rating it shows.
SEASON = "season"


def bot_rating(game: Game, level: Level) -> Rating:
    """The bot's measured rating. It goes by side, so that always moving first earns no more."""
    side = Side.X if game.x.id == BOT else Side.O
    value = RATINGS[game.rules.name].rating(
        level, side, trained=not game.still_learning, strength=game.strength or 0
    )
    return Rating(value, BOT_DEVIATION)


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
    """The ladders that a game is rated on, the global ones first. `season` is its server's."""
    server, board = game.place.server, game.rules.name
    everywhere = ladders_of(EVERYWHERE, board, Quarter.at(game.finished_at or 0).season)
    # A private board is the player's alone to dismiss; any other takes a moderator.
    excused = game.status is Status.ABANDONED and not game.place.private
    if server == EVERYWHERE or excused or game.eligibility.counting is Counting.NOT_HERE:
        return everywhere
    return everywhere + ladders_of(server, board, season)


class Rankings:
    """The standings of some people, as their rated games are counted one by one.

    Those who started `afresh`, by deleting their data, stay newcomers for the week's table.
    """

    def __init__(
        self,
        standings: Standings,
        records: Mapping[PlayerKey, Record],
        now: int,
        afresh: Collection[str] = (),
    ) -> None:
        self._standings = dict(standings)
        self._records = records
        self._today = now // DAY
        self._afresh = afresh
        self.changed: Standings = {}
        self.histories: Histories = {}

    def count(self, game: Game, season: int) -> Game:
        """Returns the game with its changes of rating."""
        if game.outcome:
            results = {side: game.outcome.value_for(side) for side, _ in game.people()}
            return self._rate(game, season, results)
        # An abandoned game costs what losing it would, but has no winner and no tally.
        if forfeit := game.annotation(FORFEIT):
            side = Side(forfeit)
            part = game.eligibility.of(side)._replace(no_gain=NoGain.ABANDONED)
            return self._rate(game.having(side, part), season, {side: -1})
        return game

    def _rate(self, game: Game, season: int, results: dict[Side, int]) -> Game:
        finished_at = game.finished_at or 0
        day = finished_at // DAY
        ladders = ladders_for(game, season)
        shown = main_ladder(game.place.server, season)
        before = {
            side: [self._standing(person.id, ladder, day) for ladder in ladders]
            for side, person in game.people()
        }
        for side, result in results.items():
            player = game.player(side).id
            part = game.eligibility.of(side)
            opponents = _opponents(game, side, result, before)
            if side.other in before:
                part = part._replace(faced=opponents[:GLOBAL_LADDERS])
            for ladder, old, opponent in zip(ladders, before[side], opponents, strict=False):
                new = old.rated(opponent, result, may_gain=not part.no_gain, day=day)
                if game.outcome:
                    new = new.tallied(result)
                if ladder.season == ALL_TIME and new.last_rating != old.last_rating:
                    new = self._note_change(player, ladder, old, new, finished_at)
                self._keep(player, ladder, new)
                if ladder == shown:
                    part = part._replace(change=RatingChange(old.displayed, new.displayed))
            game = game.having(side, part)
        return game.annotated(SEASON, season) if shown.season > 1 else game

    def _note_change(
        self, player: str, ladder: Ladder, old: Standing, new: Standing, moment: int
    ) -> Standing:
        """Adds it to the history, and returns `new` with its week and its best figure."""
        # An imported game may be older than those that the rating already holds.
        moment = max(moment, min(old.played_on, self._today) * DAY)
        change = Change(moment, old.displayed, new.displayed, old.best)
        self.histories.setdefault((player, ladder), []).append(change)
        week, best = old.week, old.best
        if change.day >= first_day_of_week(self._today):
            week = week.plus(change)
        if new.settled and player not in self._afresh:
            best = max(best, change.after)
        return new._replace(week=week, best=best)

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


def _opponents(
    game: Game, side: Side, result: int, before: Mapping[Side, list[Standing]]
) -> tuple[Rating, ...]:
    """What this side's opponent counts for, on each of the game's ladders."""
    if game.level:
        # Keeping the bot too busy to search must not make a win over it pay in full.
        weakened = game.still_learning or (game.hurried and result >= 0)
        rating = bot_rating(game._replace(still_learning=weakened), game.level)
        return (rating,) * len(before[side])
    if side.other in before:
        pairs = zip(before[side.other], before[side], strict=True)
        return tuple(worth(theirs, own, result) for theirs, own in pairs)
    # The game was imported, and the opponent was deleted before the export.
    return tuple(Rating(*rating) for rating in game.eligibility.of(side).faced)
