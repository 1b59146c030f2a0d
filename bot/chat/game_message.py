"""A game's message: its challenge, its board, or its end."""

from collections.abc import Sequence

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.layouts import Button, ButtonId, Layout, button, card
from bot.context import Feature, game_lines
from bot.games import text as words
from bot.games.duels import can_be_replayed, next_level
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.players.person import OPEN_SEAT
from bot.runtime.clock import SECOND


def translator_for(game: Game) -> Translator:
    return Translator(game.place.locale, markdown=True)


def countdown(moment: int) -> str:
    return f"<t:{moment // SECOND}:R>"


def game_view(game: Game, features: Sequence[Feature]) -> Layout:
    tr = translator_for(game)
    lines = words.heading(tr, game)
    if game.status is Status.OFFERED:
        lines += [
            challenge_line(game),
            tr.small(tr("challenge.lapses", when=countdown(game.deadline))),
            *game_lines(features, tr, game),
        ]
        return card(*lines, _controls(tr, game, features))
    lines += words.state(tr, game)
    if game.status in (Status.DECLINED, Status.LAPSED, Status.WITHDRAWN):
        return card(*lines)
    running = game.status is Status.RUNNING
    if running:
        lines.append(tr.small(tr("game.deadline", when=countdown(game.deadline))))
    key = ButtonId("move", game.id, game.revision)
    lines += game_lines(features, tr, game)
    return board_layout(game.position, key, running, lines, _controls(tr, game, features))


def challenge_line(game: Game) -> str:
    tr, target = translator_for(game), game.player(game.starter.other).id
    return tr(
        "challenge.open" if target == OPEN_SEAT else "challenge.direct",
        name=tr.person(game.player(game.starter)),
        target=f"<@{target}>",
    )


def note_view(game: Game, key: str, **values: object) -> Layout:
    """In place of a board that cannot be played here."""
    tr = translator_for(game)
    return card(*words.heading(tr, game), tr(key, **values))


def _controls(tr: Translator, game: Game, features: Sequence[Feature]) -> list[Button]:
    def control(label: str, action: str, style: ButtonStyle = ButtonStyle.grey) -> Button:
        return button(label, ButtonId(action, game.id, game.revision), style)

    if game.status is Status.OFFERED:
        return [
            control(tr("button.accept"), "accept", ButtonStyle.green),
            control(tr("button.decline"), "decline"),
        ]
    controls = []
    if game.status is Status.RUNNING:
        moved = {game.has_moved(side) for side, _ in game.people()}
        controls += [control(tr("button.resign"), "quit")] if True in moved else []
        controls += [control(tr("button.cancel"), "cancel")] if False in moved else []
    if can_be_replayed(game):
        controls.append(control(tr("button.rematch"), "rematch", ButtonStyle.blurple))
        if level := next_level(game):
            label = tr("button.harder", level=tr(f"level.{level}"))
            controls.append(control(label, "harder", ButtonStyle.green))
    for feature in features if game.status is Status.FINISHED else ():
        controls += (control(tr(key), action) for action, key in feature.result_buttons.items())
    return controls
