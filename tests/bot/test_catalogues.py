import re
from pathlib import Path
from string import Formatter

import pytest

import bot
from bot.chat.commands import COMMANDS
from bot.game import Status
from bot.text import LANGUAGES, Voice, catalogue
from learner.board import Termination

ENGLISH = catalogue("en")
LIMITS = {"button": 80, "command": 100, "option": 100, "choice": 100}
SOURCE = "".join(file.read_text("utf-8") for file in Path(bot.__file__).parent.rglob("*.py"))


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_key_is_there_with_its_placeholders_and_within_discords_limits(language):
    texts = catalogue(language)
    assert texts.keys() == ENGLISH.keys()
    for key, text in texts.items():
        assert placeholders(text) == placeholders(ENGLISH[key]), key
        assert 0 < len(text) <= LIMITS.get(key.partition(".")[0], 400), key
    header = (Path(bot.__file__).parent / "locales" / f"{language}.po").read_text("utf-8")[:200]
    assert ("Model-translated" in header) == (language != "en")


def test_the_code_and_the_catalogue_use_the_same_keys():
    groups = "|".join({key.partition(".")[0] for key in ENGLISH if "." in key})
    whole = {
        key
        for key in re.findall(rf'"((?:{groups})\.[a-z_.]+)"', SOURCE)
        if not key.endswith(".png")
    }
    stems = tuple(re.findall(rf"""f["']((?:{groups})\.[a-z_.]*)\{{""", SOURCE))
    assert whole <= ENGLISH.keys()
    assert [key for key in ENGLISH if f'"{key}"' not in SOURCE and not key.startswith(stems)] == []
    endings = {*Termination, *Status} - {Status.OFFERED, Status.RUNNING, Status.FINISHED}
    assert {f"end.{ending}" for ending in endings} | {
        f"command.{c.name}" for c in COMMANDS
    } <= ENGLISH.keys()


def test_numbers_follow_the_language():
    assert [Voice(language).number(-1234.5, 1) for language in ("en", "de")] == [
        "-1,234.5",
        "-1.234,5",
    ]
    assert Voice().number(-0.001, 2, "+") == "+0.00"
