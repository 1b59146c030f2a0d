"""What a game does in its server's event. Games that come together share their statements."""

from collections.abc import Mapping

from bot.db.database import Reader, Transaction
from bot.features.events import rules, store, totals
from bot.features.events.rules import ANNOTATION, CardEntry, Event, NoPoints
from bot.features.events.service import sitting_out
from bot.features.events.store import Filed
from bot.games.game import Game, Status
from bot.players.deletions import alias_of
from bot.players.person import EVERYWHERE
from bot.ratings.rules import bot_rating
from bot.ratings.standings import Ladder, Standing, Standings
from bot.ratings.store import load_standings
from learner.game.rules import Side

# Games, each with the event that is running on its server.
Played = list[tuple[Event, Game]]


async def score_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Puts games that start on their players' cards, and scores those that end."""
    servers = {game.place.server for game in games} - {EVERYWHERE}
    running = await store.running_events(transaction, servers, now) if servers else {}
    if not running:
        return []
    await transaction.wait_for_turn(*(f"event {server}" for server in running))
    starting, ending = [], []
    for game in games:
        event = running.get(game.place.server)
        if event is None or game.set_up or game.status is Status.OFFERED:
            continue
        if game.status is Status.RUNNING:
            starting.append((event, game))
        else:
            ending.append((event, game))
    scored = await _settle(transaction, ending, now) if ending else []
    entered = await _enter(transaction, starting) if starting else []
    return scored + entered


def _entrants(played: Played) -> list[tuple[Event, str]]:
    return [(event, person.id) for event, game in played for _, person in game.people()]


def _note(event: Event, reason: NoPoints) -> dict[str, object]:
    return {"name": event.name, Side.X: reason, Side.O: reason}


async def _duellists_standings(reader: Reader, played: Played) -> Standings:
    duellists = _entrants([(event, game) for event, game in played if not game.level])
    if not duellists:
        return {}
    ladders = {Ladder(event.server) for event, _ in duellists}
    return await load_standings(reader, [player for _, player in duellists], ladders)


def _opponent_rating(game: Game, side: Side, standings: Standings) -> float:
    """A person counts for their figure on this server, which is low until they have earned it."""
    if game.level:
        return bot_rating(game, game.level).value
    key = game.player(side.other).id, Ladder(game.place.server)
    return standings.get(key, Standing()).displayed


async def _enter(transaction: Transaction, played: Played) -> list[Game]:
    """Each game is annotated with why it will earn nothing, unless `_settle` finds otherwise."""
    cards = await store.load_cards(transaction, _entrants(played))
    out = await sitting_out(transaction, _entrants(played))
    standings = await _duellists_standings(transaction, played)
    games, new = [], []
    for event, game in played:
        is_out = any((event, person.id) in out for _, person in game.people())
        reason = NoPoints.SITTING_OUT if is_out else event.excludes(game)
        if reason:
            games.append(game.annotated(ANNOTATION, _note(event, reason)))
            continue
        note = _note(event, NoPoints.TOO_LATE)
        for side, person in game.people():
            card = cards[event.id, person.id]
            entry = rules.entered(card, game, side, _opponent_rating(game, side, standings))
            if entry:
                card.append(entry)
                alias = "" if game.level else await alias_of(transaction, entry.opponent)
                new.append(Filed(event, person.id, entry, alias))
            elif len(card) >= rules.CARD_SIZE:
                note[side] = NoPoints.CARD_FULL
            else:
                note[side] = NoPoints.SAME_OPPONENT
        games.append(game.annotated(ANNOTATION, note))
    await store.add_entries(transaction, new)
    await totals.recount(transaction, new)
    return games


async def _settle(transaction: Transaction, played: Played, now: int) -> list[Game]:
    """Each game with a result is annotated with the points and the place, or why it earned none."""
    cards = await store.load_cards(transaction, _entrants(played))
    # By a game's id and a side: the points, or why there are none.
    earned: dict[tuple[str, Side], int | NoPoints] = {}
    scored, dropped = [], []
    for event, game in played:
        for side, person in game.people():
            card = cards[event.id, person.id]
            entry = next((entry for entry in card if entry.game == game.id), None)
            if entry is None:
                continue
            card.remove(entry)
            settled = rules.settled(card, _marked_down(entry, game), game, side)
            if settled is None:
                dropped.append(Filed(event, person.id, entry))
                earned[game.id, side] = NoPoints.SAME_MOVES
                continue
            card.append(settled)
            earned[game.id, side] = settled.points or NoPoints.LOST
            if settled.points:
                scored.append(Filed(event, person.id, settled))
    await store.delete_entries(transaction, dropped)
    await store.save_points(transaction, scored, now)
    await totals.recount(transaction, scored + dropped)
    places = {}
    if scored:
        await totals.follow_removals(transaction, {filed.event for filed in scored})
        places = await totals.load_places(transaction, _entrants(played))
    return [_with_result(event, game, earned, places) for event, game in played if game.outcome]


def _with_result(
    event: Event,
    game: Game,
    earned: Mapping[tuple[str, Side], int | NoPoints],
    places: Mapping[tuple[str, str], int],
) -> Game:
    """A side that was on no card keeps the reason that it got at the start."""
    note = game.annotation(ANNOTATION) or _note(event, NoPoints.TOO_EARLY)
    # Someone who has no place was removed during the game.
    is_void = any((event.id, person.id) not in places for _, person in game.people())
    for side, person in game.people():
        match earned.get((game.id, side)):
            case NoPoints() as reason:
                note[side] = reason
            case int() if is_void:
                note[side] = NoPoints.SITTING_OUT
            case int() as points:
                note[side] = [points, places[event.id, person.id]]
    return game.annotated(ANNOTATION, note)


def _marked_down(entry: CardEntry, game: Game) -> CardEntry:
    """As in the ratings, a bot that was kept too busy to search counts as one still learning."""
    if not (game.level and game.hurried):
        return entry
    rating = bot_rating(game._replace(still_learning=True), game.level).value
    return entry._replace(draw_points=min(entry.draw_points, rules.draw_points(rating)))
