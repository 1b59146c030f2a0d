"""`tinkertoe review`."""

import json

from PIL import Image


def test_games_from_stdin_are_each_answered_on_a_line_and_nothing_is_stored(tinkertoe):
    games = "4444444\n\n4 1 0 8 6 3 2\r4 0\r\n"
    lines = tinkertoe("review", "--json", stdin=games).stdout.splitlines()
    full, empty, forked, unfinished = map(json.loads, lines)
    assert full == {"error": "move 7: column 4 is full"} and "no moves" in empty["error"]
    assert forked["deciding"] == {"move": 2, "played": 1, "better": [0, 2, 6, 8], "proved": True}
    assert forked["mistakes"][0] == forked["deciding"] and forked["lead"] == [0, 0, *[1] * 6]
    assert (unfinished["deciding"], unfinished["mistakes"]) == (None, [])
    assert not tinkertoe.database.exists()


def test_a_game_is_reviewed_in_words_with_columns_from_1_and_drawn(tinkertoe, tmp_path):
    out = tmp_path / "review.png"
    done = tinkertoe("review", "3 5 1 3 2 0 4", "--board", "Connect Four", "--out", out)
    assert "Yellow played column 4." in done.stdout
    assert out.read_bytes().startswith(b"\x89PNG")


def test_a_file_that_ends_in_gif_gets_the_replay(tinkertoe, tmp_path):
    tinkertoe("review", "4 1 0 8 6 3 2", "--out", tmp_path / "game.GIF")
    with Image.open(tmp_path / "game.GIF") as replay:
        assert (replay.format, replay.n_frames) == ("GIF", 8)


def test_a_bad_game_is_refused_by_its_move_and_its_cause(tinkertoe):
    assert "move 2: cell 4 is taken" in tinkertoe("review", "4 4", status=2).stderr
