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


def test_a_game_is_reviewed_in_words_and_drawn_or_replayed_by_the_files_name(tinkertoe, tmp_path):
    for name, kind, frames in (("review.png", "PNG", 1), ("game.GIF", "GIF", 9)):
        done = tinkertoe("review", "4 1 0 8 6 3 2", "--out", tmp_path / name)
        assert done.stdout.startswith("Move 2 decided the game\nO played top middle.")
        with Image.open(tmp_path / name) as picture:
            assert (picture.format, picture.n_frames) == (kind, frames)


def test_a_bad_game_is_refused_by_its_move_and_its_cause(tinkertoe):
    assert "move 2: cell 4 is taken" in tinkertoe("review", "4 4", status=2).stderr
