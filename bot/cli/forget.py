"""`tinkertoe forget`: a deletion that the host was asked for."""

import asyncio
import time
from argparse import Namespace

from bot.app.wiring import build_context
from bot.cli.streams import confirmed
from bot.db.database import Database
from bot.db.leases import TIDIER
from bot.db.schema import open_database
from bot.erasure.store import stored_people
from bot.errors import UsageError
from bot.features.privacy.service import begin_deletion, finish_deletion
from bot.players.deletions import load_tombstones
from bot.players.person import EVERYWHERE, clean_name, composed
from bot.players.store import find_players, load_record
from bot.runtime.config import Settings
from bot.training.in_play import WeightsInPlay

# Seconds that a running bot is given to do it, since only the bot can reach their boards.
BOTS_TURN = 30


async def _find(database: Database, typed: str) -> str:
    """Someone who was only ever challenged has no record, but has an id in a game."""
    if typed in await stored_people(database):
        return typed
    found = await find_players(database, typed)
    if not found:
        raise UsageError(f"nothing is stored about {typed}; give a Discord id, or an exact name")
    if len(found) > 1:
        raise UsageError(f"several players are called {typed}; give one id: {' '.join(found)}")
    return found[0]


async def _wait_for_bot(database: Database, player: str) -> None:
    deadline = time.monotonic() + BOTS_TURN
    while time.monotonic() < deadline:
        tombstones = await load_tombstones(database, [player])
        if not tombstones[player].erasing:
            return
        await asyncio.sleep(0.2)


async def forget(settings: Settings, arguments: Namespace) -> None:
    async with open_database(settings) as database:
        player = await _find(database, clean_name(composed(arguments.player)))
        record = await load_record(database, player, EVERYWHERE)
        who = f"{record.name} ({player})" if record and record.name != player else player
        if not (arguments.yes or confirmed(f"This deletes the data of {who}, for good.")):
            raise UsageError("nothing was deleted; type yes, or add --yes")
        in_play = WeightsInPlay()
        await in_play.refresh(database)
        games = build_context(database, in_play).games
        await begin_deletion(games, player)
        if await database.any_leased([TIDIER]):
            await _wait_for_bot(database, player)
        await finish_deletion(games, player)
    print(f"Deleted the data of {who}. Messages that the bot has posted stay.")
