"""Whatever people type or paste is either understood, or refused with its cause."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chat.buttons import ButtonId, parse_button
from bot.cli.terminal import parse_move
from bot.domain.game import clean_name
from bot.domain.game_json import KEYS, game_to_json, parse_game
from bot.errors import UsageError
from bot.runtime.config import NAMES, Settings, load_settings
from learner.board import BOARDS, Position
from tests.bot.test_cli import GAME

ENV = "# Settings\nDISCORD_TOKEN=abc.def\nSELF_PLAY_CPU=0.25\n"


def settings_from(tmp_path, content, **environment):
    (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(environment, tmp_path / ".env")


@pytest.mark.parametrize(
    "content",
    [
        *(
            ENV.replace("\n", "\r\n").encode(code)
            for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
        ),
        ("# Réglages\n" + ENV).encode("cp1252"),
        ENV.replace("\n", "\r"),
        ENV.replace("=", " = ").replace("\n", "  \n  "),
        ENV.lower() + "\x1a",
        *(
            ENV.replace("abc.def", token)
            for token in (
                '"abc.def"',
                "' abc.def '",
                "Bot abc.def",
                '"Bot abc.def"',
                "“abc.def”",
                "abc.def # mine",
                "abc.def\u200b",
            )
        ),
    ],
)
def test_env_files_as_editors_save_them(tmp_path, content):
    settings = settings_from(tmp_path, content)
    assert (settings.token, settings.self_play_cpu) == ("abc.def", 0.25) and "abc" not in repr(
        settings
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("SELF_PLAY_CPU=0,5", "with a point"),
        ("SELF_PLAY_CPU=nan", "from 0 to 1"),
        ("MOVE_TIMEOUT=5m", "MOVE_TIMEOUT must be a number"),
        ('\n\nDISCORD_TOKEN="secret', "line 3"),
        ("secret", "NAME=value"),
        ("DATA_DIR=é".encode("cp1252"), "UTF-8"),
        ("SHARD_IDS=0", "needs SHARD_COUNT"),
        ("SHARD_COUNT=2\nSHARD_IDS=0,2", "from 0 to 1"),
    ],
)
def test_bad_settings_name_their_cause_and_never_the_token(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause) as error:
        settings_from(tmp_path, content)
    assert "secret" not in str(error.value)


def test_the_environment_wins_and_windows_paths_keep_their_backslashes(tmp_path):
    settings = settings_from(tmp_path, ENV + 'DATA_DIR="C:\\tinkertoe\\new"', SELF_PLAY_CPU="0")
    assert settings.self_play_cpu == 0 and str(settings.data_dir).endswith("C:\\tinkertoe\\new")


def test_the_example_explains_every_setting_and_gives_the_defaults():
    example = Path(__file__).parents[2] / ".env.example"
    assert all(f"{name}=" in example.read_text() for name in NAMES)
    assert load_settings({}, example) == Settings(Path("data").absolute())


@given(st.sampled_from(NAMES), st.text())
def test_any_setting_is_read_or_refused(tmp_path, name, value):
    try:
        assert 0 <= settings_from(tmp_path, f"{name}={value}").self_play_cpu <= 1
    except UsageError as error:
        assert name in str(error) or ".env, line" in str(error)


@given(st.text() | st.from_regex(r"ttt:\w*:\w*:\d*:\d*", fullmatch=True))
def test_a_button_id_is_ours_or_nothing(text):
    key = parse_button(text)
    assert key is None or (parse_button(str(key)) == key and len(str(key)) <= 100)


def test_the_released_form_of_button_ids():
    assert parse_button("ttt:move:1453712345678901234:2:8") == ButtonId(
        "move", "1453712345678901234", 2, 8
    )


@pytest.mark.parametrize("text", ["1 2", "1,2", "(1, 2)", " ( 1 ,2 ) ", "1\t2", "[1,2]"])
def test_the_ways_to_type_a_move(text):
    assert parse_move(text, Position(BOARDS["3x3"])) == 5


@given(st.text() | st.text("0123-,() ", max_size=6))
def test_a_typed_move_is_legal_or_refused(text):
    position = Position.after(BOARDS["3x3"], [0])
    try:
        assert parse_move(text, position) in position.legal_moves()
    except ValueError as error:
        assert "row" in str(error) or "taken" in str(error)


json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-1, 9)
    | st.floats()
    | st.text(st.characters())
    | st.sampled_from(["x", "bot", "line", "5x5", "9x9-2", "0001-01-01"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(
    st.text()
    | st.dictionaries(st.sampled_from(KEYS), json_values, max_size=2).map(
        lambda changes: json.dumps(GAME | changes)
    )
)
def test_an_import_line_survives_a_round_trip_or_is_refused(line):
    try:
        game = parse_game(line)
    except ValueError as error:
        assert len(str(error)) < 500
    else:
        assert parse_game(json.dumps(game_to_json(game))) == game


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="not JSON"):
        parse_game("[" * 60_000)


def test_names_lose_only_what_cannot_be_shown():
    assert clean_name("a\0b\n\u202e\ud800c") == "abc" and clean_name("👩‍💻 مرحبا") == "👩‍💻 مرحبا"
