"""A game's message: its challenge, its board, or its end."""

from collections.abc import Sequence

from discord import ButtonStyle

from bot.chat.layouts import Button, ButtonId, Layout, board_layout, button, layout
from bot.context import Feature, game_lines
from bot.games import text as words
from bot.games.duels import can_be_replayed, next_level
from bot.games.game import Game, Status
from bot.locales.translator import Voice
from bot.players.person import OPEN_SEAT
from bot.runtime.clock import SECOND


def voice_of(game: Game) -> Voice:
    return Voice(game.place.locale, markdown=True)


def countdown(moment: int) -> str:
    return f"<t:{moment // SECOND}:R>"


def game_view(game: Game, features: Sequence[Feature]) -> Layout:
    voice = voice_of(game)
    lines = words.heading(voice, game)
    if game.status is Status.OFFERED:
        lines += [
            challenge_line(game),
            voice.small(voice("challenge.lapses", when=countdown(game.deadline))),
            *game_lines(features, voice, game),
        ]
        return layout([_controls(voice, game, features)], lines)
    lines += words.state(voice, game)
    if game.status in (Status.DECLINED, Status.LAPSED, Status.WITHDRAWN):
        return layout([], lines)
    running = game.status is Status.RUNNING
    if running:
        lines.append(voice.small(voice("game.deadline", when=countdown(game.deadline))))
    key = ButtonId("move", game.id, game.revision)
    lines += game_lines(features, voice, game)
    return board_layout(game.position, key, running, lines, _controls(voice, game, features))


def challenge_line(game: Game) -> str:
    voice, target = voice_of(game), game.player(game.starter.other).id
    return voice(
        "challenge.open" if target == OPEN_SEAT else "challenge.direct",
        name=voice.person(game.player(game.starter)),
        target=f"<@{target}>",
    )


def note_view(game: Game, key: str, **values: object) -> Layout:
    """In place of a board that cannot be played here."""
    voice = voice_of(game)
    return layout([], [*words.heading(voice, game), voice(key, **values)])


def _controls(voice: Voice, game: Game, features: Sequence[Feature]) -> list[Button]:
    def control(label: str, action: str, style: ButtonStyle = ButtonStyle.grey) -> Button:
        return button(label, ButtonId(action, game.id, game.revision), style)

    if game.status is Status.OFFERED:
        return [
            control(voice("button.accept"), "accept", ButtonStyle.green),
            control(voice("button.decline"), "decline"),
        ]
    controls = []
    if game.status is Status.RUNNING:
        moved = {game.has_moved(side) for side, _ in game.people()}
        controls += [control(voice("button.resign"), "quit")] if True in moved else []
        controls += [control(voice("button.cancel"), "cancel")] if False in moved else []
    if can_be_replayed(game):
        controls.append(control(voice("button.rematch"), "rematch", ButtonStyle.blurple))
        if level := next_level(game):
            label = voice("button.harder", level=voice(f"level.{level}"))
            controls.append(control(label, "harder", ButtonStyle.green))
    for feature in features if game.status is Status.FINISHED else ():
        controls += (control(voice(key), action) for action, key in feature.result_buttons.items())
    return controls
