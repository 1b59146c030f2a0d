"""A game's state, in words."""

from bot.games.eligibility import Counting
from bot.games.game import Game, Status
from bot.locales.translator import Voice
from bot.players.person import OPEN_SEAT
from learner.board import LONGEST_GAME, Controls, Position, Rules, Side, cells_of


def heading(voice: Voice, game: Game) -> list[str]:
    details = [voice.bold(voice.board(game.rules))]
    if game.level:
        details.append(voice(f"level.{game.level}"))
    lines = [" · ".join(details + stakes_tags(voice, game))]
    if OPEN_SEAT not in (game.x.id, game.o.id):
        seats = (f"{voice.mark(game.rules, s)}: {voice.person(game.player(s))}" for s in Side)
        lines.append(" · ".join(seats))
    if any(game.series):
        x, o = voice.person(game.x), voice.person(game.o)
        score = voice("game.series", x=x, o=o, x_wins=game.score(Side.X), o_wins=game.score(Side.O))
        lines.append(f"{score} · {voice('game.draws', count=game.draws)}" if game.draws else score)
    return lines


def special_rules(voice: Voice, rules: Rules) -> list[str]:
    """What a player could not guess from looking at the board."""
    return [voice("game.vanishing", keep=rules.keep, longest=LONGEST_GAME)] if rules.keep else []


def leaving_note(voice: Voice, position: Position) -> list[str]:
    return [
        voice("game.leaving", mark=position.turn.upper(), cell=voice.cell(position.rules, cell))
        for cell in cells_of(0 if position.outcome else position.leaving())
    ]


def state(voice: Voice, game: Game) -> list[str]:
    """The last move, then whose turn it is or how the game ended."""
    rules, position, lines = game.rules, game.position, []
    if game.moves:
        mark, cell = voice.mark(rules, game.turn.other), voice.cell(rules, game.moves[-1])
        lines.append(voice("game.last_move", mark=mark, cell=cell))
    if game.status is Status.RUNNING:
        name, mark = voice.person(game.player(game.turn)), voice.mark(rules, game.turn)
        turn = voice.bold(voice("game.turn", name=name, mark=mark))
        return [*lines, *leaving_note(voice, position), turn]
    lines.append(voice.bold(_ending(voice, game)))
    if rules.controls is Controls.CELLS and (line := position.winning_line()):
        first, last = (voice.cell(rules, cell) for cell in (line[0], line[-1]))
        lines.append(voice("game.line", first=first, last=last))
    return lines


def _ending(voice: Voice, game: Game) -> str:
    if game.outcome is None:
        side = game.turn if game.status is Status.UNPLAYED else game.starter.other
        return voice(f"end.{game.status}", name=voice.person(game.player(side)))
    side = game.outcome.winner or Side.X
    winner, loser = (voice.person(game.player(s)) for s in (side, side.other))
    return voice(f"end.{game.outcome.termination}", winner=winner, loser=loser)


def notes(voice: Voice, game: Game) -> list[str]:
    small = []
    if game.finished_at is None:
        small += special_rules(voice, game.rules)
        if game.still_learning:
            small.append(voice("game.still_learning"))
    if game.hurried:
        small.append(voice("game.hurried"))
    return list(map(voice.small, small))


def stakes_tags(voice: Voice, game: Game) -> list[str]:
    """For the heading."""
    rated = game.rated and game.stakes.counting in (None, Counting.RATED)
    return [] if rated else [voice("game.unrated")]


def better_moves(voice: Voice, rules: Rules, cells: list[int], pictured: bool = False) -> str:
    """Never a list: the cells' common name, or else one of them."""
    corners = {0, rules.columns - 1, rules.cells - rules.columns, rules.cells - 1}
    if corners <= set(cells):
        return voice("review.any_corner")
    if len(cells) > 1 and pictured:
        return voice("review.any_tick")
    return voice.cell(rules, cells[0])
