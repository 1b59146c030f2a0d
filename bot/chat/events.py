"""Announcing the events that have ended."""

from bot.chat.client import Client


async def announce_ended(client: Client) -> None:
    """Runs every second, in every process."""
