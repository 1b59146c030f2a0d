"""`doctor --discord`: how the application is set up at Discord. It only reads."""

from collections.abc import Sequence

import discord

from bot.chat.client import Extension, Tree
from bot.chat.faults import DISCORD_FAULTS
from bot.chat.registration import command_differences, wanted_commands
from bot.errors import TinkertoeError

PORTAL = "https://discord.com/developers/applications"


async def check_application(token: str, extensions: Sequence[Extension]) -> tuple[str, list[str]]:
    """Returns what the token belongs to, and each problem with its mend."""
    async with discord.Client(intents=discord.Intents.none(), max_ratelimit_timeout=30) as client:
        tree = Tree(client, extensions)
        try:
            await client.login(token)
            listed = await client.http.get_global_commands(client.application_id or 0)
        except discord.LoginFailure:
            return "the token is rejected", [
                "Discord rejected DISCORD_TOKEN. "
                f"At {PORTAL}, choose Reset Token on the Bot page, and copy the new one."
            ]
        except DISCORD_FAULTS as error:
            raise TinkertoeError(f"cannot reach Discord: {error}") from None
    application = client.application
    assert application
    problems = [
        f"{finding}. At {PORTAL}/{application.id}, {mend}."
        for finding, mend in _check_settings(application)
    ]
    if differences := command_differences(await wanted_commands(tree), listed):
        problems.append(
            f"The registered commands are not Tinkertoe's ({'; '.join(differences)}). "
            "Stop any other program that has this token, then start `tinkertoe run` again."
        )
    reach = "anyone" if application.bot_public else "only its owner"
    return f"the token is that of {application.name}, which {reach} can add to a server", problems


def _check_settings(application: discord.AppInfo) -> list[tuple[str, str]]:
    """Each finding, and its mend on the developer portal."""
    found = []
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
    return found
