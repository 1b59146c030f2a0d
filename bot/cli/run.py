"""`tinkertoe run`. At a terminal, it asks for a token that is missing or rejected."""

import os
import re
import sys
from argparse import Namespace
from dataclasses import replace
from getpass import getpass

from bot.errors import TinkertoeError, UsageError
from bot.runtime.config import Settings, tidy_token, without_controls
from bot.runtime.env_file import save_token, settings_file
from bot.runtime.logs import start_logging

GET_A_TOKEN = """DISCORD_TOKEN is not set. To get a token:
  1. Open https://discord.com/developers/applications and choose New Application.
  2. On its Bot page, choose Reset Token and copy it."""
NO_TOKEN = f"""{GET_A_TOKEN}
  3. Put DISCORD_TOKEN=<the token> in a file named .env, here (see .env.example).
To try the bot without Discord: tinkertoe demo, or tinkertoe play"""
HOW_TO_PASTE = (
    "No token arrived. In some terminals Ctrl+V does not paste: right-click, or press "
    "Ctrl+Shift+V or Shift+Insert. Or put DISCORD_TOKEN=<the token> in a file named .env."
)


async def run(settings: Settings, arguments: Namespace) -> None:
    is_at_terminal = os.isatty(0) and sys.stderr.isatty()
    fault = await _fault_of(settings.token) if is_at_terminal else None
    if fault:
        settings = replace(settings, token=await _ask_for_token(fault))
        start_logging(settings)  # so that the new token is blanked out
        _offer_to_save(settings.token)
    check_token(settings.token)
    from bot.app.server import serve

    await serve(settings)


def check_token(token: str) -> None:
    if not token:
        raise UsageError(NO_TOKEN)
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(
            "DISCORD_TOKEN has a space or a character that no token has; copy it again"
        )


async def _fault_of(token: str) -> str | None:
    """What is wrong with the token. If Discord is out of reach, the start deals with that."""
    from bot.chat.checkup import logged_in

    if not token:
        return GET_A_TOKEN
    try:
        check_token(token)
        async with logged_in(token):
            pass
    except UsageError as error:
        return str(error)
    except TinkertoeError as error:
        print(f"The token is untried: {error}", file=sys.stderr)
    return None


async def _ask_for_token(fault: str | None) -> str:
    from bot.chat.checkup import RejectedTokenError, mistaken_for

    token = ""
    while fault:
        print(fault, file=sys.stderr)
        try:
            pasted = getpass("Paste the token, which will not show, and press Enter: ")
        except EOFError:
            raise UsageError(NO_TOKEN) from None
        token = tidy_token(pasted)
        if not token:
            fault = HOW_TO_PASTE
        elif mistaken_for(token):
            fault = str(RejectedTokenError(token))
        else:
            fault = await _fault_of(token)
    return token


def _offer_to_save(token: str) -> None:
    if os.environ.get("DISCORD_TOKEN"):
        print("For the next start, change DISCORD_TOKEN in your environment.", file=sys.stderr)
        return
    file = settings_file(os.environ)
    if file.is_dir():  # reading the settings has said so
        return
    question = f"Save it in {file.absolute()}, for you alone to read? [Y/n] "
    print(question, end="", file=sys.stderr, flush=True)
    if without_controls(sys.stdin.readline()).lower().startswith(("y", "\n")):
        try:
            save_token(file, token)
        except OSError as error:
            print(f"It could not be saved: {error.strerror}.", file=sys.stderr)
