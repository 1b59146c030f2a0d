"""People who type any command and press any button, while the bot is restarted under them."""

import asyncio
import os
import random
import re

from bot.chat.layouts import parse_button
from bot.games.game import Status
from bot.games.store import load_games
from bot.locales.translator import catalogue
from bot.players.person import OPEN_SEAT
from tests.support.faults import opened
from tests.support.gateway import until
from tests.support.people import (
    BOOLEAN,
    CHANNEL_OPTION,
    INTEGER,
    MANAGE_SERVER,
    SUBCOMMAND,
    USER,
    Channel,
    Role,
    User,
    answer_to,
)
from tests.support.processes import Bot
from tests.support.standin import CHANNEL, GUILD, StandIn

MOVE_TIMEOUT = 600
USER_COMMAND = 2
TEXTS = ("2m", "7d", "Winter cup", "@everyone **", "0")
# These refusals name something that the person can change or wait for. Any other is a dead end.
FAIR = ("cooldown", "channel", "no_challenges", "busy", "too_many_games")


def _starts(prefix, but=()):
    messages = [m for m in catalogue("en") if isinstance(m.id, str) and m.id.startswith(prefix)]
    starts = (re.split("[{]", m.string)[0] for m in messages if not m.id.endswith(but))
    return tuple(filter(None, starts))


FAILURES, DEAD_ENDS = _starts("error."), _starts("refused.", but=FAIR)


async def everything_stored(database):
    async with database.transaction(read_only=True) as snapshot:
        tables = set(await snapshot.table_names()) - {"weights"}
        return str([list(map(tuple, await snapshot.fetch(f"SELECT * FROM {t}"))) for t in tables])


class Monkeys:
    def __init__(self, standin, bot, database, clock_file, seed):
        self._standin, self._bot, self._database = standin, bot, database
        self._clock_file, self._chance = clock_file, random.Random(seed)
        self.people = [self._newcomer(guild) for guild in (GUILD, GUILD, GUILD, None, None)]
        self.deleted, self.pressed = [], set()

    def _newcomer(self, guild):
        return User(self._standin, guild=guild, rights=MANAGE_SERVER)

    async def step(self):
        chance = self._chance
        if (roll := chance.random()) < 0.01:
            await self._bot.stop() if chance.random() < 0.5 else await self._bot.kill()
            await self._bot.start()
        elif roll < 0.03:
            await self._standin.gateway.ask_to_reconnect()
        elif roll < 0.05:
            os.truncate(self._clock_file, chance.choice((0, 700, 86_400, 40 * 86_400)))
        else:
            # Two at once may spoil each other's buttons, so then only their answers are judged.
            people = chance.sample(self.people, chance.choice((1, 1, 1, 2)))
            await asyncio.gather(*(self._act(person, len(people) == 1) for person in people))
        stored = await everything_stored(self._database) if self.deleted else ""
        assert not [person for person in self.deleted if str(person.id) in stored]

    async def _act(self, person, alone):
        chance = self._chance
        messages = [
            message
            for message in self._standin.messages.values()
            if message.guild == person.guild and not message.deleted
            and (not message.private or message.caller == person.id)
            and any(not button.get("disabled") for button in message.buttons)
        ]  # fmt: skip
        if not messages or chance.random() < 0.2:
            answer = await answer_to(await self._type(person), 60)
        elif (message := messages[-1]).selects and chance.random() < 0.2:
            select = chance.choice(message.selects)
            value = chance.choice(select["options"])["value"]
            choosing = await person.send_choice(message, select["custom_id"], value)
            answer = await answer_to(choosing, 60)
        else:
            message = chance.choice(messages[-chance.choice((1, 2, 2, 4, 1000)) :])
            enabled = [b["custom_id"] for b in message.buttons if not b.get("disabled")]
            key = parse_button(chance.choice(enabled))
            meant = alone and await self._is_meant_for(person, key)
            answer = await answer_to(await person.send_click(message, str(key)), 60)
            refused = answer is not message and answer.text.startswith(DEAD_ENDS)
            assert not (meant and refused), f"{key}: {answer.text}"
            self.pressed.add(key.action)
            if key.action == "erase":
                self.people[self.people.index(person)] = self._newcomer(person.guild)
                # Whoever acts at the same moment may rightly name them in a new challenge.
                self.deleted += [person] if alone else []
        assert not answer.text.startswith(FAILURES), answer.text

    async def _is_meant_for(self, person, key):
        (game,) = await load_games(self._database, [key.subject.partition("/")[0]])
        if game is None:
            return True
        side, target = game.side_of(str(person.id)), game.player(game.starter.other).id
        if key.action == "accept" and game.status is Status.OFFERED:
            return side is not game.starter and target in (OPEN_SEAT, str(person.id))
        if key.action == "decline" and game.status is Status.OFFERED:
            return side is game.starter.other
        if key.action == "withdraw" and game.status is Status.OFFERED:
            return side is game.starter
        if key.action == "move" and key.step == game.revision:
            return side is game.turn
        return side is not None or key.action == "review"

    async def _type(self, person):
        chance, commands = self._chance, self._standin.commands
        name = chance.choice(["play"] * 6 + sorted(commands))
        if commands[name].get("type") == USER_COMMAND:
            return await person.send_user_command(name, chance.choice(self.people))
        options = commands[name].get("options", [])
        if options and options[0]["type"] == SUBCOMMAND:
            subcommand = chance.choice(options)
            name, options = f"{name} {subcommand['name']}", subcommand.get("options", [])
        chosen = [o for o in options if o.get("required") or chance.random() < 0.25]
        return await person.send_command(name, **{o["name"]: self._value(o) for o in chosen})

    def _value(self, option):
        if choices := option.get("choices"):
            return self._chance.choice(choices)["value"]
        lowest = option.get("min_value", 0)
        values = {
            BOOLEAN: [True, False],
            INTEGER: [lowest, lowest + 1] if option["name"] != "move_time" else [MOVE_TIMEOUT],
            USER: self.people,
            CHANNEL_OPTION: [Channel(CHANNEL)],
        }.get(option["type"], [Role(77)] if option["name"] == "role" else TEXTS)
        return self._chance.choice(values)


async def let_loose(installation, steps, seed, wanted):
    """Returns the kinds of button that were pressed.

    The seed does not fix the bot's moves, so it goes on for a while if `wanted` kinds are missing.
    """
    (clock_file := installation.directory / "clock").touch()
    async with (
        StandIn(check_shapes=False) as standin,
        Bot(standin, installation, MOVE_TIMEOUT=MOVE_TIMEOUT, CLOCK_FILE=clock_file) as bot,
        opened(installation) as database,
    ):
        await until(lambda: standin.commands)
        monkeys = Monkeys(standin, bot, database, clock_file, seed)
        try:
            for done in range(5 * steps):
                if done >= steps and wanted <= monkeys.pressed:
                    break
                await monkeys.step()
        except Exception as failure:
            failure.add_note(bot.log[-3000:])
            raise
        assert standin.problems == [] and "Traceback" not in bot.log, bot.log
    await installation.call("doctor", status=0)
    return monkeys.pressed
