"""A review's words, checked against the solver, and its pictures."""

import io
import re

import pytest
from PIL import Image, ImageChops, ImageSequence

from bot.features.reviews.text import replay_report, review_report
from bot.games.commentary import name_moves
from bot.games.game import Game, Status
from bot.games.text import headline
from bot.locales.translator import LANGUAGES, Translator
from bot.pictures.canvas import GREEN, tint
from bot.pictures.diagram import Grid
from learner.analysis.review import review_game
from learner.analysis.tactics import turns_of
from learner.game.match import pick
from learner.game.notation import parse_game
from learner.game.rules import BOARDS, LONGEST_GAME, Outcome, Position, Side, Termination
from tests.support.careless import mixed_games, move_values, solver, wins_in
from tests.support.table import ANN, BEN

TR = Translator(markdown=True)
SMALL, FALLING = BOARDS["3x3"], BOARDS["connect4"]
FORKED = "4 1 0 8 6 3 2"


def reviewed(final, asker=None, outcome=None, tr=TR):
    """Ann is X."""
    outcome = outcome or final.outcome
    game = Game("g", final.rules, None, ANN, BEN, Status.FINISHED, final.moves, outcome)
    review = review_game(final, outcome.winner and outcome.winner.other, asker)
    return review_report(tr, review, game._replace(finished_at=5000))


def said(moves, asker=None, outcome=None):
    return reviewed(parse_game(SMALL, moves), asker, outcome).text.splitlines()


def test_the_winner_hears_of_their_own_play_first():
    assert said(FORKED, Side.X)[:3] == [
        "### No mistake in your moves",
        "**Move 5** · You made a fork: two threats at once!",
        "-# **Move 2** · Ben gave the game away.",
    ]
    assert said("4 1 0 2 6 5 3", Side.X)[:3] == [
        "### One move to learn from",
        "**Move 5** · You played bottom left. That passes up a win at once. Quicker: bottom right.",
        "-# **Move 2** · Ben gave the game away.",
    ]


def test_the_loser_is_you_and_anyone_else_reads_names():
    assert said(FORKED, Side.O)[:2] == [
        "### Move 2 decided the game",
        "You played top middle. That lets the opponent force a win in 3 moves. "
        "To hold the draw: any corner.",
    ]
    assert said(FORKED)[1].startswith("Ben played top middle.")
    assert said(FORKED)[-1] == "-# 3x3 · 🇽 Ann · 🅾️ Ben · <t:5:R>"


def test_it_says_how_a_game_was_given_up_and_whether_it_was_lost():
    resigned, late = Outcome(Side.X, Termination.RESIGNED), Outcome(Side.X, Termination.TIMEOUT)
    assert "You resigned. The game was not lost yet." in said("4 0", Side.O, resigned)
    assert "You ran out of time." in said("4 1 0", Side.O, late)
    assert "Ben resigned. Ann wins." in said("4 1 0", Side.X, resigned)
    assert "You resigned. The game was not lost yet." in said("", Side.O, resigned)


def check_line(line, final, asker):
    position = final.history()[int(re.search(r"Move (\d+)", line)[1]) - 1]
    cell, exact = final.moves[len(position.moves)], solver(final.rules)
    after, values = position.play(cell), move_values(position)
    assert (position.turn is asker) == ("You " in line)
    if "You played" in line:
        assert f"You played {name_moves(TR, final.rules, cell)}." in line
    if found := re.search(
        r"opponent (?:win at once|force a win in (\d))|allows (a fork|three)", line
    ):
        assert exact.can_win(after, int(found[1] or 1 + bool(found[2])))
    if found := re.search(r"passes up a (?:win at once|sure win in (\d))", line):
        moves = int(found[1] or 1)
        assert exact.can_win(position, moves) and not wins_in(position, cell, moves)
    if re.search("decided|gave the game away|loses against", line):
        assert values[cell] < 0 <= max(values.values())
    for words, result, best in (("win slip", 0, 1), ("Quicker", 1, 1), ("hold the draw", -1, 0)):
        assert words not in line or (values[cell], max(values.values())) == (result, best)
    assert "made a fork" not in line or after.threats().bit_count() > 1


@pytest.mark.parametrize(("board", "count"), [("3x3", 40), ("4x4", 8), ("vanishing", 25)])
def test_every_claim_is_true_and_has_words_in_every_language(board, count):
    for number, final in enumerate(mixed_games(BOARDS[board], count)):
        for asker in Side:
            text = reviewed(final, asker).text
            for line in text.replace("decided the game\n", "decided ").splitlines():
                if "Move " in line:
                    check_line(line, final, asker)
            flawless = all(
                move_values(p)[cell] == max(move_values(p).values()) and not p.overlooks(cell)
                for p, cell in turns_of(final, asker)
                if max(move_values(p).values()) >= 0
            )
            assert "You played" in text or flawless
            assert ("No mistake in your" in text) != ("You played" in text)
            assert "whoever starts" not in text or solver(final.rules).can_win(final.history()[0])
        other = reviewed(final, Side.O, tr=Translator(LANGUAGES[number % len(LANGUAGES)])).text
        assert not re.search(r"(review|fault)\.[a-z]", other)


def test_an_open_three_is_named_with_the_moves_that_stop_it(monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 1000)
    text = review_report(TR, review_game(parse_game(FALLING, "4624315"))).text
    assert text.startswith("### Move 4 probably decided the game\nYellow played column 4.")
    assert "That allows three in a row with both ends open." in text
    assert "I would play column 1, 3, or 5." in text and "estimate" in text


def test_a_game_with_no_mistake_says_so_and_draws_its_end():
    report = reviewed(parse_game(SMALL, "4 0 8 2 1 7 3 5 6"))
    assert report.text.startswith("### No move threw away") and report.draw()[1:4] == b"PNG"


def test_the_picture_ticks_the_better_moves_and_no_others():
    picture = Image.open(io.BytesIO(reviewed(parse_game(SMALL, FORKED)).draw()))
    lit = tuple(bytes.fromhex(tint(GREEN, 0.25)[1:]))
    ticked = [c for c in range(9) if picture.getpixel(Grid(SMALL).spot(c, 0, 0.4)) == lit]
    assert ticked == [0, 2, 6, 8]


def test_better_moves_are_named_as_briefly_as_they_can_be():
    assert name_moves(TR, SMALL, 0, 2, 4, 6, 8) == "any corner or the centre"
    assert name_moves(TR, BOARDS["5x5"], *range(6)) == "A1, A2, A3, or 3 more"


def frames_of(gif):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(gif)))
    return [(frame.info["duration"], frame.convert("RGB")) for frame in frames]


def test_a_replay_has_every_move_and_marks_the_deciding_one_from_then_on():
    final = parse_game(SMALL, FORKED)
    marked, plain = (frames_of(replay_report(TR, final, n, True).draw()) for n in (2, 0))
    assert [time > 1000 for time, _ in marked] == [n in (2, 8) for n in range(9)]
    for number, ((_, one), (_, other)) in enumerate(zip(marked, plain, strict=True)):
        top_row = ImageChops.difference(one, other).crop((0, 0, one.width, one.height // 3))
        assert (top_row.convert("L").getextrema()[1] > 100) == (number >= 2)


@pytest.mark.parametrize(
    ("outcome", "ending"),
    [
        (Outcome(Side.X, Termination.RESIGNED), "Yellow resigned · Red wins"),
        (Outcome(Side.O, Termination.RESIGNED), "Red resigned · Yellow wins"),
        (Outcome(Side.X, Termination.TIMEOUT), "Yellow ran out of time · Red wins"),
        (Outcome(None, Termination.TIMEOUT), "Yellow ran out of time · A draw"),
    ],
)
def test_a_replay_ends_with_who_won_and_how(outcome, ending):
    final = parse_game(FALLING, "443")
    game = Game("g", FALLING, None, ANN, BEN, Status.FINISHED, final.moves, outcome)
    report = replay_report(TR, final, 0, False, game)
    assert ending in report.draw.args and headline(TR, game) in report.text
    (_, last), (_, blank) = (
        frames_of(each.draw())[-1] for each in (report, replay_report(TR, final, 0, False))
    )
    caption = ImageChops.difference(last, blank).crop((0, last.height - 50, *last.size))
    assert caption.convert("L").getextrema()[1] > 100


def test_advice_that_is_an_estimate_is_not_drawn_in_green(monkeypatch):
    monkeypatch.setattr("learner.analysis.evaluator.BUDGET", 100)
    picture = review_report(TR, review_game(parse_game(FALLING, "4624315"))).draw()
    colours = {colour for _, colour in Image.open(io.BytesIO(picture)).getcolors(10**6)}
    assert tuple(bytes.fromhex(GREEN[1:])) not in colours


def test_the_replay_of_the_longest_possible_game_is_under_a_megabyte(rng):
    final = Position(BOARDS["vanishing"])
    while len(final.moves) < LONGEST_GAME:
        afters = list(map(final.play, final.legal_moves()))
        quiet = [a for a in afters if not a.outcome or len(a.moves) == LONGEST_GAME]
        final = pick(quiet, rng) if quiet else final.history()[-3]
    assert len(replay_report(TR, final, 50, True).draw()) < 1_000_000
