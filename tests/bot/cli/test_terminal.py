"""`tinkertoe play` at a terminal, and its boards as text."""

import json
import os
import select
import signal
import time
from contextlib import contextmanager
from unittest.mock import Mock

import pytest

from bot.cli.terminal import login_name
from bot.cli.text_board import draw, parse_move
from learner import BOARDS, Position, Rules
from tests.support.site.forks import Fork

pytestmark = pytest.mark.starts
CONNECT4 = BOARDS["connect4"]


class Screen:
    def __init__(self, terminal, process):
        self.terminal, self.process, self.unread = terminal, process, ""

    def until(self, text):
        """What is shown up to the next `text`."""
        while text not in self.unread:
            assert select.select([self.terminal], [], [], 120)[0], self.unread
            self.unread += os.read(self.terminal, 4096).decode(errors="replace")
        shown, _, self.unread = self.unread.partition(text)
        return shown

    def answer(self, prompt, line):
        shown = self.until(prompt)
        os.write(self.terminal, f"{line}\n".encode())
        return shown


@contextmanager
def at_terminal(tinkertoe, *arguments, **settings):
    ours, theirs = pytest.importorskip("pty").openpty()
    streams, environment = [os.ttyname(theirs)] * 3, tinkertoe.environment(**settings)
    process = Fork(["play", *arguments], tinkertoe.directory, environment, streams)
    try:
        yield Screen(ours, process)
        assert process.join() == 0
    finally:
        if process.returncode is None:
            process.send_signal(signal.SIGKILL)
        os.close(ours)
        os.close(theirs)


def test_it_practises_while_a_newcomer_thinks_and_offers_more_games(tinkertoe):
    with at_terminal(tinkertoe, "--first", "me", SELF_PLAY_CPU=1) as screen:
        first = screen.answer("Your move", "resign")
        assert "still learning" in first and "tinkertoe train" not in first
        end = time.monotonic() + 120
        while "Practice so far" not in screen.answer("Another game?", "master"):
            assert time.monotonic() < end
            assert "· master" in screen.until("Your move")
            time.sleep(0.2)
            os.write(screen.terminal, b"resign\n")
        screen.answer("Your move", "1 1")
        screen.until("Your move")
        screen.process.send_signal(signal.SIGINT)
        screen.until("resigned")
    assert "3x3 version 1" in tinkertoe("weights").stdout


def test_a_board_of_ones_own_offers_training_until_it_has_had_it(tinkertoe):
    with at_terminal(tinkertoe, "--size", "4", "--line", "3") as screen:
        screen.answer("train first?", "y")
        shown = screen.answer("Your move", "resign")
        assert "trained for 2,000 games" in shown and "still learning" not in shown
        screen.answer("Another game?", "n")
    with at_terminal(tinkertoe, "--board", "4x4-3") as screen:
        assert "train first?" not in screen.answer("Your move", "quit")


def test_piped_input_plays_one_game_and_is_asked_nothing(tinkertoe):
    out = tinkertoe("play", "--board", "5x4-4-gravity", stdin="0\nresign\ny\n0\n").stdout
    assert "?" not in out and out.count("resigned") == 1 and "Your move (column)" in out


def test_a_game_returns_only_once_the_pupil_has_learned_it(tinkertoe):
    every_cell = "".join(f"{row} {column}\n" for row in range(3) for column in range(3))
    assert "pupil" in tinkertoe("play", "--level", "pupil", stdin=every_cell).stdout
    assert json.loads(tinkertoe("winrate", "--json").stdout)["pupil"]["games"] == 1


def test_a_rated_game_says_before_its_first_move_what_leaving_costs(tinkertoe):
    for level, warned in ("medium", True), ("easy", False):
        out = tinkertoe("play", "--level", level, stdin="quit\n").stdout
        assert ("leaving" in out.partition("Your move")[0]) == warned


@pytest.mark.parametrize("error", [KeyError, OSError])
def test_a_user_with_no_name_is_called_player(monkeypatch, error):
    monkeypatch.setattr("getpass.getuser", Mock(side_effect=error))
    assert login_name() == "player"


def test_the_last_disc_and_the_winning_four_are_marked():
    position = Position.from_numbers(CONNECT4, [2, 2, 3, 3, 4, 4])
    assert draw(position).splitlines()[-3:] == [
        " .  .  O  O (O) .  .",
        " .  .  X  X  X  .  .",
        " 0  1  2  3  4  5  6",
    ]
    assert draw(position.play(parse_move(" 5 ", position))).splitlines()[-3:-1] == [
        " .  .  O  O  O  .  .",
        " .  . [X][X][X][X] .",
    ]


@pytest.mark.parametrize(
    ("position", "text", "message"),
    [
        (Position(BOARDS["3x3"]), "1 , , 2", "a row and a column"),
        (Position(CONNECT4), "7", "a column from 0 to 6"),
        (Position(CONNECT4), "1 2", "a column from 0 to 6"),
        (Position.from_numbers(CONNECT4, [3] * 6), "3", "column 3 is full"),
        (
            Position(Rules(3, 3, columns=4)),
            "3 0",
            "rows go from 0 to 2, and columns go from 0 to 3",
        ),
    ],
)
def test_a_bad_move_is_explained(position, text, message):
    with pytest.raises(ValueError, match=message):
        parse_move(text, position)
