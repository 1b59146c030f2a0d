"""Many simulated players at once, for the fault runs and the load benchmarks."""

import asyncio
import random
import time
from collections import Counter

from bot.chat.layouts import parse_button
from bot.features.operations.recount import find_discrepancies
from bot.games.store import load_games
from learner.game.rules import Position
from tests.support.people import User, answer_to
from tests.support.standin import GUILD, OTHER_GUILD


class Crowd:
    """Each player starts a game, clicks free cells until it ends, and starts another."""

    def __init__(
        self,
        standin,
        players,
        seed=0,
        boards=("3x3",),
        levels=("medium",),
        extras=(),
        think=0.0,
        patience=3.2,
    ):
        self.users = [
            User(standin, f"Player {n}", (GUILD, OTHER_GUILD)[n % 2]) for n in range(players)
        ]
        self.counts, self.click_seconds, self.slowest = Counter(), [], 0.0
        self.shown = {}
        self._standin, self._random = standin, random.Random(seed)
        self._boards, self._levels, self._extras = boards, levels, extras
        self._think, self._patience = think, patience

    async def __aenter__(self):
        self._tasks = [asyncio.create_task(self._keep_playing(user)) for user in self.users]
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        for result in await asyncio.gather(*self._tasks, return_exceptions=True):
            assert isinstance(result, asyncio.CancelledError), result

    def reset_counts(self):
        self.counts, self.click_seconds, self.slowest = Counter(), [], 0.0
        return time.monotonic()

    async def _ask(self, sending, kind):
        """The public message that answers it, if one does."""
        pending = await sending
        try:
            message = await answer_to(pending, self._patience)
        except TimeoutError:
            self.counts["deferred" if pending.first_answer else "unanswered"] += 1
            return None
        self._standin.interactions.pop(pending.payload["token"])
        self.slowest = max(self.slowest, pending.seconds)
        if message.private and not message.files:
            self.counts["try again" if "try again" in message.text.lower() else message.text] += 1
            await asyncio.sleep(0.2)
            return None
        self.counts[kind] += 1
        if kind == "clicks":
            self.click_seconds.append(pending.seconds)
        return message

    async def _keep_playing(self, user):
        choose = self._random.choice
        while True:
            options = {"board": choose(self._boards), "level": choose(self._levels)}
            if not (board := await self._ask(user.send_command("play", **options), "starts")):
                continue
            self.shown[board.id] = board
            while free := board.free:
                await self._ask(user.send_click(board, board.button(choose(free))), "clicks")
                await asyncio.sleep(self._think and self._random.uniform(0, 2 * self._think))
            self.counts["games"] += 1
            for command, chance in self._extras:
                if self._random.random() < chance:
                    declared = self._standin.commands.get(command, {}).get("options", ())
                    has_board = any(option["name"] == "board" for option in declared)
                    same_board = {"board": options["board"]} if has_board else {}
                    await self._ask(user.send_command(command, **same_board), command)

    def forget_finished(self):
        for key in [key for key, board in self.shown.items() if not board.free]:
            del self.shown[key], self._standin.messages[key]

    async def check(self, database):
        """Every board that a player saw is a position of its stored game, and records add up."""
        seen = [
            (parse_button(board.buttons[0]["custom_id"]), board.board, not board.free)
            for board in self.shown.values()
        ]
        self.forget_finished()
        games = await load_games(database, [key.subject for key, _, _ in seen])
        for (key, cells, over), game in zip(seen, games, strict=True):
            assert game and game.revision >= key.step, f"a shown move of {key} is lost"
            assert cells in map(str, Position(game.rules, game.moves).history())
            assert game.finished_at or not over
        assert await find_discrepancies(database) == []
        assert set(self.counts) <= {
            "starts",
            "clicks",
            "games",
            "unanswered",
            "deferred",
            "try again",
        }, self.counts
        return len(seen)
