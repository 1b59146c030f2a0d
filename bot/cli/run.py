"""`tinkertoe run`. At a terminal, it asks for a token that is missing or rejected."""

import json
import os
import re
import sys
from argparse import Namespace
from dataclasses import replace
from getpass import getpass
from pathlib import Path

from bot.errors import TinkertoeError, UsageError
from bot.runtime.config import ENV_FILE, Settings, load_settings
from bot.runtime.disk import write_whole
from bot.runtime.logs import start_logging

GET_A_TOKEN = """DISCORD_TOKEN is not set. To get a token:
  1. Open https://discord.com/developers/applications and choose New Application.
  2. On its Bot page, choose Reset Token and copy it."""
NO_TOKEN = f"""{GET_A_TOKEN}
  3. Put DISCORD_TOKEN=<the token> in a file named .env, here (see .env.example).
To try the bot without Discord: tinkertoe demo, or tinkertoe play"""


async def run(settings: Settings, arguments: Namespace) -> None:
    if os.isatty(0) and sys.stderr.isatty() and (fault := await _fault_of(settings.token)):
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
    """Tries it. If Discord is out of reach, the start that follows deals with that."""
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
        # As a setting, it loses any quotes and spaces that came along.
        given = {"DISCORD_TOKEN": pasted.rpartition("DISCORD_TOKEN=")[2]}
        token = load_settings(given, Path(os.devnull)).token
        fault = str(RejectedTokenError(token)) if mistaken_for(token) else await _fault_of(token)
    return token


def _offer_to_save(token: str) -> None:
    if os.environ.get("DISCORD_TOKEN"):
        print("For the next start, change DISCORD_TOKEN in your environment.", file=sys.stderr)
        return
    if ENV_FILE.is_dir():  # reading the settings has said so
        return
    question = f"Save it in {ENV_FILE.absolute()}, for you alone to read? [Y/n] "
    print(question, end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().lower().startswith(("y", "\n")):
        try:
            save_token(ENV_FILE, token)
        except OSError as error:
            print(f"It could not be saved: {error.strerror}.", file=sys.stderr)


def save_token(file: Path, token: str) -> None:
    """The other lines stay as they are, in the file's own encoding."""
    file.touch(0o600)
    raw = file.read_bytes()
    file.chmod(0o600)
    encoding, line = json.detect_encoding(raw), f"DISCORD_TOKEN={token}"
    old = raw.decode(encoding, "surrogateescape").rstrip("\x1a\0")
    setting = r"(?i)(?<![^\r\n])([ \t]*(?:export[ \t]+)?)DISCORD_TOKEN[ \t]*=[^\r\n]*"
    new, found = re.subn(setting, lambda match: match[1] + line, old)
    new = new if found else line + ("\r\n" if "\r\n" in old else "\n") + old
    write_whole(file, new.encode(encoding, "surrogateescape"))
