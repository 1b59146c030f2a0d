"""`tinkertoe run`."""

import re
from argparse import Namespace

from bot.errors import UsageError
from bot.runtime.config import Settings

NO_TOKEN = """DISCORD_TOKEN is not set. To get a token:
  1. Open https://discord.com/developers/applications and choose New Application.
  2. On its Bot page, choose Reset Token and copy it.
  3. Put DISCORD_TOKEN=<the token> in a file named .env, here (see .env.example).
To try the bot without Discord: tinkertoe demo, or tinkertoe play"""


def check_token(token: str) -> None:
    if not token:
        raise UsageError(NO_TOKEN)
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(
            "DISCORD_TOKEN has a space or a character that no token has; copy it again"
        )


async def run(settings: Settings, arguments: Namespace) -> None:
    check_token(settings.token)
    from bot.app.server import serve

    await serve(settings)
