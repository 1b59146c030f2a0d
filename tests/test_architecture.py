"""Who may import which library, and that features come out whole. import-linter does the rest."""

import ast
import re
import shutil
import subprocess
import sys
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import pytest

from tests.support.people import User

ROOT = Path(__file__).parents[1]

# What is imported, and the only places that may import it.
ALLOWED = {
    "discord": (
        "bot/chat/",
        "bot/app/",
        "bot/demo/",
        "*/commands.py",
        "bot/features/play/",
        "*/announcements.py",
        "*/seasons.py",
        "*/roles.py",
        "*/obstacles.py",
        "*/summary.py",
    ),
    "sqlite3": ("bot/db/",),
    "aiosqlite": ("bot/db/",),
    "asyncpg": ("bot/db/postgres.py",),
    "PIL": ("bot/pictures/", "*picture.py"),
    "babel": ("bot/locales/", "bot/pictures/", "*/text.py", "*/lengths.py"),
    "numba": ("learner/compiler.py",),
    "discord.http": ("bot/chat/internals.py",),
    "discord.gateway": ("bot/chat/internals.py",),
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
        for path in [file.relative_to(ROOT).as_posix()]
        for name in imports(file)
        if name != "io.BytesIO"  # it touches no file
        for module, places in ALLOWED.items()
        if f"{name}.".startswith(f"{module}.")
        and not any(fnmatch(path, f"{place}*") for place in places)
    ]
    assert files and strays == []


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("bot.cli.engine, bot.__main__", "discord PIL numba asyncpg"),
        ("bot.app.server", "numba asyncpg"),
        ("bot.training.rounds, learner.training.q_learning", "discord PIL"),
    ],
)
def test_heavy_libraries_load_only_where_they_are_needed(module, absent):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert set(absent.split()).isdisjoint(loaded.stdout.split())


def test_no_class_name_of_the_bot_is_used_twice():
    text = "".join(file.read_text("utf-8") for file in ROOT.glob("bot/**/*.py"))
    counts = Counter(re.findall(r"(?m)^class ([A-Z]\w+)", text))
    assert [name for name, count in counts.items() if count > 1] == []


@pytest.mark.parametrize("gone", ["events", "reviews puzzles coach charts brain"])
async def test_without_a_features_folder_and_its_entry_the_bot_plays(
    launch, standin, tmp_path, gone
):
    copy = shutil.copytree(ROOT / "bot", tmp_path / "source" / "bot")
    wiring = copy / "app" / "wiring.py"
    for name in gone.split():
        shutil.rmtree(copy / "features" / name)
        wiring.write_text(wiring.read_text().replace(f'    "{name}",\n', ""))
    await launch(PYTHONPATH=copy.parent).start()
    ann = User(standin)
    board = await ann.command("play", level="medium")
    while board.free:
        await ann.click(board, board.free[0])
    assert "→" in board.text and "Rematch" in board.labels
    assert ("Review" in board.labels) == ("reviews" not in gone)
    assert ("event" in standin.commands) == ("events" not in gone)
