"""`tinkertoe review`."""

import json


def test_games_from_stdin_are_each_answered_on_a_line_and_nothing_is_stored(tinkertoe):
    games = ["46424466212622611441133333326155555577", "4444444", "", "4 1 0 8 6 3 2", "4 0"]
    lines = tinkertoe("review", "--json", stdin="\n".join(games) + "\n").stdout.splitlines()
    long, full, empty, forked, unfinished = map(json.loads, lines)
    assert long["deciding"] == {"move": 25, "played": 2, "better": [0, 1, 4, 5, 6], "proved": True}
    assert long["mistakes"][0] == long["deciding"] and len(long["lead"]) == 39
    assert full == {"error": "move 7: column 4 is full"} and "no moves" in empty["error"]
    assert forked["deciding"] == {"move": 2, "played": 1, "better": [0, 2, 6, 8], "proved": True}
    assert (unfinished["deciding"], unfinished["mistakes"]) == (None, [])
    assert not tinkertoe.database.exists()


def test_any_line_end_parts_the_games(tinkertoe):
    lines = tinkertoe("review", "--json", stdin="4 0\r4 1\r\n4 2\n").stdout.splitlines()
    assert [json.loads(line)["board"] for line in lines] == ["3x3"] * 3


def test_a_game_is_reviewed_in_words_with_columns_from_1_and_drawn(tinkertoe, tmp_path):
    out = tmp_path / "review.png"
    done = tinkertoe("review", "3 5 1 3 2 0 4", "--board", "Connect Four", "--out", out)
    assert "Yellow played column 4." in done.stdout
    assert out.read_bytes().startswith(b"\x89PNG")


def test_a_bad_game_is_refused_by_its_move_and_its_cause(tinkertoe):
    assert "move 2: cell 4 is taken" in tinkertoe("review", "4 4", status=2).stderr
