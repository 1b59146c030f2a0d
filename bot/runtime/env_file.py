"""Reading `.env`, however an editor saved it."""

import io
import json
import re
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from bot.errors import UsageError


def read_env_file(file: Path, names: Sequence[str]) -> dict[str, str]:
    if not file.is_file():
        if (misnamed := file.with_name(file.name + ".txt")).is_file():
            raise UsageError(f"found {misnamed}, but the file must be named {file.name}: rename it")
        return {}
    try:
        raw = file.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    text = raw.decode(json.detect_encoding(raw), errors="replace").rstrip("\x1a\0")
    text = re.sub("\r\n?", "\n", text).replace("\ufeff", "")
    # In double quotes, dotenv would read the \t of "C:\tinkertoe" as a tab.
    text = re.sub(r'(?m)^([^=#\n]+=[ \t]*)"([^"\'\n]*)"', r"\1'\2'", text)
    for binding in parse_stream(io.StringIO(text)):
        # The line itself is left out of messages, since it may hold the token.
        source = binding.original.string
        line = binding.original.line + source[: len(source) - len(source.lstrip())].count("\n")
        if binding.error or (binding.key and binding.value is None):
            raise UsageError(f"{file}, line {line}: expected NAME=value, with any quotes closed")
        name = (binding.key or "").upper()
        if name in names and re.search("[\ufffd\0]", binding.value or ""):
            raise UsageError(f"{file}, line {line}: unreadable characters; save the file as UTF-8")
        if name not in names and (close := get_close_matches(name, names, 1, 0.8)):
            print(f"{file}, line {line}: {name} is ignored. Is it {close[0]}?", file=sys.stderr)
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name.upper(): value for name, value in values.items() if value}
