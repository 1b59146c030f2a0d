"""A game's state, in words."""

from bot.games.eligibility import Counting
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.players.person import OPEN_SEAT
from learner.board import LONGEST_GAME, Controls, Position, Rules, Side, cells_of


def heading(tr: Translator, game: Game) -> list[str]:
    details = [tr.bold(tr.board(game.rules))]
    if game.level:
        details.append(tr(f"level.{game.level}"))
    lines = [" · ".join(details + _tags(tr, game))]
    if OPEN_SEAT not in (game.x.id, game.o.id):
        seats = (f"{tr.mark(game.rules, s)}: {tr.person(game.player(s))}" for s in Side)
        lines.append(" · ".join(seats))
    if any(game.series):
        x, o = tr.person(game.x), tr.person(game.o)
        score = tr("game.series", x=x, o=o, x_wins=game.score(Side.X), o_wins=game.score(Side.O))
        lines.append(f"{score} · {tr('game.draws', count=game.draws)}" if game.draws else score)
    return lines


def special_rules(tr: Translator, rules: Rules) -> list[str]:
    """What a player could not guess from looking at the board."""
    return [tr("game.vanishing", keep=rules.keep, longest=LONGEST_GAME)] if rules.keep else []


def leaving_note(tr: Translator, position: Position) -> list[str]:
    return [
        tr("game.leaving", mark=position.turn.upper(), cell=tr.cell(position.rules, cell))
        for cell in cells_of(0 if position.outcome else position.leaving())
    ]


def state(tr: Translator, game: Game) -> list[str]:
    """The last move, then whose turn it is or how the game ended."""
    rules, position, lines = game.rules, game.position, []
    if game.moves:
        mark, cell = tr.mark(rules, game.turn.other), tr.cell(rules, game.moves[-1])
        lines.append(tr("game.last_move", mark=mark, cell=cell))
    if game.status is Status.RUNNING:
        name, mark = tr.person(game.player(game.turn)), tr.mark(rules, game.turn)
        turn = tr.bold(tr("game.turn", name=name, mark=mark))
        return [*lines, *leaving_note(tr, position), turn]
    lines.append(tr.bold(_ending(tr, game)))
    if rules.controls is Controls.CELLS and (line := position.winning_line()):
        first, last = (tr.cell(rules, cell) for cell in (line[0], line[-1]))
        lines.append(tr("game.line", first=first, last=last))
    return lines


def _ending(tr: Translator, game: Game) -> str:
    if game.outcome is None:
        side = game.turn if game.status is Status.UNPLAYED else game.starter.other
        return tr(f"end.{game.status}", name=tr.person(game.player(side)))
    side = game.outcome.winner or Side.X
    winner, loser = (tr.person(game.player(s)) for s in (side, side.other))
    return tr(f"end.{game.outcome.termination}", winner=winner, loser=loser)


def notes(tr: Translator, game: Game) -> list[str]:
    small = []
    if game.finished_at is None:
        small += special_rules(tr, game.rules)
        if game.still_learning:
            small.append(tr("game.still_learning"))
    if game.hurried:
        small.append(tr("game.hurried"))
    return list(map(tr.small, small))


def _tags(tr: Translator, game: Game) -> list[str]:
    """For the heading."""
    rated = game.rated and game.eligibility.counting in (None, Counting.RATED)
    return [] if rated else [tr("game.unrated")]


def better_moves(tr: Translator, rules: Rules, cells: list[int], pictured: bool = False) -> str:
    """Never a list: the cells' common name, or else one of them."""
    corners = {0, rules.columns - 1, rules.cells - rules.columns, rules.cells - 1}
    if corners <= set(cells):
        return tr("review.any_corner")
    if len(cells) > 1 and pictured:
        return tr("review.any_tick")
    return tr.cell(rules, cells[0])
