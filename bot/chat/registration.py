"""Telling Discord which commands there are, and people how to add the bot."""

import hashlib
import json
import logging
from typing import Any

import discord
from discord import app_commands

from bot.chat.client import Client
from bot.chat.internals import list_commands, replace_commands, translated
from bot.chat.payloads import Payload
from bot.db.database import Reader
from bot.db.key_values import load_value, save_value
from bot.locales.translator import Translator, language_for

log = logging.getLogger(__name__)

GUILD_INSTALL, USER_INSTALL = 0, 1
# DMs between people, which only a person's own install reaches.
PRIVATE_CHANNELS = 2


class CommandTranslator(app_commands.Translator):
    async def translate(
        self,
        string: app_commands.locale_str,
        locale: discord.Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        """Names stay as they are, so that `/play` is the same everywhere."""
        key, language = string.extras.get("key"), language_for(locale)
        return Translator(language)(key) if key and language != "en" else None


def _allowed_installs(application: discord.AppInfo | None) -> set[int]:
    """A new application allows only servers, and Discord refuses a command that asks for more."""
    if application is None or application.user_integration_config is None:
        return {GUILD_INSTALL}
    return {GUILD_INSTALL, USER_INSTALL} if application.guild_integration_config else {USER_INSTALL}


async def wanted_commands(tree: app_commands.CommandTree[Any]) -> list[Payload]:
    """The tree's commands with their translations, for the installs that the application allows."""
    allowed, wanted = _allowed_installs(tree.client.application), []
    for payload in await translated(tree, CommandTranslator()):
        payload["integration_types"] = sorted(allowed.intersection(payload["integration_types"]))
        if USER_INSTALL not in allowed:
            payload["contexts"] = sorted(set(payload["contexts"]) - {PRIVATE_CHANNELS})
        if payload["integration_types"]:
            wanted.append(payload)
    return wanted


def _digest(commands: list[Payload]) -> str:
    by_name = {command["name"]: command for command in commands}
    return hashlib.sha256(json.dumps(by_name, sort_keys=True).encode()).hexdigest()


async def _last_digests(reader: Reader, client: discord.Client) -> list[str]:
    """Of the commands that were last sent, and of how Discord then listed them."""
    return (await load_value(reader, f"commands of {client.application_id}") or "").split()


async def were_changed(reader: Reader, client: discord.Client, listed: list[Payload]) -> bool:
    """Whether something else has changed the commands since they were last registered."""
    return (await _last_digests(reader, client))[1:] not in ([], [_digest(listed)])


async def register_commands(client: Client) -> bool:
    """Only if ours or Discord's have changed, and by one process. Says whether they now agree."""
    database, wanted = client.context.database, await wanted_commands(client.tree)
    lease = database.lease("commands")
    try:
        if not await lease.hold():
            return False
        listed = await list_commands(client)
        if await _last_digests(database, client) != [_digest(wanted), _digest(listed)]:
            await replace_commands(client, wanted)
            listed = await list_commands(client)
            digests = f"{_digest(wanted)} {_digest(listed)}"
            async with database.transaction() as transaction:
                await save_value(transaction, f"commands of {client.application_id}", digests)
            log.info("Registered the commands")
        client.command_ids = {command["name"]: int(command["id"]) for command in listed}
        return True
    finally:
        await lease.release()


def invite_link(client: Client) -> str:
    """Answers need no permission. View Channel lets the bot update a board whose time ran out."""
    permissions = discord.Permissions(view_channel=True)
    return discord.utils.oauth_url(client.application_id or 0, permissions=permissions)
