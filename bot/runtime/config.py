"""Settings: from the environment, else from `.env` in the working directory."""

import io
import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from platformdirs import user_data_path

from bot.errors import UsageError

NAMES = (
    "DISCORD_TOKEN",
    "DATA_DIR",
    "SELF_PLAY_CPU",
    "MOVE_TIMEOUT",
    "DATABASE_URL",
    "SHARD_COUNT",
    "SHARD_IDS",
    "METRICS_PORT",
    "BACKUP_HOURS",
    "BACKUP_KEEP",
)
LONGEST_MOVE_TIMEOUT = 7 * 24 * 3600
MOST_SHARDS = 4096
QUOTES = "\"'\u201c\u201d\u2018\u2019"


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    token: str = field(default="", repr=False)
    self_play_cpu: float = 0.5
    move_timeout: float = 300
    database_url: str = field(default="", repr=False)
    shard_count: int | None = None
    shard_ids: tuple[int, ...] | None = None
    metrics_port: int | None = None
    backup_hours: float = 0
    backup_keep: int = 7

    @property
    def database_file(self) -> Path:
        return self.data_dir / "tinkertoe.db"

    @property
    def backup_dir(self) -> Path:
        return self.data_dir / "backups"


def load_settings(
    environment: Mapping[str, str] = os.environ,
    file: Path = Path(".env"),
    wanted: Sequence[str] = NAMES,
) -> Settings:
    """Whatever is not `wanted` keeps its default."""
    given = read_env_file(file, NAMES) | {
        name: environment[name] for name in wanted if environment.get(name)
    }
    values = {name: _tidy(given.get(name, "")) if name in wanted else "" for name in NAMES}

    def number(name: str, lowest: float, highest: float, whole: bool = False) -> float | None:
        text = values[name]
        if not text:
            return None
        shape = r"[0-9]{1,9}" if whole else r"[0-9]{1,9}\.?[0-9]*|\.[0-9]+"
        if not re.fullmatch(shape, text) or not lowest <= float(text) <= highest:
            kind = "a whole number" if whole else "a number"
            hint = " (write decimals with a point)" if "," in text else ""
            raise UsageError(
                f"{name} must be {kind} from {lowest} to {highest}, not {text[:40]!r}{hint}"
            )
        return float(text)

    cpu = number("SELF_PLAY_CPU", 0, 1)
    shard_count = int(number("SHARD_COUNT", 1, MOST_SHARDS, whole=True) or 0) or None
    return Settings(
        data_dir=_data_dir(values["DATA_DIR"]),
        token=_tidy(re.sub(r"(?i)^bot\s+", "", values["DISCORD_TOKEN"])),
        self_play_cpu=Settings.self_play_cpu if cpu is None else cpu,
        move_timeout=number("MOVE_TIMEOUT", 0.1, LONGEST_MOVE_TIMEOUT) or Settings.move_timeout,
        database_url=_database_url(values["DATABASE_URL"]),
        shard_count=shard_count,
        shard_ids=_shard_ids(values["SHARD_IDS"], shard_count),
        metrics_port=int(number("METRICS_PORT", 1, 65535, whole=True) or 0) or None,
        backup_hours=number("BACKUP_HOURS", 0, 365 * 24) or 0,
        backup_keep=int(number("BACKUP_KEEP", 1, 1000, whole=True) or Settings.backup_keep),
    )


def _tidy(value: str) -> str:
    """Strips the spaces and quotes that come along with a pasted value."""
    value = re.sub("[\u200b\ufeff]", "", value).strip()
    if len(value) > 1 and value[0] in QUOTES and value[-1] in QUOTES:
        return value[1:-1].strip()
    return value


def _data_dir(text: str) -> Path:
    try:
        path = Path(text).expanduser() if text else user_data_path("tinkertoe", appauthor=False)
        os.fsencode(path)
    except RuntimeError:
        raise UsageError(f"DATA_DIR's home directory does not exist: {text}") from None
    except UnicodeError:
        raise UsageError("this locale cannot spell DATA_DIR; set LANG=C.UTF-8") from None
    if path.exists() and not path.is_dir():
        raise UsageError(f"DATA_DIR must be a directory, but {path} is a file")
    return path.absolute()


def _database_url(text: str) -> str:
    if text and not text.startswith(("postgresql://", "postgres://")):
        raise UsageError("DATABASE_URL must start with postgresql://; leave it empty for SQLite")
    return text


def _shard_ids(text: str, count: int | None) -> tuple[int, ...] | None:
    if not text:
        return None
    if count is None:
        raise UsageError("SHARD_IDS needs SHARD_COUNT, the number of shards in all processes")
    parts = text.replace(",", " ").split()
    if not parts or not all(
        re.fullmatch("[0-9]{1,4}", part) and int(part) < count for part in parts
    ):
        raise UsageError(f"SHARD_IDS must list numbers from 0 to {count - 1}, not {text[:40]!r}")
    return tuple(sorted(set(map(int, parts))))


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
