"""Types every command, and presses every kind of button that appears."""

import random
import re
from collections import Counter

from discord import AppCommandOptionType as Option
from discord import AppCommandType, ComponentType
from simcord.components import walk_components
from simcord.interactions import command_leaves

from bot.chat.layouts import parse_button
from bot.features.puzzles.service import puzzles_in
from learner.analysis.puzzles import winning_line
from learner.analysis.tactics import Tactics
from tests.support.gateway import until

# These change what the other commands do.
LAST = ("settings", "privacy")
TRIES, NEWCOMERS, LONGEST_PATH = 8, 80, 100


def controls(message):
    found = walk_components(message.components)
    return [part for part in found if part.get("custom_id") and not part.get("disabled")]


def action_of(control):
    return parse_button(control["custom_id"]).action


def moves(message):
    """The free cells or columns of any board: they have no word on them."""
    labelled = [(control, control.get("label") or "") for control in controls(message)]
    return [c for c, label in labelled if "style" in c and not re.search("[a-z]{2}", label)]


class Walk:
    """`worked` has the commands and the buttons' actions that were answered, and not refused."""

    def __init__(self, demo, seed=0, choices=1):
        self._demo, self._chance, self._choices = demo, random.Random(seed), choices
        self._world, self._seat = demo.world, demo.world.host
        # For each action, the command and the actions that led to it soonest.
        self._paths, self._tries = {}, Counter()
        self.commands, self.worked, self.faults = set(), set(), []

    async def everywhere(self, actions):
        for command in sorted(self._demo.commands, key=lambda command: command["name"] in LAST):
            await self._use(command)
        await self._bring_newcomers(actions)

    async def _use(self, command):
        for name, options in self._ways_to_use(command):
            self.commands.add(name)
            await self._explore(name, options)
            if name not in self.worked:  # it may need a running game
                await self._type("/play", {})
                await self._explore(name, options)
            await self._go_back_for_buttons()

    def _ways_to_use(self, command):
        """With no more than it requires, and then with each of its options."""
        if command["type"] == AppCommandType.user.value:
            yield command["name"], {"target": self._world.guest}
            return
        for path, leaf in command_leaves(command):
            name, options = " ".join(path), leaf.get("options") or []
            values = {option["name"]: self._values(option) for option in options}
            required = {o["name"]: values[o["name"]][0] for o in options if o.get("required")}
            extras = [{key: one} for key in values if key not in required for one in values[key]]
            for extra in ({}, *extras):
                yield f"/{name}", required | extra

    def _values(self, option):
        world, choices = self._world, option.get("choices")
        if choices:
            return [choice["value"] for choice in choices[: self._choices]]
        return {
            Option.string: ["1h"],
            Option.integer: [option.get("min_value", 1)],
            Option.boolean: [True, False],
            Option.user: [world.guest],
            Option.channel: [world.channel],
            Option.role: world.named["role"],
        }[Option(option["type"])]

    async def _go_back_for_buttons(self):
        """Pressing one button often takes away those beside it."""
        tries = self._tries
        while left := [a for a in self._paths if a not in self.worked and tries[a] < TRIES]:
            tries[left[0]] += 1
            await self._explore(*self._paths[left[0]])

    async def _bring_newcomers(self, actions):
        """Some buttons need more people, such as a solved puzzle's, or a second page's."""
        env = self._world.env
        for number in range(NEWCOMERS):
            if actions <= self.worked:
                break
            self._seat = env.guild.add_member(env.create_user(f"Newcomer {number}"))
            await self._explore("/play", {"board": "3x3", "level": "medium"})
            if "share" not in self.worked:
                await self._solve_the_days_puzzle()
            if "again" not in self.worked:
                await self._beat_the_pupil_and_try_again()
            await self._explore("/puzzle", {})
            await self._explore("/leaderboard", {})
            if "tryagain" not in self.worked:  # it takes a mistake, and then a wrong try
                await self._explore("/review", {}, {"try"})

    async def _solve_the_days_puzzle(self):
        (message,) = await self._type("/puzzle", {})
        daily = await puzzles_in(self._demo.app.client.context).today()
        for cell in winning_line(daily.puzzle)[::2]:
            by_cell = {parse_button(move["custom_id"]).cell: move for move in moves(message)}
            await self._press(message, by_cell[cell])

    async def _beat_the_pupil_and_try_again(self):
        (message,) = await self._type("/play", {"board": "connect4", "level": "pupil"})
        games = self._demo.app.client.context.games
        key = parse_button(moves(message)[0]["custom_id"]).subject
        while not (game := await games.load(key)).outcome:
            cells = sorted(game.position.options(), key=lambda cell: abs(cell % 7 - 3))
            cell = Tactics(game.rules).best_move(game.position, cells)
            by_cell = {parse_button(move["custom_id"]).cell: move for move in moves(message)}
            await self._press(message, by_cell[cell])
        if game.outcome.winner is game.side_of(str(self._seat.id)):
            again = await until(lambda: self._world.button_for(message.id, "again"))
            await self._judge("again", self._seat.click(message, custom_id=again))

    async def _explore(self, name, options, by_way_of=frozenset()):
        """Follows one command's answer: new kinds of button first, and else a board to its end."""
        messages, pressed, path = await self._type(name, options) or [], set(), set()
        for _ in range(LONGEST_PATH):
            found = [(message, control) for message in messages for control in controls(message)]
            for action in (action_of(control) for _, control in found):
                if action not in self._paths or len(path) < len(self._paths[action][2]):
                    self._paths[action], self._tries[action] = (name, options, path), 0
                    by_way_of |= {action}  # what it leads to is now nearer too
            known = self.worked - by_way_of | pressed
            new = [pair for pair in found if action_of(pair[1]) not in known]
            free = [(message, control) for message in messages for control in moves(message)]
            if not new and not free:
                return
            message, control = self._chance.choice(new or free)
            pressed.add(action := action_of(control))
            path = self._paths[action][2] | {action}
            answers = await self._press(message, control)
            messages = list({shown.id: shown for shown in messages + answers}.values())

    async def _type(self, name, options):
        use = self._seat.slash if name.startswith("/") else self._seat.context_menu
        return await self._judge(name, use(self._world.channel, name.removeprefix("/"), **options))

    async def _press(self, message, control):
        """If the bot refuses, the other seat tries."""
        for seat in [self._seat] if message.ephemeral else [self._seat, self._world.guest]:
            if control["type"] == ComponentType.select.value:
                value = self._chance.choice(control["options"])["value"]
                press = seat.select(message, [value], custom_id=control["custom_id"])
            else:
                press = seat.click(message, custom_id=control["custom_id"])
            if (answers := await self._judge(action_of(control), press)) is not None:
                return answers
        return []

    async def _judge(self, name, interaction):
        """The messages that answer it, or None if the bot refused."""
        outcomes = self._demo.app.metrics.outcomes
        before, result = outcomes.copy(), await self._world.act(interaction)
        outcome = set(outcomes - before)
        answers = list(filter(None, [result.response, *result.followups]))
        thinking = any(answer.flags.loading for answer in answers)
        if thinking or not answers or outcome not in ({"answered"}, {"refused"}):
            self.faults.append(f"{name}: {result}, {outcome}")
        if outcome != {"answered"}:
            return None
        self.worked.add(name)
        return answers
