"""A review's words and picture."""

import io

import numpy as np
import pytest
from PIL import Image, ImageColor

from bot.features.reviews.text import name_moves, review_report
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import GREEN, tint
from bot.pictures.diagram import Grid
from learner.analysis.review import analyse
from learner.game.match import play_game, random_player
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, Position, Side

TR = Translator(markdown=True)
SMALL, FALLING = BOARDS["3x3"], BOARDS["connect4"]


def reviewed(rules, game):
    final = parse_game(rules, game)
    return review_report(TR, final, analyse(final))


def test_an_open_three_is_named_with_the_moves_that_stop_it():
    text = reviewed(FALLING, "4624315").text
    assert text.startswith("### Move 4 probably decided the game\nYellow played column 4.")
    assert "That allowed three in a row with both ends open." in text
    assert "I would play column 1, 3 or 5." in text and "estimate" in text


def test_a_game_with_no_mistake_says_so_and_draws_its_end():
    report = reviewed(SMALL, "4 0 8 2 1 7 3 5 6")
    assert report.text.startswith("### No move threw away") and report.draw()[1:4] == b"PNG"


def test_the_picture_ticks_the_better_moves_and_no_others():
    picture = Image.open(io.BytesIO(reviewed(SMALL, "4 1 0 8 6 3 2").draw()))
    lit = ImageColor.getrgb(tint(GREEN, 0.25))
    ticked = [c for c in range(9) if picture.getpixel(Grid(SMALL).spot(c, 0, 0.4)) == lit]
    assert ticked == [0, 2, 6, 8]


def test_a_lesser_moment_is_small_and_has_its_own_number():
    lines = reviewed(SMALL, "4 1 7 0 2 6 3 5 8").text.splitlines()
    assert lines[0] == "### 2 moves to learn from" and lines[2].startswith("-# **Move ")


def test_better_moves_are_named_as_briefly_as_they_can_be():
    assert name_moves(TR, SMALL, [0, 2, 4, 6, 8]) == "any corner or the centre"
    assert name_moves(TR, BOARDS["5x5"], list(range(6))).endswith("column 3; or 3 more")


@pytest.mark.parametrize("board", ["3x3", "4x4", "vanishing"])
def test_every_moment_has_a_sentence_in_every_language(board):
    rng, players = np.random.default_rng(3), dict.fromkeys(Side, random_player)
    for _ in range(15):
        final, _ = play_game(Position(BOARDS[board]), players, rng)
        analysis = analyse(final)
        for language in LANGUAGES:
            text = review_report(Translator(language), final, analysis).text
            assert "review." not in text and len(text.splitlines()) == len(analysis.moments) + 2
