"""The file of settings, as people and their editors write it. No message quotes a line of it."""

import io
import json
import re
import sys
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values

from bot.errors import UsageError
from bot.runtime.disk import as_text, write_whole

LONGEST_FILE = 65_536
# What DOS, or a crash, leaves at the end of a file.
END_MARKS = "\x1a\0"


def settings_file(environment: Mapping[str, str]) -> Path:
    """`.env` in the working directory, unless systemd has handed the service a file."""
    credentials = environment.get("CREDENTIALS_DIRECTORY")
    if credentials and Path(credentials, "tinkertoe.env").exists():
        return Path(credentials, "tinkertoe.env")
    return Path(".env")


def read_env_file(file: Path, known: Sequence[str]) -> dict[str, str]:
    """The values that are set, by their names in capitals. `known` are the names that we use."""
    text = _read_text(file)
    parsed = dotenv_values(stream=io.StringIO(text), interpolate=False)
    values = {name.upper(): value for name, value in parsed.items()}
    for number, line in enumerate(text.upper().split("\n"), 1):
        _check_line(line, f"{file}, line {number}", values, known)
    return {name: value for name, value in values.items() if value}


def _check_line(
    line: str, where: str, values: Mapping[str, str | None], known: Sequence[str]
) -> None:
    """dotenv skips a line that it cannot read, which would leave a setting at its default."""
    words = re.findall(r"[\w.-]+", re.split("[=#]", line)[0])
    if not words:
        return
    name = next((word for word in words if word in known), words[-1])
    value = values.get(name)
    is_set = value is not None and re.match(r"\s*(EXPORT\s+)?\S+\s*=", line)
    if (name in known or name in values) and not is_set:
        raise UsageError(f"{where}: expected NAME=value, with any quotes closed")
    if name not in known:
        for close in get_close_matches(name, known, n=1, cutoff=0.8):
            print(f"{where}: {name} is ignored. Is it {close}?", file=sys.stderr)
    elif value and re.search("[\ufffd\0]", value):
        raise UsageError(f"{where}: unreadable characters; save it as UTF-8")
    elif value and any(f"{other}=" in value for other in known if other != name):
        # As `>>` makes of a file with no last line end. The token could then reach a log.
        raise UsageError(f"{where}: two settings; give each a line of its own")


def _read_text(file: Path) -> str:
    if not file.is_file():
        misnamed = file.with_name(file.name + ".txt")
        if misnamed.is_file():
            raise UsageError(f"found {misnamed}, but the file must be named {file.name}: rename it")
        # Docker makes one, to mount a file that is missing. A virtual environment is no mistake.
        if file.is_dir() and not (file / "pyvenv.cfg").exists():
            print(f"{file.absolute()} is a folder, so no settings were read", file=sys.stderr)
        return ""
    try:
        with as_text(file.open("rb")) as stream:
            text = stream.read(LONGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    if len(text) > LONGEST_FILE:
        raise UsageError(f"{file} is longer than {LONGEST_FILE:,} characters")
    text = text.replace("\ufeff", "").rstrip(END_MARKS)
    # A run of blanks would cost dotenv the square of its length.
    text = re.sub(r"([^\S\n]{50})[^\S\n]+", r"\1", text)
    quoted_setting = r"""(?m)^[^=#\n]+=[ \t]*(["'])(?P<value>[^"'\n]*)\1"""
    return re.sub(quoted_setting, _escape_backslashes, text)


def _escape_backslashes(setting: re.Match[str]) -> str:
    r"""In quotes, dotenv would read the \t of "C:\tinkertoe" as a tab, and "\\host" as "\host"."""
    is_escaped_already = "\\" not in setting["value"].replace("\\\\", "")
    return setting[0] if is_escaped_already else setting[0].replace("\\", "\\\\")


def save_token(file: Path, token: str) -> None:
    """Sets DISCORD_TOKEN. The other lines stay as they are, in the file's own encoding."""
    file.touch(0o600)
    raw = file.read_bytes()
    file.chmod(0o600)
    encoding = json.detect_encoding(raw)
    old = raw.decode(encoding, "surrogateescape").rstrip(END_MARKS)
    line = f"DISCORD_TOKEN={token}"
    old_line = r"(?i)(?<![^\r\n])(?P<lead>[ \t]*(?:export[ \t]+)?)DISCORD_TOKEN[ \t]*=[^\r\n]*"
    new, found = re.subn(old_line, lambda match: match["lead"] + line, old)
    if not found:
        line_end = "\r\n" if "\r\n" in old else "\n"
        new = line + line_end + old
    write_whole(file, new.encode(encoding, "surrogateescape"))
