"""Who may import which library. import-linter holds the order of our own layers."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# What is imported, and the only places that may import it.
ALLOWED = {
    "discord": ("bot/chat/", "bot/wiring/server.py"),
    "aiosqlite": ("bot/storage/sqlite.py",),
    "sqlite3": ("bot/storage/sqlite.py", "bot/storage/snapshots.py", "bot/storage/in_use.py"),
    "asyncpg": ("bot/storage/postgres.py",),
    "PIL": ("bot/pictures/",),
    "babel": ("bot/reports/",),
    "numba": ("learner/kernels/", "learner/connect4/"),
    "discord.http": (),
    "discord.webhook": (),
    **dict.fromkeys(("os", "io", "pathlib", "time", "random", "asyncio"), ("bot/",)),
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_import_is_where_it_belongs():
    files = [*ROOT.glob("bot/**/*.py"), *ROOT.glob("learner/**/*.py")]
    strays = [
        (path, name)
        for file in files
        for name in imports(file)
        for module, places in ALLOWED.items()
        if f"{name}.".startswith(f"{module}.")
        and not (path := file.relative_to(ROOT).as_posix()).startswith(places)
    ]
    assert files and strays == []


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("bot.cli.engine, bot.__main__", "discord PIL numba asyncpg"),
        ("bot.wiring.server", "numba asyncpg"),
        ("bot.learning.rounds, learner.training", "discord PIL"),
    ],
)
def test_heavy_libraries_load_only_where_they_are_needed(module, absent):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert set(absent.split()).isdisjoint(loaded.stdout.split())
