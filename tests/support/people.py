"""Simulated Discord users, who type commands and press buttons on the stand-in."""

import asyncio
import itertools
from typing import NamedTuple

from tests.support import discord_rules as rules
from tests.support.channels import GROUP_DM, TEXT
from tests.support.standin import CHANNEL, GUILD

MANAGE_SERVER = 1 << 5
STRING, INTEGER, BOOLEAN, USER, CHANNEL_OPTION, ROLE = 3, 4, 5, 6, 7, 8
SUBCOMMAND = 1
COMMAND, COMPONENT = 2, 3
_ids = itertools.count(100_000_000_000_000_001)


class Channel(NamedTuple):
    id: int


class Role(NamedTuple):
    id: int


class User:
    """With no `guild` they are in a group DM. A `guest` uses their own install of the app.

    `rights` are their permissions in the channel. Those on the whole server come from their roles.
    """

    def __init__(
        self, standin, name="Player", guild=GUILD, locale="en-US", rights=0, guest=False, bot=False
    ):
        self.standin, self.id, self.name = standin, next(_ids), name
        self.guild, self.channel, self.locale = guild, CHANNEL, locale
        self.nickname, self.server_locale = None, "en-US"
        self.channel_type = TEXT
        self.rights, self.guest, self.bot = rights, guest or not guild, bot

    def _user(self):
        return {
            "id": str(self.id),
            "username": f"user{self.id % 10**6}",
            "global_name": self.name,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }

    def _member(self):
        return {
            "roles": [str(role) for role in self.standin.roles.held[self.guild, self.id]],
            "joined_at": None,
            "flags": 0,
            "permissions": str(self.rights),
            "nick": self.nickname,
        }

    def _interaction(self, kind, data):
        payload = {
            "type": kind,
            "data": data,
            "version": 1,
            "locale": self.locale,
            "entitlements": [],
            "attachment_size_limit": 10 * 2**20,
            "channel_id": str(self.channel),
            "authorizing_integration_owners": {"1": str(self.id)}
            if self.guest
            else {"0": str(self.guild)},
        }
        channel = {"id": str(self.channel), "name": "games"}
        if not self.guild:
            channel |= {"type": GROUP_DM}
            return payload | {"user": self._user(), "channel": channel, "context": 2}
        channel |= {"type": self.channel_type, "position": 0}
        if self.channel in self.standin.threads.parents:
            channel = self.standin.threads.partial(self.channel)
        return payload | {
            "guild_id": str(self.guild),
            "guild": {"id": str(self.guild), "locale": self.server_locale, "features": []},
            "guild_locale": self.server_locale,
            "app_permissions": str(self.standin.channel_permissions),
            "context": 0,
            "member": self._member() | {"user": self._user()},
            "channel": channel,
        }

    def _command(self, name, kind, **data):
        key = self.standin.application.command_ids[name]
        return {"id": str(key), "name": name, "type": kind, **data}

    def _typed(self, command, values):
        """`command` may name a subcommand too, as in "event start"."""
        name, _, subcommand = command.partition(" ")
        declared = {o["name"]: o for o in self.standin.commands.get(name, {}).get("options", ())}
        if subcommand and declared:
            declared = {o["name"]: o for o in declared[subcommand].get("options", ())}
        options, resolved = [], {"users": {}, "members": {}, "channels": {}, "roles": {}}
        for option, value in values.items():
            kind = OPTION_TYPES[type(value)]
            if declared:
                choices = [choice["value"] for choice in declared[option].get("choices", ())]
                assert kind == declared[option]["type"] and value in (choices or [value])
            key = str(value.id) if kind in (USER, CHANNEL_OPTION, ROLE) else value
            if kind == USER:
                resolved["users"][key] = value._user()
                resolved["members"] |= {key: value._member()} if self.guild else {}
            elif kind == ROLE:
                resolved["roles"][key] = self.standin.roles.payload(value.id)
            elif kind == CHANNEL_OPTION:
                resolved["channels"][key] = {
                    "id": key,
                    "name": "games",
                    "type": 0,
                    "permissions": "0",
                }
            options.append({"name": option, "type": kind, "value": key})
        if subcommand:
            options = [{"name": subcommand, "type": SUBCOMMAND, "options": options}]
        return self._command(name, rules.SLASH_COMMAND, options=options, resolved=resolved)

    async def _send(self, kind, data, message=None):
        payload = self._interaction(kind, data)
        if message:
            payload["message"] = message.payload()
            if message.owners and message.guild == self.guild:
                payload["authorizing_integration_owners"] = message.owners
        return await self.standin.send(payload, self.channel, self.guild, message)

    async def send_command(self, command, /, **values):
        return await self._send(COMMAND, self._typed(command, values))

    async def send_user_command(self, name, target):
        key = str(target.id)
        resolved = {"users": {key: target._user()}}
        resolved |= {"members": {key: target._member()}} if self.guild else {}
        data = self._command(name, rules.USER_COMMAND, target_id=key, resolved=resolved)
        return await self._send(COMMAND, data)

    async def send_click(self, message, custom_id):
        data = {"custom_id": custom_id, "component_type": rules.BUTTON}
        return await self._send(COMPONENT, data, message)

    async def send_choice(self, message, custom_id, *values):
        data = {"custom_id": custom_id, "component_type": rules.SELECT, "values": list(values)}
        return await self._send(COMPONENT, data, message)

    async def command(self, name, /, **values):
        return await answer_to(await self.send_command(name, **values))

    async def user_command(self, name, target):
        """A command from the context menu of `target`."""
        return await answer_to(await self.send_user_command(name, target))

    async def choose(self, message, which):
        """An option of a select menu, by its label or its value."""
        return await answer_to(await self.send_choice(message, *message.option(which)))

    async def press(self, message, custom_id):
        return await answer_to(await self.send_click(message, custom_id))

    async def click(self, message, which):
        return await self.press(message, message.button(which))

    async def resign(self, board):
        """With a move first if need be, since leaving before one costs nothing."""
        if "Resign" not in board.labels:
            await self.click(board, board.free[0])
        await self.click(await self.click(board, "Resign"), "Yes, resign")
        return board

    async def play_out(self, **options):
        """A whole game against the bot, always on the first free cell."""
        board = await self.command("play", **options)
        while board.free:
            assert await self.click(board, board.free[0]) is board
        return board


OPTION_TYPES = {
    str: STRING,
    int: INTEGER,
    bool: BOOLEAN,
    User: USER,
    Channel: CHANNEL_OPTION,
    Role: ROLE,
}


async def answer_to(pending, seconds=20):
    async with asyncio.timeout(seconds):
        return await asyncio.shield(pending.answer)


async def duel(first, second, moves, **options):
    board = await first.command("play", opponent=second, first="me", **options)
    await second.click(board, "Accept")
    for user, cell in zip(itertools.cycle((first, second)), moves):
        assert await user.click(board, cell) is board
    return board
