"""Telling Discord which commands there are, and people how to add the bot."""

import hashlib
import json
import logging

import discord
from discord import app_commands

from bot.chat.client import Client
from bot.reports.voice import Voice, language_for
from bot.storage.facts import load_fact, save_fact

log = logging.getLogger(__name__)


class Translator(app_commands.Translator):
    async def translate(
        self,
        string: app_commands.locale_str,
        locale: discord.Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        """Names stay as they are, so that `/play` is the same everywhere."""
        key, language = string.extras.get("key"), language_for(locale)
        return Voice(language)(key) if key and language != "en" else None


async def register_commands(client: Client) -> bool:
    """Only when they have changed, and by one process. Says whether they are now registered."""
    tree, translator, database = client.tree, Translator(), client.services.database
    await tree.set_translator(translator)
    payloads = [
        await command.get_translated_payload(tree, translator) for command in tree.get_commands()
    ]
    digest = hashlib.sha256(json.dumps(payloads, sort_keys=True).encode()).hexdigest()
    name, lease = f"commands of {client.application_id}", database.lease("commands")
    try:
        if not await lease.hold():
            return False
        if await load_fact(database, name) != digest:
            await tree.sync()
            async with database.transaction() as transaction:
                await save_fact(transaction, name, digest)
            log.info("Registered the commands")
        return True
    finally:
        await lease.release()


def invite_link(client: Client) -> str:
    """Answers need no permission. View Channel lets the bot update a board whose time ran out."""
    permissions = discord.Permissions(view_channel=True)
    return discord.utils.oauth_url(client.application_id or 0, permissions=permissions)
