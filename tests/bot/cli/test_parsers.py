"""Whatever people type or paste is either understood, or refused with its cause."""

import io
import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from bot.chat.layouts import ButtonId, parse_button
from bot.cli.streams import LineReader, LineTooLongError
from bot.cli.terminal import parse_move
from bot.errors import UsageError
from bot.features.transfer.json_format import KEYS, exported
from bot.features.transfer.service import read_games
from bot.players.person import clean_name
from bot.runtime.config import NAMES, Settings, load_settings
from learner.agents.even import FIRST_STRENGTH
from learner.game.rules import BOARDS, Position
from tests.support.results import GAME, lines

ENV = "# Settings\nDISCORD_TOKEN=abc.def\nSELF_PLAY_CPU=0.25\n"
NOW = 1_900_000_000_000


def read(text):
    return list(read_games(io.StringIO(text), NOW))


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
        'OTHER_KEY="two\nlines"\n' + ENV.replace("DISCORD", "export DISCORD"),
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
        ("DATA_DIR=data\nDATA_DIR: secret", "line 2"),
        ("set DISCORD_TOKEN=secret", "NAME=value"),
        pytest.param("#" * 70_000, "longer than 65,536", id="long"),
        ("DATA_DIR=é".encode("cp1252"), "UTF-8"),
        ("MOVE_TIMEOUT=5DISCORD_TOKEN=secret", "line 1: two settings"),
        ("DATA_DIR=data export DISCORD_TOKEN=secret", "line 1: two settings"),
        ("SHARD_IDS=0", "needs SHARD_COUNT"),
        ("SHARD_COUNT=2\nSHARD_IDS=0,2", "from 0 to 1"),
    ],
)
def test_bad_settings_name_their_cause_and_never_the_token(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause) as error:
        settings_from(tmp_path, content)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("path", [r"C:\tinkertoe\new", "C:\\data\\", r"\\host\share\tinkertoe"])
def test_windows_paths_keep_their_backslashes(tmp_path, path):
    for typed in (path, f'"{path}"', f"'{path}'", json.dumps(path)):
        assert settings_from(tmp_path, f"DATA_DIR={typed}").data_dir == Path(path).absolute()


def test_the_environment_wins_and_backups_are_daily_unless_turned_off(tmp_path):
    assert settings_from(tmp_path, ENV, SELF_PLAY_CPU="0").self_play_cpu == 0
    lines = "", "BACKUP_HOURS=", "BACKUP_HOURS=0"
    assert [settings_from(tmp_path, line).backup_hours for line in lines] == [24, 24, 0]


def test_a_folder_in_the_place_of_the_file_is_named_unless_it_is_an_environment(tmp_path, capsys):
    (folder := tmp_path / ".env").mkdir()
    assert load_settings({"DISCORD_TOKEN": "abc"}, folder).token == "abc"
    assert f"{folder} is a folder" in capsys.readouterr().err
    (folder / "pyvenv.cfg").touch()
    load_settings({}, folder)
    assert capsys.readouterr().err == ""


def lines_run(work, text):
    """Those of the libraries count too."""
    count, earlier = 0, sys.gettrace()

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        with suppress(UsageError):
            work(text)
    finally:
        sys.settrace(earlier)
    return count


@pytest.mark.parametrize(
    "sample", [ENV, 'DATA_DIR = "a\\b" # c\n', f"[{lines(GAME)},\n]"], ids=range(3)
)
@hypothesis_settings(max_examples=15)
@given(st.data())
def test_the_work_for_a_file_grows_no_faster_than_its_length(tmp_path, sample, data):
    work = read if sample.startswith("[") else partial(settings_from, tmp_path)
    start, end = sorted(data.draw(st.lists(st.integers(0, len(sample)), min_size=2, max_size=2)))
    unit = data.draw(st.sampled_from([sample[start:end], sample, " ", "\n", '"', "="]))
    short, long = (sample[:end] + unit * times + sample[end:] for times in (10, 60))
    lines_run(work, sample)  # fills the caches
    assert lines_run(work, long) <= 8 * max(lines_run(work, short), lines_run(work, sample))


def test_the_example_explains_every_setting_and_gives_the_defaults():
    example = Path(__file__).parents[3] / ".env.example"
    assert all(f"{name}=" in example.read_text() for name in NAMES)
    assert load_settings({}, example) == Settings(Path("data").absolute())


@hypothesis_settings(max_examples=40)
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
    position = Position(BOARDS["3x3"], [0])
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
    | st.dictionaries(
        st.sampled_from([*KEYS, "x_name", "rated", "lasted_ms", "counting", "x_faced", "strength"]),
        json_values,
        max_size=2,
    ).map(lambda changes: json.dumps(GAME | changes))
)
def test_an_import_line_survives_a_round_trip_or_is_refused(line):
    try:
        games = read(line)
    except UsageError as error:
        assert len(str(error)) < 500
    else:
        assert read(json.dumps([exported(game) for game in games])) == games


@pytest.mark.parametrize(
    "spelling",
    [
        {"x": " Zoë "},
        {"x": "Zoe\u0308", "x_name": "Zoe\u0308"},
        {"id": "a\xa07"},
        {"o": "Bot", "lasted_ms": 5.0},
        {"result": "Draw", "ended": "FULL ", "level": "Master", "board": "3×3"},
        {"moves": [4.0, "0", 8, 2, 1, 7, 3, 5, 6]},
        {"moves": "4 0 8 2 1 7 3 5 6", "board": "Tic-Tac-Toe", "counting": ""},
        {"finished_at": "2026-12-25 11:00:00+01:00"},
    ],
)
def test_peoples_spellings_give_the_same_game(spelling):
    clean = GAME | {"x": "Zoë", "id": "a 7", "lasted_ms": 5}
    assert read(json.dumps(clean | spelling)) == read(json.dumps(clean))


@given(st.integers(0, 700), st.sampled_from([None, 2]))
@hypothesis_settings(max_examples=6)
def test_an_array_of_any_length_is_the_same_as_its_lines(count, indent):
    games = [GAME | {"id": f"g{number}"} for number in range(count)]
    found = read(json.dumps(games, indent=indent))
    assert len(found) == count and found == read(lines(*games))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":' * 10_000, "not JSON"),
        (json.dumps([GAME, GAME | {"result": "won"}], indent=1), "line 23: result must be"),
        (lines(GAME | {"finished_at": "2062-01-01T00:00:00Z"}), "in the future"),
        (lines(GAME | {"x": 1.2345678901234568e17}), "rounded number"),
        (lines(GAME | {"moves": [4.5]}), "whole numbers"),
        (lines(GAME | {"rated": "perhaps"}), "true or false"),
        (lines(GAME | {"board": "connect4", "moves": [0] * 7}), "column 0 is full"),
        (lines(GAME | {"board": "connect4", "moves": "4444444"}), "move 7: column 4 is full"),
        (lines(GAME | {"board": "connect4", "moves": [7]}), "count from 0"),
        (lines(GAME | {"moves": [4], "ended": "timeout"}), "a line could still be made"),
        ('{"id": "a"}', "missing board"),
        (lines(GAME | {"moves": [4, 4]}), "cell 4 is taken"),
        (lines(GAME | {"result": "x"}), "the moves give result draw"),
        (lines(GAME | {"finished_at": "25/12/2026"}), "finished_at"),
        (lines(GAME | {"strength": 50}), "only the level even"),
        (lines(GAME | {"level": "even", "strength": 101}), "from 0 to 100"),
        (lines(GAME | {"o": "the bot"}), 'level must be null, unless x or o is "bot"'),
    ],
    ids=range(17),
)
def test_a_bad_game_is_refused_with_its_cause(text, cause):
    with pytest.raises(UsageError, match=cause):
        read(text)


class Endless:
    def __init__(self, start, filler):
        self.start, self.filler, self.given = start, filler, 0

    def read(self, size):
        self.given += size
        start, self.start = self.start, ""
        return (start + self.filler * size)[:size]

    readline = read


@pytest.mark.parametrize(("start", "filler"), [("", "x"), ("", " "), ("", "["), ('{"id": "', "a")])
def test_an_endless_import_is_refused_at_the_limit(start, filler):
    with pytest.raises(UsageError, match="longer than 65536"):
        list(read_games(endless := Endless(start, filler), NOW))
    assert endless.given < 200_000


def test_an_endless_line_is_refused_at_the_limit_and_given_up_in_the_end(monkeypatch):
    monkeypatch.setattr("sys.stdin", endless := Endless("", "x"))
    read_line = LineReader()
    with pytest.raises(LineTooLongError):
        read_line()
    assert endless.given == 1001
    with pytest.raises(UsageError, match="no line end"):
        read_line()


def test_connect_four_moves_are_columns_in_files_and_cells_inside():
    stacked = GAME | {"board": "connect4", "moves": [3, 3, 4], "result": "x", "ended": "resigned"}
    (game,) = read(lines(stacked))
    assert game.moves == (38, 31, 39) and exported(game) == stacked


@pytest.mark.parametrize("moves", ["4453", 4453, "3 3 4 2"])
def test_connect_four_as_solver_sites_spell_it(moves):
    game = GAME | {"board": "connect4", "moves": [3, 3, 4, 2], "result": "x", "ended": "resigned"}
    assert read(lines(game | {"board": "Connect Four", "moves": moves})) == read(lines(game))


def test_the_ratings_faced_may_be_text():
    game = GAME | {"counting": "rated", "x_faced": [[1500, 350]]}
    assert read(lines(game | {"counting": "Rated", "x_faced": [["1500", "350.0"]]})) == read(
        lines(game)
    )


@pytest.mark.parametrize(("given", "kept"), [(0, 0), ("73", 73), (None, FIRST_STRENGTH)])
def test_the_strength_of_even_is_kept(given, kept):
    (game,) = read(lines(GAME | {"level": "even", "strength": given}))
    assert game.strength == exported(game)["strength"] == kept


def test_names_lose_only_what_cannot_be_shown():
    assert clean_name("a\0b\t\u202e\ud800c") == "ab c" and clean_name("👩‍💻 مرحبا") == "👩‍💻 مرحبا"
