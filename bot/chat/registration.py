"""Telling Discord which commands there are, and people how to add the bot."""

import hashlib
import json
import logging
from typing import Any

import discord
from discord import app_commands

from bot.chat.client import Client
from bot.chat.payloads import Payload
from bot.db.key_values import load_value, save_value
from bot.locales.translator import Translator, language_for

log = logging.getLogger(__name__)

# What makes a command what it is. Discord adds ids and defaults, and leaves out translations.
COMPARED = (
    "name", "type", "description", "required", "options", "choices", "value", "autocomplete",
    "min_value", "max_value", "min_length", "max_length", "channel_types",
    "contexts", "integration_types", "nsfw",
)  # fmt: skip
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


def _essentials(part: Any) -> object:
    if isinstance(part, list):
        return sorted(part) if all(type(n) is int for n in part) else list(map(_essentials, part))
    if isinstance(part, dict):
        given = ((key, part.get(key)) for key in COMPARED)
        return {k: _essentials(v) for k, v in given if v not in (None, [], "") and v is not False}
    return part


def _allowed_installs(application: discord.AppInfo | None) -> set[int]:
    """A new application allows only servers, and Discord refuses a command that asks for more."""
    if application is None or application.user_integration_config is None:
        return {GUILD_INSTALL}
    return {GUILD_INSTALL, USER_INSTALL} if application.guild_integration_config else {USER_INSTALL}


async def wanted_commands(tree: app_commands.CommandTree[Any]) -> list[Payload]:
    """The tree's commands with their translations, for the installs that the application allows."""
    allowed, wanted = _allowed_installs(tree.client.application), []
    for command in tree.get_commands():
        payload = await command.get_translated_payload(tree, CommandTranslator())
        payload["integration_types"] = sorted(allowed.intersection(payload["integration_types"]))
        if USER_INSTALL not in allowed:
            payload["contexts"] = sorted(set(payload["contexts"]) - {PRIVATE_CHANNELS})
        if payload["integration_types"]:
            wanted.append(payload)
    return wanted


def command_differences(wanted: list[Payload], listed: list[Any]) -> list[str]:
    """`listed` is as Discord sends it, since discord.py's own models lose part of that."""
    ours, theirs = (
        {c["name"]: (_essentials(c), str(c.get("default_member_permissions"))) for c in commands}
        for commands in (wanted, listed)
    )
    kinds = {
        "missing": ours.keys() - theirs.keys(),
        "unknown": theirs.keys() - ours.keys(),
        "changed": {name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]},
    }
    return [f"{kind}: /{', /'.join(sorted(names))}" for kind, names in kinds.items() if names]


async def register_commands(client: Client) -> bool:
    """Only if Discord's differ, and by one process. Says whether they are now registered."""
    database, application = client.context.database, client.application_id or 0
    wanted: list[Any] = await wanted_commands(client.tree)
    digest = hashlib.sha256(json.dumps(wanted, sort_keys=True).encode()).hexdigest()
    name, lease = f"commands of {application}", database.lease("commands")
    try:
        if not await lease.hold():
            return False
        listed = await client.http.get_global_commands(application)
        # The digest is of what was last sent. It alone shows a change of translations.
        if await load_value(database, name) != digest or command_differences(wanted, listed):
            listed = await client.http.bulk_upsert_global_commands(application, wanted)
            async with database.transaction() as transaction:
                await save_value(transaction, name, digest)
            only_servers = USER_INSTALL not in _allowed_installs(client.application)
            mend = ", for servers only. For DMs too, tick User Install on the developer portal"
            log.info("Registered the commands%s", mend if only_servers else "")
        client.command_ids = {command["name"]: int(command["id"]) for command in listed}
        return True
    finally:
        await lease.release()


def invite_link(client: Client) -> str:
    """Answers need no permission. View Channel lets the bot update a board whose time ran out."""
    permissions = discord.Permissions(view_channel=True)
    return discord.utils.oauth_url(client.application_id or 0, permissions=permissions)
