"""`tinkertoe play`: one game in the terminal, through the same service as in Discord."""

import getpass
import re
import sys
import uuid
from argparse import Namespace
from contextlib import suppress

import numpy as np

from bot.cli.streams import read_line
from bot.cli.text_board import PROMPTS, draw, parse_move
from bot.domain.game import LONGEST_NAME, NOT_PEOPLE, Game, Person, Status, clean_name
from bot.errors import RefusedError, UsageError
from bot.learning.in_play import WeightsInPlay
from bot.learning.lessons import learn_everything
from bot.learning.steps import TrainingSteps
from bot.reports import game as words
from bot.reports.voice import Voice
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.services.playing import GameService, NewGame, OutOfDateError
from bot.storage.schema import open_database
from bot.storage.weights import Kind, OvertakenError
from bot.wiring.services import build_services
from learner.board import BOARDS, Rules, Side
from learner.brain import Level
from learner.schedule import ROUND_GAMES

# A person at a terminal holds nobody up. This only clears games whose process was killed.
MOVE_TIME = 7 * DAY


def login_name() -> str:
    try:
        name = clean_name(getpass.getuser())
    except (KeyError, OSError):
        name = ""
    return "player" if name in NOT_PEOPLE or name.isdigit() else name


def _person(typed: str | None) -> Person:
    name = login_name() if typed is None else typed.strip()
    if not name or clean_name(name) != name:
        raise UsageError(f"--name must be 1 to {LONGEST_NAME} printable characters")
    if name in NOT_PEOPLE or re.fullmatch("[0-9]{15,}", name):
        raise UsageError(f"--name {name} would be taken for the bot, or for someone in Discord")
    return Person(name, name, name)


def _board_and_level(arguments: Namespace) -> tuple[Rules, Level]:
    if arguments.size is None and arguments.line is None:
        return BOARDS[arguments.board or "3x3"], Level(arguments.level or Level.MEDIUM)
    if arguments.board or arguments.level not in (None, Level.CLASSIC):
        raise UsageError("--size and --line make a board of their own, for the classic level only")
    size = arguments.size or 3
    try:
        return Rules(size, arguments.line or min(size, 4)), Level.CLASSIC
    except ValueError as error:
        raise UsageError(str(error)) from None


async def _take_turn(service: GameService, game: Game, person: Person) -> Game:
    while True:
        try:
            print(PROMPTS[game.rules.controls], end="", flush=True)
            text = read_line()
            if text is None or text.lower() in ("quit", "q"):
                raise EOFError
            if text.lower() == "resign":
                return await service.resign(game.id, person)
            cell = parse_move(text, game.position)
        except ValueError as error:
            print(f"Try again: {error}.")
        except (EOFError, KeyboardInterrupt):
            print()
            return await service.resign(game.id, person)
        else:
            return await service.move(game.id, game.revision, person, cell)


async def play(settings: Settings, arguments: Namespace) -> None:
    person, (rules, level) = _person(arguments.name), _board_and_level(arguments)
    voice, rng = Voice(), np.random.default_rng()
    async with open_database(settings) as database:
        in_play = WeightsInPlay([rules])
        await in_play.refresh(database)
        service = build_services(database, in_play, MOVE_TIME).games
        side = {"me": Side.X, "opponent": Side.O}.get(arguments.first)
        rated = arguments.size is None and arguments.line is None
        try:
            game = await service.start(
                NewGame(uuid.uuid4().hex, person, rules=rules, level=level, side=side, rated=rated)
            )
        except RefusedError as refusal:
            raise UsageError(voice(refusal.key, **refusal.details)) from None
        print(*words.heading(voice, game), *words.notes(voice, game), sep="\n")
        if game.still_learning and rules.name in BOARDS:
            games = 3 * ROUND_GAMES[rules.name]
            print(f"To speed that up: tinkertoe train --board {rules.name} --games {games}")
        while True:
            print("", draw(game.position), *words.state(voice, game), sep="\n")
            if game.status is not Status.RUNNING:
                break
            try:
                game = await _take_turn(service, game, person)
            except OutOfDateError as stale:
                game = stale.game
        if game.status is Status.FINISHED:
            await learn_everything(database)
            print(*words.notes(voice, game), sep="\n", flush=True)
            if rules.name in BOARDS and in_play.version(rules, Kind.SAFE):
                print("Rehearsing against people's habits…", file=sys.stderr)
                # What is skipped here stays owed, and is played the next time.
                with suppress(OvertakenError, KeyboardInterrupt):
                    await TrainingSteps(database, run_here, rng).rehearse(rules)
