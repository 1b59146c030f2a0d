"""Settings: from the environment, else from `.env` in the working directory."""

import io
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import Enum, auto
from pathlib import Path

from dotenv import dotenv_values
from platformdirs import user_data_path

from bot.errors import UsageError
from bot.runtime.disk import as_text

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
ENV_FILE, LONGEST_ENV_FILE = Path(".env"), 65_536
LONGEST_MOVE_TIMEOUT = 7 * 24 * 3600
MOST_SHARDS = 4096
QUOTES = "\"'\u201c\u201d\u2018\u2019"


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
    file: Path = ENV_FILE,
    wanted: Sequence[str] = NAMES,
) -> Settings:
    """Whatever is not `wanted` keeps its default."""
    given = read_env_file(file) | {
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

    cpu, hours = number("SELF_PLAY_CPU", 0, 1), number("BACKUP_HOURS", 0, 365 * 24)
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
        backup_hours=Settings.backup_hours if hours is None else hours,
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


def read_env_file(file: Path) -> dict[str, str]:
    """No message quotes a line, since it may hold the token."""
    text = _env_text(file)
    parsed = dotenv_values(stream=io.StringIO(text), interpolate=False)
    values = {name.upper(): value for name, value in parsed.items()}
    for number, line in enumerate(text.upper().split("\n"), 1):
        words = re.findall(r"[\w.-]+", re.split("[=#]", line)[0])
        name = next((word for word in words if word in NAMES), words[-1] if words else "")
        is_set = values.get(name) is not None and re.match(r"\s*(EXPORT\s+)?\S+\s*=", line)
        if (name in NAMES or name in values) and not is_set:
            raise UsageError(f"{file}, line {number}: expected NAME=value, with any quotes closed")
        if name in NAMES and re.search("[\ufffd\0]", values[name] or ""):
            raise UsageError(f"{file}, line {number}: unreadable characters; save it as UTF-8")
        if name not in NAMES and (close := get_close_matches(name, NAMES, 1, 0.8)):
            print(f"{file}, line {number}: {name} is ignored. Is it {close[0]}?", file=sys.stderr)
    return {name: value for name, value in values.items() if value}


def _env_text(file: Path) -> str:
    if not file.is_file():
        if (misnamed := file.with_name(file.name + ".txt")).is_file():
            raise UsageError(f"found {misnamed}, but the file must be named {file.name}: rename it")
        # Docker makes one, to mount a file that is missing. A virtual environment is no mistake.
        if file.is_dir() and not (file / "pyvenv.cfg").exists():
            print(f"{file.absolute()} is a folder, so no settings were read", file=sys.stderr)
        return ""
    try:
        with as_text(file.open("rb")) as stream:
            text = stream.read(LONGEST_ENV_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    if len(text) > LONGEST_ENV_FILE:
        raise UsageError(f"{file} is longer than {LONGEST_ENV_FILE:,} characters")
    text = text.replace("\ufeff", "").rstrip("\x1a\0")
    # A run of blanks would cost dotenv the square of its length.
    text = re.sub(r"([^\S\n]{50})[^\S\n]+", r"\1", text)
    # In quotes, it would read the \t of "C:\tinkertoe" as a tab, and "\\host" as "\host".
    return re.sub(r"""(?m)^([^=#\n]+=[ \t]*)(["'])([^"'\n]*)\2""", _with_backslashes, text)


def _with_backslashes(setting: re.Match[str]) -> str:
    """Where every one is doubled already, the writer has escaped them."""
    is_escaped = "\\" not in setting[3].replace("\\\\", "")
    return setting[0] if is_escaped else setting[0].replace("\\", "\\\\")
