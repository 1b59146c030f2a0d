"""Settings: from the environment, else from `.env` in the working directory."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from platformdirs import user_data_path

from bot.errors import UsageError
from bot.runtime.env_file import read_env_file, settings_file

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
# What a terminal sends around a paste, or for a key such as an arrow. It may have been spelled out.
ESCAPE_SEQUENCE = re.compile(r"(?:\x1b|\^\[)(?:\[[0-9;?]*[A-Za-z~]|O[A-Z])|\[20[01]~")


class Purpose(Enum):
    """What a command may do to the database."""

    READ = auto()
    CHANGE = auto()
    START = auto()  # also make one, where there is none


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
    backup_hours: float = 24
    backup_keep: int = 7
    purpose: Purpose = Purpose.START

    @property
    def database_file(self) -> Path:
        return self.data_dir / "tinkertoe.db"

    @property
    def backup_dir(self) -> Path:
        return self.data_dir / "backups"

    @property
    def place(self) -> str:
        """Where the database is, without any password."""
        address = self.database_url.partition("?")[0].rpartition("@")[2].rpartition("://")[2]
        return f"postgresql://{address}" if self.database_url else str(self.database_file)

    @property
    def not_found(self) -> str:
        mend = "If the data is elsewhere, run this in the folder that has its .env, or set DATA_DIR"
        return f"there is no database at {self.place}. {mend}."


def load_settings(
    environment: Mapping[str, str] = os.environ,
    file: Path | None = None,
    wanted: Sequence[str] = NAMES,
) -> Settings:
    """Reads and checks the settings. Whatever is not `wanted` keeps its default."""
    in_file = read_env_file(file or settings_file(environment), NAMES)
    values = dict.fromkeys(NAMES, "")
    for name in wanted:
        values[name] = _tidy(environment.get(name) or in_file.get(name, ""))
    cpu = _number(values, "SELF_PLAY_CPU", 0, 1)
    hours = _number(values, "BACKUP_HOURS", 0, 365 * 24)
    move_timeout = _number(values, "MOVE_TIMEOUT", 0.1, LONGEST_MOVE_TIMEOUT)
    shard_count = _whole_number(values, "SHARD_COUNT", MOST_SHARDS)
    return Settings(
        data_dir=_data_dir(values["DATA_DIR"]),
        token=tidy_token(values["DISCORD_TOKEN"]),
        self_play_cpu=Settings.self_play_cpu if cpu is None else cpu,
        move_timeout=move_timeout or Settings.move_timeout,
        database_url=_database_url(values["DATABASE_URL"]),
        shard_count=shard_count,
        shard_ids=_shard_ids(values["SHARD_IDS"], shard_count),
        metrics_port=_whole_number(values, "METRICS_PORT", 65535),
        backup_hours=Settings.backup_hours if hours is None else hours,
        backup_keep=_whole_number(values, "BACKUP_KEEP", 1000) or Settings.backup_keep,
    )


def _number(values: Mapping[str, str], name: str, lowest: float, highest: float) -> float | None:
    text = values[name]
    if not text:
        return None
    if re.fullmatch(r"[0-9]{1,9}\.?[0-9]*|\.[0-9]+", text) and lowest <= float(text) <= highest:
        return float(text)
    hint = " (write decimals with a point)" if "," in text else ""
    raise UsageError(f"{name} must be a number from {lowest} to {highest}, not {text[:20]!r}{hint}")


def _whole_number(values: Mapping[str, str], name: str, highest: int) -> int | None:
    text = values[name]
    if not text:
        return None
    if re.fullmatch("[0-9]{1,9}", text) and 1 <= int(text) <= highest:
        return int(text)
    raise UsageError(f"{name} must be a whole number from 1 to {highest}, not {text[:20]!r}")


def _tidy(value: str) -> str:
    """Strips the spaces and quotes that come along with a pasted value."""
    value = re.sub("[\u200b\ufeff]", "", value).strip()
    if len(value) > 1 and value[0] in QUOTES and value[-1] in QUOTES:
        return value[1:-1].strip()
    return value


def without_controls(typed: str) -> str:
    """Drops what a terminal adds to the text: escape sequences, and keys such as Ctrl+V."""
    text = ESCAPE_SEQUENCE.sub("", typed)
    return "".join(sign for sign in text if sign.isprintable() or sign.isspace())


def tidy_token(pasted: str) -> str:
    """The token, without whatever was copied or pasted along with it."""
    text = _tidy(without_controls(pasted).rpartition("DISCORD_TOKEN=")[2])
    token = _tidy(re.sub(r"(?i)^bot\s+", "", text))
    # Where nothing shows, people paste again. A token has two dots.
    repeated = re.fullmatch(r"([^.]+\.[^.]+\..+?)\1+", token[:1000])
    return repeated[1] if repeated else token


def _data_dir(text: str) -> Path:
    try:
        path = Path(text).expanduser() if text else user_data_path("tinkertoe", appauthor=False)
        os.fsencode(path)
    except RuntimeError:
        if not text:
            raise UsageError("this user has no home directory; set DATA_DIR") from None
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
        raise UsageError(f"SHARD_IDS must list numbers from 0 to {count - 1}, not {text[:20]!r}")
    return tuple(sorted(set(map(int, parts))))
