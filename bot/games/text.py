"""A game's state, in words."""

from string import ascii_uppercase

from bot.games.game import Game, Status
from bot.locales.translator import Translator, countdown
from bot.players.person import OPEN_SEAT
from learner.game.rules import Controls, Position, Rules, Side, Termination


def headline(tr: Translator, game: Game) -> str:
    """Whose turn it is, or how the game ended."""
    if game.status is Status.RUNNING:
        return tr("game.turn", name=tr.person(game.player(game.turn)))
    if game.outcome is None:
        side = game.turn if game.status is Status.UNPLAYED else game.starter.other
        return tr(f"end.{game.status}", name=tr.person(game.player(side)))
    side = game.outcome.winner or game.turn.other
    winner, loser = (tr.person(game.player(s)) for s in (side, side.other))
    if game.outcome == (None, Termination.TIMEOUT):
        return tr("end.timeout_draw", name=loser, other=winner)
    return tr(f"end.{game.outcome.termination}", winner=winner, loser=loser)


def heading(tr: Translator, game: Game) -> list[str]:
    """Who plays, and on what terms."""
    terms = tr.small(" · ".join(_terms(tr, game)))
    return [terms] if game.side_of(OPEN_SEAT) else [_seats(tr, game), terms]


def _terms(tr: Translator, game: Game) -> list[str]:
    terms = [tr.board_name(game.rules) if tr.markdown else tr.board(game.rules)]
    if game.level:
        keys = f"playing.{game.level}", f"level.{game.level}"
        terms.append(tr.first(*keys, strength=game.strength or 0))
    if game.set_up:
        terms.append(tr("game.set_up", move=game.set_up + 1))
    if not game.is_rated:
        terms.append(tr("game.unrated"))
    if game.still_learning:
        terms.append(tr("game.still_learning"))
    if game.hurried:
        terms.append(tr("game.hurried"))
    return terms


def _seats(tr: Translator, game: Game) -> str:
    x, o = (f"{tr.mark(game.rules, side)} {tr.person(game.player(side))}" for side in Side)
    if not any(game.series):
        return f"{x} · {o}"
    score = tr.bold(f"{game.score(Side.X)}–{game.score(Side.O)}")
    draws = f" · {tr('game.draws', count=game.draws)}" if game.draws else ""
    return f"{x} {score} {o}{draws}"


def stakes(tr: Translator, game: Game) -> list[str]:
    """What a rated game can cost, for as long as someone can still back out at no cost."""
    can_back_out = not all(game.has_moved(side) for side, _ in game.people())
    return [tr.small(tr("game.stakes"))] if game.is_rated and can_back_out else []


def clock(tr: Translator, game: Game) -> str:
    """When the player to move runs out of time, and what that would cost."""
    when = countdown(game.deadline)
    if game.set_up or not game.has_moved(game.turn):
        return tr("clock.free", when=when)
    return tr("clock.rated" if game.is_rated else "clock.unrated", when=when)


def special_rules(tr: Translator, rules: Rules) -> list[str]:
    """What a player could not guess from looking at the board."""
    return [tr("game.vanishing", keep=rules.keep)] if rules.keep else []


def leaving_note(tr: Translator, position: Position) -> list[str]:
    """The mark that is meant has an hourglass, or in the terminal is in lower case."""
    if position.outcome or not position.leaving():
        return []
    return [tr("game.leaving", mark="⏳" if tr.markdown else position.turn)]


def hint(tr: Translator, game: Game) -> list[str]:
    """For a board of buttons: its rule at the start, and then where the last move went."""
    rules, mover = game.rules, game.turn.other
    if rules.controls is Controls.COLUMNS:
        return []
    if len(game.moves) < 2:
        return special_rules(tr, rules) or [tr("game.line", line=rules.line)]
    last = tr("game.last", mark=tr.mark(rules, mover), cell=cell_name(rules, game.moves[-1]))
    return [last, *leaving_note(tr, game.position)]


def cell_name(rules: Rules, cell: int) -> str:
    """As for a seat: B3 is in the second row and the third column."""
    row, column = divmod(cell, rules.columns)
    return f"{ascii_uppercase[row]}{column + 1}"
