"""`tinkertoe play`: games in the terminal, through the same service as in Discord."""

import getpass
import re
import sys
import uuid
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from bot.app.wiring import build_context, learning_meanwhile
from bot.cli.streams import Ask, ask_pipe, ask_terminal
from bot.cli.text_board import PROMPTS, draw, parse_move
from bot.cli.training import train_classic
from bot.context import Context, game_lines
from bot.db.database import Database
from bot.db.schema import open_database
from bot.errors import RefusedError, UsageError
from bot.games import text as words
from bot.games.game import Game, Status
from bot.games.service import GameService, NewGame, OutOfDateError
from bot.locales.translator import Translator
from bot.players.person import LONGEST_NAME, NOT_PEOPLE, Person, clean_name, composed
from bot.runtime.clock import DAY
from bot.runtime.config import Settings
from bot.runtime.workers import run_here
from bot.training.in_play import WeightsInPlay
from bot.training.steps import CLASSIC_ENOUGH, TrainingSteps
from bot.training.store import Kind, OvertakenError
from learner.agents.levels import Level
from learner.game.rules import Rules, Side, rules_named
from learner.variants import variant_of

# A person at a terminal holds nobody up. This only clears games whose process was killed.
MOVE_TIME = 7 * DAY
YES, NO = ("", "y", "yes"), ("n", "no", "q", "quit")


def login_name() -> str:
    try:
        name = clean_name(getpass.getuser())
    except (KeyError, OSError):
        name = ""
    return "player" if name in NOT_PEOPLE or name.isdigit() else name


def person_named(typed: str | None) -> Person:
    name = login_name() if typed is None else composed(typed)
    if not name or clean_name(name) != name:
        raise UsageError(f"--name must be 1 to {LONGEST_NAME} printable characters")
    if name in NOT_PEOPLE or re.fullmatch("[0-9]{15,}", name):
        raise UsageError(f"--name {name} would be taken for the bot, or for someone in Discord")
    return Person(name, name, name)


def _board_and_level(arguments: Namespace) -> tuple[Rules, Level]:
    if arguments.size is None and arguments.line is None:
        rules = rules_named(arguments.board or "3x3")
        if variant_of(rules):
            return rules, Level(arguments.level or Level.MEDIUM)
        if arguments.level not in (None, Level.CLASSIC):
            raise UsageError(f"only classic plays {rules.name}")
        return rules, Level.CLASSIC
    if arguments.board or arguments.level not in (None, Level.CLASSIC):
        raise UsageError("--size and --line make a board of their own, for the classic level only")
    size = arguments.size or 3
    try:
        return Rules(size, arguments.line or min(size, 4)), Level.CLASSIC
    except ValueError as error:
        raise UsageError(str(error)) from None


def _state(tr: Translator, game: Game) -> list[str]:
    """The lines under the board."""
    lines = []
    if game.moves:
        mark = tr.mark(game.rules, game.turn.other)
        lines.append(f"Last move: {mark} at {tr.cell(game.rules, game.moves[-1])}.")
    return [*lines, *words.leaving_note(tr, game.position), words.headline(tr, game.told_apart())]


class Sitting:
    """One person's games on one board."""

    def __init__(self, arguments: Namespace, ask: Ask) -> None:
        self.person = person_named(arguments.name)
        self.rules, self.level = _board_and_level(arguments)
        self.own_board = bool(arguments.size or arguments.line or not variant_of(self.rules))
        self.left = False
        self._side = {"me": Side.X, "opponent": Side.O}.get(arguments.first)
        self._ask = ask

    async def play(self, context: Context, if_still_learning: str) -> Game:
        tr, service = Translator(), context.games
        request = NewGame(
            uuid.uuid4().hex,
            self.person,
            rules=self.rules,
            level=self.level,
            side=self._side,
            rated=not self.own_board,
        )
        try:
            game = await service.start(request)
        except RefusedError as refusal:
            raise UsageError(tr(refusal.key, **refusal.details)) from None
        introduction = [
            *words.heading(tr, game.told_apart()),
            *words.special_rules(tr, game.rules),
        ]
        if game.still_learning:
            introduction.append(if_still_learning)
        introduction += [*words.stakes(tr, game), *game_lines(context.features, tr, game)]
        print(*introduction, sep="\n")
        while True:
            print("", draw(game.position), *_state(tr, game), sep="\n")
            if game.status is not Status.RUNNING:
                break
            try:
                game = await self._take_turn(service, game)
            except OutOfDateError as stale:
                game = stale.game
        if game.status is Status.FINISHED:
            await context.catch_up()
            game = await service.load(game.id)  # with what it has taught
            print(*game_lines(context.features, tr, game), sep="\n", flush=True)
        return game

    async def _take_turn(self, service: GameService, game: Game) -> Game:
        while True:
            try:
                text = await self._ask(PROMPTS[game.rules.controls])
                self.left = text is None or text.lower() in ("quit", "q")
                if text is None or self.left or text.lower() == "resign":
                    return await service.resign(game.id, self.person)
                cell = parse_move(text, game.position)
            except ValueError as error:
                print(f"Try again: {error}.")
            else:
                return await service.move(game.id, game.revision, self.person, cell)

    async def agrees(self, question: str, levels: Sequence[Level] = ()) -> bool:
        """Asks until it has a yes or a no. Naming one of `levels` is a yes, at that level."""
        choices = f"[Y/n, or a level: {', '.join(levels)}]" if levels else "[Y/n]"
        while True:
            typed = await self._ask(f"{question} {choices} ")
            if typed is None:
                self.left = True
                return False
            answer = typed.lower()
            if answer in levels:
                self.level = Level(answer)
                return True
            if answer in YES or answer in NO:
                return answer in YES


async def play(settings: Settings, arguments: Namespace) -> None:
    at_terminal = sys.stdin.isatty()
    sitting = Sitting(arguments, ask_terminal if at_terminal else ask_pipe)
    async with open_database(settings) as database:
        training = TrainingSteps(database, run_here, np.random.default_rng())
        if at_terminal:
            await _offer_training(sitting, training)
            await _play_while_it_learns(sitting, settings, database)
        else:
            await _play_once(sitting, database, training)


async def _play_once(sitting: Sitting, database: Database, training: TrainingSteps) -> None:
    rules, variant = sitting.rules, variant_of(sitting.rules)
    in_play = WeightsInPlay([rules])
    await in_play.refresh(database)
    advice = _how_to_train(rules)
    game = await sitting.play(build_context(database, in_play, MOVE_TIME), advice)
    if game.status is Status.FINISHED and variant and in_play.champion(rules).metadata.trained:
        print("Practising against the moves that people make…", file=sys.stderr)
        # What is skipped here stays owed, and is played the next time.
        with suppress(OvertakenError, KeyboardInterrupt):
            await training.train_response(rules)


def _how_to_train(rules: Rules) -> str:
    variant = variant_of(rules)
    games = 3 * variant.round_games if variant else CLASSIC_ENOUGH
    return f"To speed that up: tinkertoe train --board {rules.name} --games {games}"


async def _offer_training(sitting: Sitting, training: TrainingSteps) -> None:
    missing = CLASSIC_ENOUGH - await training.games_trained(sitting.rules, Kind.CLASSIC)
    question = "I have had little practice on this board. Shall I train first?"
    if sitting.own_board and missing > 0 and await sitting.agrees(question):
        await train_classic(training, sitting.rules, missing)


async def _play_while_it_learns(sitting: Sitting, settings: Settings, database: Database) -> None:
    rules = sitting.rules
    levels = [] if sitting.own_board else list(Level)
    practising = "I practise while you think, so play again and see what changes."
    advice = practising if settings.self_play_cpu else _how_to_train(rules)
    async with learning_meanwhile(settings, database, rules) as learning:
        context = build_context(database, learning.in_play, MOVE_TIME)
        told = _practice_so_far(sitting, learning.in_play)
        while not sitting.left:
            await sitting.play(context, advice)
            news = _practice_so_far(sitting, learning.in_play)
            if news != told and sitting.level is not Level.PUPIL:  # which has weights of its own
                print(news)
                told = news
            if sitting.left or not await sitting.agrees("\nAnother game?", levels):
                break
            print()


def _practice_so_far(sitting: Sitting, in_play: WeightsInPlay) -> str:
    rules = sitting.rules
    stored = in_play.classic(rules) if sitting.level is Level.CLASSIC else in_play.champion(rules)
    done = f"Practice so far: {stored.metadata.trained:,} games."
    if in_play.still_learning(rules, sitting.level):
        return f"{done} I have more to learn."
    return f"{done} I know this board well now."
