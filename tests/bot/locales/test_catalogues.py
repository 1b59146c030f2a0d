import re
import shutil
from pathlib import Path
from string import Formatter

import pytest

import bot
from bot.app.wiring import load_extensions
from bot.games.game import Status
from bot.locales.translator import LANGUAGES, Translator, catalogue
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Termination
from tests.support.people import User

LIMITS = {"button": 80, "command": 100, "option": 100, "choice": 100}
SOURCE = "".join(file.read_text("utf-8") for file in Path(bot.__file__).parent.rglob("*.py"))


def forms(language):
    """Each key with its text, or with its singular and plural."""
    messages = [message for message in catalogue(language) if message.id]
    return {
        m.id[0] if m.pluralizable else m.id: m.string if m.pluralizable else (m.string,)
        for m in messages
    }


ENGLISH = forms("en")


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_key_is_there_with_its_placeholders_and_within_discords_limits(language):
    texts = forms(language)
    assert texts.keys() == ENGLISH.keys()
    for key, variants in texts.items():
        expected = placeholders(ENGLISH[key][-1])
        assert len(variants) == len(ENGLISH[key]) and placeholders(variants[-1]) == expected, key
        assert len(variants) == 2 or "count" not in expected, key
        for text in variants:
            assert placeholders(text) - {"count"} == expected - {"count"}, key
            assert 0 < len(text) <= LIMITS.get(key.partition(".")[0], 400), key
    assert ("Model-translated" in catalogue(language).header_comment) == (language != "en")


def test_the_code_and_the_catalogue_use_the_same_keys():
    groups = "|".join({key.partition(".")[0] for key in ENGLISH})
    whole = set(re.findall(rf"""["']((?:{groups})\.[a-z0-9_.]+)(?<!\.png)["']""", SOURCE))
    stems = tuple(re.findall(rf"""f["']((?:{groups})\.[a-z_.]*)\{{""", SOURCE))
    assert whole - ENGLISH.keys() == set()
    assert [key for key in ENGLISH if key not in whole and not key.startswith(stems)] == []
    endings = {*Termination, *Status} - {Status.OFFERED, Status.RUNNING, Status.FINISHED}
    assert {
        *(f"end.{ending}" for ending in endings),
        *(
            f"command.{command.name}"
            for each in load_extensions()
            for command in each.commands
            if command.name.islower()
        ),
        *(f"choice.board.{board}" for board in BOARDS),
        *(f"{group}.{level}" for level in Level for group in ("level", "choice.level")),
    } - ENGLISH.keys() == set()


def test_the_words_of_every_option_are_in_the_catalogue_and_no_others():
    commands = [command for each in load_extensions() for command in each.commands]
    commands += [sub for command in commands for sub in getattr(command, "commands", ())]
    options = [option for command in commands for option in getattr(command, "parameters", ())]
    used = {option.locale_description.extras["key"] for option in options}
    assert used == {key for key in ENGLISH if key.startswith("option.")}


def test_numbers_follow_the_language():
    assert Translator("en").number(-1234.5, 1) == "-1,234.5"
    assert Translator("de").number(-1234.5, 1) == "-1.234,5"
    assert Translator().number(-0.001, 2, "+") == "+0.00"
    assert Translator("de").percent(0.256) == "26\xa0%"


def test_only_none_is_0_percent_and_only_all_is_100():
    shares = 0, 1e-12, 0.004, 0.006, 0.996, 1 - 1e-12, 1
    assert " ".join(map(Translator().percent, shares)) == "0% 0% <1% 1% >99% 100% 100%"


def test_plurals_follow_the_language():
    assert [Translator()("game.draws", count=n) for n in (0, 1, 1000)] == [
        "0 draws",
        "1 draw",
        "1,000 draws",
    ]
    assert Translator("fr")("game.draws", count=0) == "0 match nul"


async def test_text_follows_the_locale(bot, standin):
    for locale, resign in (
        ("es-419", "Rendirse"),
        ("pt-BR", "Desistir"),
        ("fr", "Abandonner"),
        ("de", "Aufgeben"),
        ("ja", "Resign"),
    ):
        user = User(standin, locale=locale)
        board = await user.command("play", board="vanishing", first="me")
        await user.click(board, 0)
        question = await user.click(board, resign)
        await user.press(question, question.buttons[0]["custom_id"])
        assert "{" not in board.text + (await user.command("help")).text
    for command in ("brain", "winrate", "stats", "leaderboard", "privacy", "review"):
        user.locale = "fr"
        assert "{" not in (await user.command(command)).text
    assert "failed" not in bot.log
    assert standin.commands["play"]["description_localizations"]["de"].startswith("Gegen mich")
    assert not any(
        o.get("required") for c in standin.commands.values() for o in c.get("options", ())
    )


def test_stray_files_beside_the_catalogues_are_ignored(tmp_path, monkeypatch):
    folder = shutil.copytree(Path(bot.__file__).parent / "locales" / "en", tmp_path / "en")
    for name in (".DS_Store", "chat.mo", "._chat.po"):
        (folder / name).write_bytes(b"\0\5\x16\xde\x12\x04\x95")
    for name in ("chat.po~", "chat copy.po", "chat.po.orig"):
        (folder / name).write_text('msgid "stray"\nmsgstr "Stray"\n')
    (folder / ".#chat.po").symlink_to("an editor's lock")
    (folder / "LC_MESSAGES").mkdir()
    monkeypatch.setattr("bot.locales.translator.files", lambda _: tmp_path)
    assert forms("en") == ENGLISH
