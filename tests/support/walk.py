"""Types every command that SimCord was told of, and presses every kind of button that appears."""

import random
from collections import Counter
from functools import partial

from discord import AppCommandOptionType as Option
from discord import AppCommandType, ComponentType
from simcord.components import walk_components
from simcord.interactions import command_leaves

from bot.chat.layouts import parse_button
from bot.ratings.leaderboards import PAGE_SIZE

# These change what the other commands do.
LAST = ("settings", "privacy")
TRIES = 8


def controls(message):
    found = walk_components(message.components)
    return [part for part in found if part.get("custom_id") and not part.get("disabled")]


def action_of(control):
    return parse_button(control["custom_id"]).action


def moves(message):
    return [control for control in controls(message) if action_of(control) == "move"]


class Walk:
    """`worked` has the commands and the buttons' actions that were answered, and not refused."""

    def __init__(self, demo, seed=0, choices=1):
        self._demo, self._chance, self._choices = demo, random.Random(seed), choices
        self._prize = demo.world.guild.roles["Champion"]
        self.offered = {}
        self.commands, self.worked, self.faults = set(), set(), []

    async def everywhere(self):
        await self._fill_the_leaderboard()
        registered = self._demo.world.backend.commands[None].values()
        for command in sorted(registered, key=lambda command: command["name"] in LAST):
            async for name, way in self._ways_to_use(command):
                self.commands.add(name)
                await self._explore(name, way)
                if name not in self.worked:
                    await self._demo.host.slash(self._demo.channel, "play")
                    await self._explore(name, way)
                await self._go_back_for_buttons()

    async def _fill_the_leaderboard(self):
        world = self._demo.world
        for number in range(PAGE_SIZE + 1):
            seat = world.guild.add_member(world.create_user(f"Player {number}"))
            board = (await seat.slash(self._demo.channel, "play", level="master")).response
            while free := moves(board):
                await seat.click(board, custom_id=self._chance.choice(free)["custom_id"])

    async def _ways_to_use(self, command):
        """With no more than it requires, and then with each of its options."""
        host, channel, name = self._demo.host, self._demo.channel, command["name"]
        if command["type"] == AppCommandType.user.value:
            yield name, partial(host.context_menu, channel, name, self._demo.guest)
            return
        for path, leaf in command_leaves(command):
            name, options = " ".join(path), leaf.get("options") or []
            values = {option["name"]: await self._values(name, option) for option in options}
            required = {o["name"]: values[o["name"]][0] for o in options if o.get("required")}
            extras = [
                {key: value} for key in values if key not in required for value in values[key]
            ]
            for extra in ({}, *extras):
                yield f"/{name}", partial(host.slash, channel, name, **required, **extra)

    async def _values(self, command, option):
        demo, choices = self._demo, option.get("choices")
        if option.get("autocomplete"):
            choices = await demo.host.autocomplete(demo.channel, command, option["name"], "")
        if choices:
            return [choice["value"] for choice in choices[: self._choices]]
        return {
            Option.string: ["1h"],
            Option.integer: [option.get("min_value", 1)],
            Option.boolean: [True, False],
            Option.user: [demo.guest],
            Option.channel: [demo.channel],
            Option.role: [self._prize],
        }[Option(option["type"])]

    async def _go_back_for_buttons(self):
        """Pressing one button often takes away those beside it."""
        tries = Counter()
        while left := [a for a in self.offered if a not in self.worked and tries[a] < TRIES]:
            tries[left[0]] += 1
            await self._explore(*self.offered[left[0]])

    async def _explore(self, name, way, by_way_of=frozenset()):
        """Follows one command's answer: new kinds of button first, and else a game to its end."""
        messages, pressed, trail = await self._do(name, way) or [], set(), frozenset()
        for _ in range(100):
            found = [(message, control) for message in messages for control in controls(message)]
            for _, control in found:
                self.offered.setdefault(action_of(control), (name, way, trail))
            known = self.worked - by_way_of | pressed
            new = [pair for pair in found if action_of(pair[1]) not in known]
            free = [(message, control) for message in messages for control in moves(message)]
            if not new and not free:
                return
            message, control = self._chance.choice(new or free)
            pressed.add(action := action_of(control))
            trail = self.offered[action][2] | {action}
            answers = await self._press(message, control)
            messages = list({shown.id: shown for shown in messages + answers}.values())

    async def _press(self, message, control):
        for seat in (self._demo.host, self._demo.guest)[: 1 if message.ephemeral else 2]:
            press = partial(seat.click, message)
            if control["type"] == ComponentType.select.value:
                value = self._chance.choice(control["options"])["value"]
                press = partial(seat.select, message, [value])
            press = partial(press, custom_id=control["custom_id"])
            if (answers := await self._do(action_of(control), press)) is not None:
                return answers
        return []

    async def _do(self, name, act):
        """The messages that answer it, or None if the bot refused."""
        outcomes = self._demo.app.metrics.outcomes
        before, result = outcomes.copy(), await act()
        outcome = set(outcomes - before)
        answers = list(filter(None, [result.response, *result.followups]))
        thinking = any(answer.flags.loading for answer in answers)
        if not result.acknowledged or thinking or outcome not in ({"answered"}, {"refused"}):
            self.faults.append(f"{name}: {result}, {outcome}")
        if outcome != {"answered"}:
            return None
        self.worked.add(name)
        return answers
