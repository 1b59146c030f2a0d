"""What Discord's errors mean for the bot."""

import aiohttp
import discord

DISCORD_FAULTS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
UNKNOWN_CHANNEL, UNKNOWN_MESSAGE, TOO_LATE, ALREADY_ANSWERED = 10003, 10008, 10062, 40060
TOO_MANY_REQUESTS = 429


def code_of(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0


def is_refusal(error: Exception) -> bool:
    """Whether Discord understood the request and said no, so that it would say no again."""
    status = error.status if isinstance(error, discord.HTTPException) else 0
    return 400 <= status < 500 and status != TOO_MANY_REQUESTS


def leaves_unanswered(error: Exception) -> bool:
    """Too large, blocked by a filter, or malformed: the interaction can take another answer."""
    return is_refusal(error) and code_of(error) not in (TOO_LATE, ALREADY_ANSWERED)
