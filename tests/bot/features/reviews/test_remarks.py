"""Every remark is true. The checks here only try moves, and share no code with the remarks."""

import numpy as np

from bot.features.reviews.rules import Loss, Remark, Story, Topic
from bot.features.reviews.text import remark_lines
from bot.games.game import Game, Status
from bot.games.store import load_games
from bot.locales.translator import LANGUAGES, Translator
from bot.players.person import THE_BOT
from learner.agents.levels import Level
from learner.analysis.tactics import Skill
from learner.game.match import pick, play_game
from learner.game.rules import BOARDS, Outcome, Position, Rules, Side, Termination, cells_of
from tests.support.careless import CARELESS, EVEN, Careless, attacker, solver
from tests.support.table import ANN, BEN, sqlite_only

SMALL = BOARDS["3x3"]
RULES = [*[SMALL] * 8, *BOARDS.values(), Rules(3, 2)]
# O answers the centre with an edge, and X forks with its third move.
FORKED = (4, 1, 0, 8, 6, 3, 2)
CAREFUL_DRAW = (4, 0, 8, 2, 1, 7, 3, 5, 6)


def topic_of(game):
    return Remark.of(game).topic


def wins(position):
    return [cell for cell in position.legal_moves() if position.play(cell).winning_line()]


def dangers(position):
    """Each line that the opponent would complete next, with the cell that it lacks."""
    staying = position.moves[::-2][: position.rules.keep and position.rules.keep - 1]
    return [
        (line, cell)
        for line in position.rules.lines
        for cell in cells_of(position.free)
        if cell in line and set(line) - {cell} <= set(staying)
    ]


def direction(rules, line):
    return {1: "row", rules.columns: "column"}.get(line[1] - line[0], "diagonal")


def needed_blocks(game, side):
    """At each turn with a threat and no win: the lines, and whether the move stopped them all."""
    return [
        ([line for line, _ in found], all(cell == played for _, cell in found))
        for position, played in zip(game.position.history(), game.moves, strict=False)
        if position.turn is side and not wins(position) and (found := dangers(position))
    ]


def won_along(game):
    marks = set(cells_of(game.position.theirs))
    return {direction(game.rules, line) for line in game.rules.lines if set(line) <= marks}


def ended_in_fork(game):
    return len({cell for _, cell in dangers(game.position.history()[-3])}) > 1


def check(game, earlier):
    """`earlier` are the games on this board before it, the oldest first."""
    (topic, side, number), rules, moves = Remark.of(game), game.rules, game.moves
    history, winner, who = game.position.history(), game.outcome.winner, game.player(side).id
    if topic is None:
        return
    kind, _, way = topic.partition("_")
    exact = solver(rules)
    losses = [g for g in earlier if (s := g.side_of(who)) and g.outcome.winner is s.other]
    if kind == "missed" or topic in (Topic.GIFT, Topic.FORK, Topic.SAME_MISTAKE):
        before, after = history[number - 1 : number + 1]
        assert before.turn is side and (winner is side) == (topic is Topic.FORK)
        if topic is not Topic.FORK:
            # The move that is blamed lost sooner than some other.
            soonest = next(n for n in (1, 2, 3, 4) if n == 4 or exact.can_win(after, n))
            others = map(before.play, before.legal_moves())
            assert not all(exact.can_win(other, soonest + 1) for other in others)
    if topic is Topic.MISSED_WIN:
        assert wins(before) and not after.winning_line()
    elif kind == "missed":
        assert {cell for _, cell in dangers(before)} == {moves[-1]} and way in won_along(game)
        assert number == len(moves) - 1
    elif topic is Topic.GIFT:
        assert moves[-1] not in before.legal_moves() and moves[-1] in wins(after)
    elif topic is Topic.FORK:
        assert len({cell for _, cell in dangers(after)}) > 1 and not wins(after)
    elif topic is Topic.SAME_MISTAKE:
        assert winner is side.other
        assert rules.canonical(moves[:number]) == rules.canonical(losses[-1].moves[:number])
    elif topic is Topic.DODGED_FORK:
        then = losses[-1].moves
        assert not exact.can_win(history[number])
        assert ended_in_fork(losses[-1]) and winner is not side.other
        assert rules.canonical(moves[: number - 1]) == rules.canonical(then[: number - 1])
        assert rules.canonical(moves[:number]) != rules.canonical(then[:number])
        assert history[number - 1].turn is side and all(ok for _, ok in needed_blocks(game, side))
    elif kind == "mended":
        blocked = [line for lines, ok in needed_blocks(game, side) if ok for line in lines]
        assert way in won_along(losses[-1]) and way in {direction(rules, ln) for ln in blocked}
    else:
        assert topic is Topic.BLOCKED_ALL and number >= 3
        assert [ok for _, ok in needed_blocks(game, side)] == [True] * number


def simulated_games(count, now, rng):
    """Duels and games with the bot among three people, some of them given up."""
    styles = [Careless(EVEN), Careless(CARELESS), attacker, lambda p, rng: p.options()[0]]
    seats = [(ANN, BEN), (BEN, ANN), (ANN, THE_BOT), (THE_BOT, BEN)]
    for number in range(count):
        rules, (x, o) = pick(RULES, rng), pick(seats, rng)
        final, outcome = play_game(Position(rules), {s: pick(styles, rng) for s in Side}, rng)
        moves, level = final.moves, Level.MEDIUM if THE_BOT in (x, o) else None
        if rng.random() < 0.1:
            moves = moves[: rng.integers(len(moves))]
            outcome = Outcome(Side.X if o is not THE_BOT else Side.O, Termination.RESIGNED)
        game = Game(f"g{number}", rules, level, x, o, Status.FINISHED, moves, outcome)
        yield game._replace(rated=False, finished_at=now - count + number)


@sqlite_only
async def test_every_remark_is_true(table):
    games = list(simulated_games(700, table.now, np.random.default_rng(0)))
    for start in range(0, len(games), 35):
        await table.context.results.save(games[start : start + 35])
    stored = await load_games(table.database, [game.id for game in games])
    for number, game in enumerate(stored):
        check(game, [g for g in stored[:number] if g.rules == game.rules])
        for language in LANGUAGES:
            lines = remark_lines(Translator(language), game)
            assert len(lines) == bool(topic_of(game)) and "remark." not in "".join(lines)
        words = "".join(remark_lines(Translator(), game)).split()
        assert len(words) <= 10
    assert {topic_of(game) for game in stored} == {None, *Topic}


async def test_a_duel_remembers_the_last_loss_and_praises_once(table):
    said = []
    for moves in (FORKED, (4, 3, 0, 8, 2, 1, 6), CAREFUL_DRAW, CAREFUL_DRAW):
        table.restart()
        said.append(remark_lines(Translator(), await table.duel(moves)))
    assert said == [
        ["Ann, move 5 was a fork: two threats!"],
        ["Ben, move 2 repeated last time’s mistake."],
        ["Ben, you dodged last time’s fork."],
        [],
    ]


@sqlite_only
async def test_an_older_imported_game_is_not_compared_with_a_later_loss(table):
    played = await table.duel((0, 4, 1, 3, 2))
    played = played._replace(revision=0, annotations="")
    older = played._replace(id="old", finished_at=played.finished_at - 1)
    later = played._replace(id="new", finished_at=played.finished_at + 1)
    topics = [topic_of(game) for game in await table.context.results.save([older, later])]
    assert topics == [Topic.MISSED_ROW, Topic.SAME_MISTAKE]


def finished(rules, moves, outcome=None):
    outcome = outcome or Position(rules, moves).outcome
    return Game("g", rules, None, ANN, BEN, Status.FINISHED, moves, outcome)


def test_giving_up_in_a_fork_names_the_fork():
    game = finished(SMALL, FORKED[:5], Outcome(Side.X, Termination.RESIGNED))
    assert Story(game).remark({}) == (Topic.FORK, Side.X, 5)


def test_with_nothing_to_say_it_is_silent():
    short = finished(SMALL, (4, 0), Outcome(Side.X, Termination.RESIGNED))
    # O leaves a row open, but blocking it would only have met a fork.
    hopeless = finished(SMALL, (0, 3, 1, 4, 2))
    assert [Story(game).remark({}).topic for game in (short, hopeless)] == [None, None]
    outdated = finished(SMALL, CAREFUL_DRAW).annotated("remark", "new_line x 0")
    assert remark_lines(Translator(), outdated) == []


def test_another_losing_move_is_not_praised_for_dodging_a_fork():
    # X opens in a corner. Every reply but the centre loses, though X then lets this one go.
    last_time = Loss(0, Skill.FORK, SMALL.canonical((0, 1)))
    game = finished(SMALL, (0, 8, 4, 2, 5, 3, 1, 7, 6))
    assert Story(game).remark({Side.O: last_time}).topic is not Topic.DODGED_FORK


def test_a_move_that_was_set_up_gets_no_remark():
    moves = (4, 1, 7, 0, 3, 5, 6, 8, 2)
    outcome = Position(SMALL, moves).outcome
    game = Game("g", SMALL, Level.PUPIL, THE_BOT, BEN, Status.FINISHED, moves, outcome)
    assert Story(game).remark({}).topic
    assert Story(game._replace(set_up=8)).remark({}).topic is None


def test_the_pupils_mistakes_are_left_to_its_lesson():
    moves = (4, 0, 2, 1, 6)
    outcome = Position(SMALL, moves).outcome
    game = Game("g", SMALL, Level.EASY, ANN, THE_BOT, Status.FINISHED, moves, outcome)
    game = Story(game).remark({}).added_to(game)
    assert "I could have blocked" in remark_lines(Translator(), game)[0]
    assert remark_lines(Translator(), game._replace(level=Level.PUPIL)) == []
