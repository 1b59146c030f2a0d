"""Writes the sample database of today's format: `python -m tests.samples.make`.

Run it once, when a migration is added. The samples of earlier formats must never change.
"""

import asyncio
import json
import tempfile
from pathlib import Path

import numpy as np

from bot.app.wiring import load_formats
from bot.db.database import write
from bot.db.files import copy_database
from bot.db.schema import migrations, open_database
from bot.features.events.rules import Event
from bot.features.events.service import start_event
from bot.features.puzzles.service import puzzles_in
from bot.features.puzzles.store import note_solved_day
from bot.features.settings.store import Recap, SeasonEnd, end_season, start_recaps
from bot.games.game import game_to_json
from bot.games.rematches import try_again
from bot.games.service import NewGame
from bot.games.store import finished_games
from bot.integrity.inspection import rebuild_set_aside, set_aside_damage
from bot.players.person import BOT, Person
from bot.players.servers import change_server
from bot.players.store import set_do_not_disturb
from bot.pupil.store import PupilKey, load_pupil, start_afresh
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training.learners import catch_up_classic
from bot.training.steps import TrainingSteps
from learner.agents.levels import Level
from learner.game.notation import parse_position
from learner.game.rules import BOARDS, Position
from tests.support.results import WINS, record
from tests.support.table import BEN, CAT, DRAW, HERE, SERVER, X_WINS, Table, forget

THREE = BOARDS["3x3"]
OTHER_SERVER = SERVER + 1
DAN = Person("404040404", "Dan", "Dan")


async def fill_format_3(table):
    """On a server of its own: `even`, a loss of `master`, a season's end and a deletion."""
    database, place = table.database, HERE._replace(server=OTHER_SERVER)
    await table.play_out(BEN, place=place, level=Level.EVEN)
    await table.start(BEN, place, level=Level.EVEN, rules=BOARDS["connect4"])
    await record(table, DAN, WINS[:1], level=Level.MASTER, place=place)
    await table.start(DAN, place)
    await end_season(database, SeasonEnd(OTHER_SERVER, 1, 1, "en", table.now))
    await change_server(database, OTHER_SERVER, lambda old: old._replace(cooldown=DAY), table.now)
    await forget(table.service, DAN)


async def fill_format_4(table):
    """A recap, a day with a solved puzzle, and pupils. Returns what each pupil thinks."""
    database, next_week = table.database, table.now + 7 * DAY
    await start_recaps(database, Recap(SERVER, 1, "en", next_week, next_week))
    async with database.transaction() as transaction:
        await note_solved_day(transaction, SERVER, table.now // DAY)
    await table.play_out(BEN, level=Level.PUPIL)
    await table.context.catch_up(SERVER)
    return await pupils_values(database)


async def fill_format_5(table):
    """A second try at a game that the pupil lost, a fresh start, and a damaged row."""
    database = table.database
    lost = await table.play_out(BEN, level=Level.PUPIL, rules=BOARDS["connect4"])
    await try_again(table.service, lost, 2 + (lost.x.id != BOT), NewGame("again", BEN, HERE))
    await start_afresh(database, PupilKey(OTHER_SERVER, "4x4"), table.now)
    await write(database, "UPDATE games SET annotations = '{' WHERE id = 'game1'")
    await set_aside_damage(database, load_formats(), table.now)
    await rebuild_set_aside(database, load_formats())


async def pupils_values(database):
    pupils = [(await load_pupil(database, PupilKey(SERVER, board))).unpack() for board in BOARDS]
    return {
        pupil.rules.name: [round(v, 4) for v in pupil.move_values(Position(pupil.rules)).values()]
        for pupil in pupils
    }


async def fill(database):
    table, training = Table(database), TrainingSteps(database, run_here, np.random.default_rng(0))
    await training.train_network(THREE, 20_000)
    await training.train_classic(THREE, 500, "fixed")
    await start_event(database, Event("1", SERVER, 1, "Cup", table.now, table.now + DAY))
    await table.duel(X_WINS)
    await table.duel(DRAW, BEN, CAT)
    await catch_up_classic(database)
    await training.train_response(THREE)
    for rules in BOARDS.values():
        await table.play_out(CAT, rules=rules, level=Level.MASTER)
    await table.play_out(CAT, level=Level.MASTER)
    await set_do_not_disturb(database, CAT.id, True, table.now)
    await table.duel(X_WINS[:-1])
    await change_server(database, SERVER, lambda old: old._replace(board="4x4"), table.now)
    puzzles = puzzles_in(table.context)
    progress = await puzzles.progress(BEN.id)
    await puzzles.answer(
        BEN.id, progress.daily.day, 0, progress.remaining.position.legal_moves()[0]
    )
    await fill_format_3(table)
    await fill_format_5(table)
    pupils = await fill_format_4(table)
    await table.in_play.refresh(database)
    ((leader,),) = await database.fetch(
        "SELECT name FROM standings JOIN players ON id = player "
        "WHERE ladder = '0/all/0' ORDER BY score DESC LIMIT 1"
    )
    brain = table.in_play.brain(THREE)
    return {
        "games": [game_to_json(game) async for game in finished_games(database)],
        "pupils": pupils,
        "leader": f"#1 {leader}",
        "master": {
            cells: " ".join(
                map(str, brain.player(Level.MASTER).candidates(parse_position(THREE, cells)))
            )
            for cells in ("x........", "....x....", "x...o...x")
        },
    }


async def main():
    sample = Path(__file__).with_name(f"format-{len(migrations())}.db")
    with tempfile.TemporaryDirectory() as directory:
        settings = Settings(Path(directory))
        async with open_database(settings) as database:
            expected = await fill(database)
        await copy_database(settings.database_file, sample)
    sample.with_suffix(".json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    asyncio.run(main())
