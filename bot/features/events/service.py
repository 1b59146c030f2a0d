"""Contests on a server: starting one, scoring its games, and reading its table."""

from bot.db.database import Reader, Transaction, Writer
from bot.errors import RefusedError
from bot.features.events import rules, store, totals
from bot.features.events.rules import ANNOTATION, CardEntry, Event, EventTable, NoPoints
from bot.games.game import Game, Status
from bot.players.deletions import alias_of, load_tombstones
from bot.players.person import EVERYWHERE, Listing
from bot.players.servers import note_use
from bot.players.store import load_records
from bot.ratings.rules import bot_rating
from bot.ratings.standings import Ladder, Standing
from bot.ratings.store import load_standings
from learner.game.rules import Side


async def start_event(database: Writer, event: Event) -> None:
    async with database.transaction() as transaction:
        await transaction.wait_for_turn(f"event {event.server}")
        if await store.running_events(transaction, [event.server], event.started_at):
            raise RefusedError("refused.event_running")
        await note_use(transaction, [event.server], event.started_at)
        await store.add_event(transaction, event)


async def scores_of(
    database: Writer, event: Event, player: str = "", final: bool = False
) -> EventTable:
    """Once it has been asked for as `final`, it stands."""
    async with database.transaction() as transaction:
        await transaction.wait_for_turn(f"event {event.server}")
        await totals.follow_removals(transaction, event)
        if final:
            await totals.make_final(transaction, event)
        return await totals.load_table(transaction, event, player)


async def sitting_out(reader: Reader, event: Event, players: list[str]) -> bool:
    """Whether any of them was removed by the managers, or threw a card away with their data."""
    records = await load_records(reader, [(player, event.server) for player in players])
    tombstones = await load_tombstones(reader, players)
    return any(record.listing is Listing.REMOVED for record in records.values()) or any(
        tombstone.overtook(event.started_at, grace=0) for tombstone in tombstones.values()
    )


async def score_games(transaction: Transaction, games: list[Game], now: int) -> list[Game]:
    """Puts games that start on their players' cards, and scores those that end."""
    servers = {game.place.server for game in games} - {EVERYWHERE}
    running = await store.running_events(transaction, servers, now) if servers else {}
    if running:
        await transaction.wait_for_turn(*(f"event {server}" for server in running))
    changed = []
    for game in games:
        if (event := running.get(game.place.server)) and game.status is not Status.OFFERED:
            score = _enter if game.status is Status.RUNNING else _settle
            changed.append(await score(transaction, event, game, now))
    return changed


async def _opponent_rating(reader: Reader, game: Game, side: Side) -> float:
    """A person counts for their figure on this server, which is low until they have earned it."""
    if game.level:
        return bot_rating(game, game.level).value
    player, ladder = game.player(side.other).id, Ladder(game.place.server)
    standings = await load_standings(reader, [player], [ladder])
    return standings.get((player, ladder), Standing()).displayed


def _note(event: Event, reason: NoPoints) -> dict[str, object]:
    return {"name": event.name, Side.X: reason, Side.O: reason}


async def _enter(transaction: Transaction, event: Event, game: Game, now: int) -> Game:
    """The game is annotated with why it will earn nothing, unless `_settle` finds otherwise."""
    players = [person.id for _, person in game.people()]
    is_out = await sitting_out(transaction, event, players)
    if reason := NoPoints.SITTING_OUT if is_out else event.excludes(game):
        return game.annotated(ANNOTATION, _note(event, reason))
    cards = await store.load_cards(transaction, event, players)
    note = _note(event, NoPoints.TOO_LATE)
    for side, person in game.people():
        card, rating = cards[person.id], await _opponent_rating(transaction, game, side)
        if entry := rules.entered(card, game, side, rating):
            alias = "" if game.level else await alias_of(transaction, entry.opponent)
            await store.save_entry(transaction, event, person.id, entry, now, alias)
        else:
            is_full = len(card) >= rules.CARD_SIZE
            note[side] = NoPoints.CARD_FULL if is_full else NoPoints.SAME_OPPONENT
    await totals.recount(transaction, event, players)
    return game.annotated(ANNOTATION, note)


async def _settle(transaction: Transaction, event: Event, game: Game, now: int) -> Game:
    players = [person.id for _, person in game.people()]
    cards, earned = await store.load_cards(transaction, event, players), {}
    note = game.annotation(ANNOTATION) or _note(event, NoPoints.TOO_EARLY)
    for side, person in game.people():
        card = cards[person.id]
        for entry in (_marked_down(entry, game) for entry in card if entry.game == game.id):
            if not (settled := rules.settled(card, entry, game, side)):
                await store.delete_entry(transaction, event, person.id, game.id)
                note[side] = NoPoints.SAME_MOVES
            elif settled.points:
                await store.save_entry(transaction, event, person.id, settled, now)
                earned[side] = settled.points
            else:
                note[side] = NoPoints.LOST
    await totals.recount(transaction, event, [player for player in players if cards[player]])
    if earned:
        await totals.follow_removals(transaction, event)
        now_at = await totals.totals_of(transaction, event, players)
        is_void = len(now_at) < len(players)  # one was removed meanwhile
        for side, points in earned.items():
            player = game.player(side).id
            note[side] = NoPoints.SITTING_OUT if is_void else [points, now_at[player].place]
    return game.annotated(ANNOTATION, note) if game.outcome else game


def _marked_down(entry: CardEntry, game: Game) -> CardEntry:
    """As in the ratings, a bot that was kept too busy to search counts as one still learning."""
    if not (game.level and game.hurried):
        return entry
    rating = bot_rating(game._replace(still_learning=True), game.level).value
    return entry._replace(draw_points=min(entry.draw_points, rules.draw_points(rating)))
