"""How the token and the application are set up at Discord. It only reads."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

import discord

from bot.chat.client import Extension, Tree
from bot.chat.faults import DISCORD_FAULTS, unreachable
from bot.chat.internals import list_commands
from bot.chat.registration import wanted_commands, were_changed
from bot.db.database import Reader
from bot.errors import UsageError

PORTAL = "https://discord.com/developers/applications"
# What else the developer portal offers to copy, by its shape. A token has dots.
NOT_TOKENS = {
    r"\d{17,20}": "the application's id",
    r"[\w-]{32}": "the client secret",
    r"[0-9a-f]{64}": "the public key",
}


def mistaken_for(token: str) -> str | None:
    return next((name for shape, name in NOT_TOKENS.items() if re.fullmatch(shape, token)), None)


class RejectedTokenError(UsageError):
    def __init__(self, token: str) -> None:
        if other := mistaken_for(token):
            fault = f"DISCORD_TOKEN is {other}, not the token"
        else:
            fault = "Discord rejected DISCORD_TOKEN"
        super().__init__(
            f"{fault}. At {PORTAL}, choose Reset Token on the Bot page, and copy the new one."
        )


@asynccontextmanager
async def logged_in(token: str) -> AsyncIterator[discord.Client]:
    """A client without the gateway, so it takes none of the day's logins."""
    intents = discord.Intents(guilds=True)  # without this one, discord.py logs a warning
    async with discord.Client(intents=intents, max_ratelimit_timeout=30) as client:
        try:
            await client.login(token)
            yield client
        except discord.LoginFailure:
            raise RejectedTokenError(token) from None
        except DISCORD_FAULTS as error:
            raise unreachable(error) from None


async def check_application(
    token: str, extensions: Sequence[Extension], database: Reader | None = None
) -> tuple[str, list[str]]:
    """Returns what the token belongs to, and each problem with its mend."""
    try:
        async with logged_in(token) as client:
            listed = await list_commands(client)
    except RejectedTokenError as error:
        return "the token is rejected", [str(error)]
    application = client.application
    assert application
    problems = set_up_problems(client)
    ours = {command["name"] for command in await wanted_commands(Tree(client, extensions))}
    theirs = {command["name"] for command in listed}
    kinds = {"missing": ours - theirs, "unknown": theirs - ours}
    found = [f"{kind}: /{', /'.join(sorted(names))}" for kind, names in kinds.items() if names]
    if found or (database and await were_changed(database, client, listed)):
        problems.append(
            f"The registered commands are not Tinkertoe's ({'; '.join(found) or 'some changed'}). "
            "Stop any other program that has this token, then start `tinkertoe run` again."
        )
    reach = "anyone" if application.bot_public else "only its owner"
    summary = f"the token is that of {application.name}, which {reach} can add to a server"
    return "\n".join([summary, *advice(client)]), problems


def advice(client: discord.Client) -> list[str]:
    """What the host owes Discord, though the bot works without it."""
    if not client.application or client.application.privacy_policy_url:
        return []
    return [
        "The application has no privacy policy, which Discord's terms require. "
        f"At {PORTAL}/{client.application.id}, fill in Privacy Policy URL."
    ]


def set_up_problems(client: discord.Client) -> list[str]:
    """Each with its mend on the developer portal."""
    application, found = client.application, []
    assert application
    if application.interactions_endpoint_url:
        mend = "empty Interactions Endpoint URL on the General Information page"
        found.append(("Commands and clicks go to a web address, and never reach the bot", mend))
    if application.bot_require_code_grant:
        mend = "turn off Requires OAuth2 Code Grant on the Bot page"
        found.append(("The invite link cannot add the bot", mend))
    # The `bot` scope includes `applications.commands`.
    for name, config, scope in (
        ("Guild Install", application.guild_integration_config, "bot"),
        ("User Install", application.user_integration_config, "applications.commands"),
    ):
        if config is None:
            found.append((f"{name} is off", f"tick {name} on the Installation page"))
        elif config.oauth2_install_params and scope not in config.oauth2_install_params.scopes:
            mend = f"add `{scope}` to the default scopes of {name} on the Installation page"
            found.append((f"Discord's own link for {name} lacks the `{scope}` scope", mend))
    return [f"{finding}. At {PORTAL}/{application.id}, {mend}." for finding, mend in found]
