"""Telling Discord which commands there are, and people how to add the bot."""

import hashlib
import json
import logging
from typing import Any

import discord
from discord import app_commands

from bot.chat.client import Client
from bot.db.key_values import load_value, save_value
from bot.locales.translator import Translator, language_for

log = logging.getLogger(__name__)

# What makes a command what it is. Discord adds ids and defaults, and leaves out translations.
COMPARED = (
    "name", "type", "description", "required", "options", "choices", "value", "autocomplete",
    "min_value", "max_value", "min_length", "max_length", "channel_types",
    "contexts", "integration_types", "default_member_permissions", "nsfw",
)  # fmt: skip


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
        return {k: _essentials(v) for k, v in given if v not in (None, []) and v is not False}
    return part


def _ours(payload: dict[str, Any]) -> object:
    """discord.py loses 0 (servers) from the two lists that it fetches, so 0 cannot be compared."""
    lists = {key: [n for n in payload[key] or () if n] for key in ("contexts", "integration_types")}
    return _essentials(payload | lists)


def _theirs(command: app_commands.AppCommand) -> object:
    rights = command.default_member_permissions
    contexts, installs = command.allowed_contexts, command.allowed_installs
    rest = {
        "contexts": contexts.to_array(offset=1) if contexts else None,
        "integration_types": installs.to_array(offset=1) if installs else None,
        "default_member_permissions": None if rights is None else rights.value,
        "nsfw": command.nsfw,
    }
    return _essentials({**command.to_dict(), **rest})


async def command_differences(tree: app_commands.CommandTree[Any]) -> list[str]:
    """How the commands that Discord has differ from those in the tree."""
    ours = {command.name: _ours(command.to_dict(tree)) for command in tree.get_commands()}
    theirs = {command.name: _theirs(command) for command in await tree.fetch_commands()}
    kinds = {
        "missing": ours.keys() - theirs.keys(),
        "unknown": theirs.keys() - ours.keys(),
        "changed": {name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]},
    }
    return [f"{kind}: /{', /'.join(sorted(names))}" for kind, names in kinds.items() if names]


async def register_commands(client: Client) -> bool:
    """Only if Discord's differ, and by one process. Says whether they are now registered."""
    tree, translator, database = client.tree, CommandTranslator(), client.context.database
    await tree.set_translator(translator)
    payloads = [
        await command.get_translated_payload(tree, translator) for command in tree.get_commands()
    ]
    digest = hashlib.sha256(json.dumps(payloads, sort_keys=True).encode()).hexdigest()
    name, lease = f"commands of {client.application_id}", database.lease("commands")
    try:
        if not await lease.hold():
            return False
        # The digest is of what was last sent. It alone shows a change of translations.
        if await load_value(database, name) != digest or await command_differences(tree):
            await tree.sync()
            async with database.transaction() as transaction:
                await save_value(transaction, name, digest)
            log.info("Registered the commands")
        return True
    finally:
        await lease.release()


def invite_link(client: Client) -> str:
    """Answers need no permission. View Channel lets the bot update a board whose time ran out."""
    permissions = discord.Permissions(view_channel=True)
    return discord.utils.oauth_url(client.application_id or 0, permissions=permissions)
