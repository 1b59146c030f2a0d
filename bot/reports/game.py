"""A game's state, in words."""

from bot.game import OPEN_SEAT, Game, Status
from bot.text import Voice
from learner.board import LONGEST_GAME, Position, Side, cells_of


def heading(voice: Voice, game: Game) -> list[str]:
    details = [voice.bold(voice.board(game.rules))]
    if game.level:
        details.append(voice(f"level.{game.level}"))
    if not game.rated:
        details.append(voice("game.unrated"))
    lines = [" · ".join(details)]
    if OPEN_SEAT not in (game.x.id, game.o.id):
        lines.append(voice("game.players", x=voice.person(game.x), o=voice.person(game.o)))
    return lines


def leaving_note(voice: Voice, position: Position) -> list[str]:
    return [
        voice("game.leaving", mark=position.turn.upper(), cell=voice.cell(position.rules, cell))
        for cell in cells_of(0 if position.outcome else position.leaving())
    ]


def state(voice: Voice, game: Game) -> list[str]:
    """The last move, then whose turn it is or how the game ended."""
    position, lines = game.position, []
    if game.moves:
        cell = voice.cell(game.rules, game.moves[-1])
        lines.append(voice("game.last_move", mark=game.turn.other.upper(), cell=cell))
    if game.status is Status.RUNNING:
        turn = voice("game.turn", name=voice.person(game.player(game.turn)), mark=game.turn.upper())
        return [*lines, *leaving_note(voice, position), voice.bold(turn)]
    lines.append(voice.bold(_ending(voice, game)))
    if line := position.winning_line():
        ends = [voice.cell(game.rules, cell) for cell in (line[0], line[-1])]
        lines.append(voice("game.line", first=ends[0], last=ends[1]))
    return lines


def _ending(voice: Voice, game: Game) -> str:
    if game.outcome is None:
        side = game.turn if game.status is Status.UNPLAYED else game.starter.other
        return voice(f"end.{game.status}", name=voice.person(game.player(side)))
    side = game.outcome.winner or Side.X
    winner, loser = (voice.person(game.player(s)) for s in (side, side.other))
    return voice(f"end.{game.outcome.termination}", winner=winner, loser=loser)


def notes(voice: Voice, game: Game) -> list[str]:
    lines = []
    if game.status is Status.FINISHED:
        lines.append(
            voice("game.learned", command="/brain" if voice.markdown else "`tinkertoe brain`")
        )
    elif game.finished_at is None:
        if game.rules.keep:
            lines.append(voice("game.vanishing", keep=game.rules.keep, longest=LONGEST_GAME))
        if game.still_learning:
            lines.append(voice("game.still_learning"))
    return [voice.small(line) for line in lines]
