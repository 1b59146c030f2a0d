"""A game's message: its challenge, its board, or its end."""

from discord import ButtonStyle

from bot.chat.buttons import ButtonId
from bot.chat.layouts import Button, Layout, board_layout, button, layout
from bot.domain.game import OPEN_SEAT, Game, Status
from bot.reports import game as words
from bot.reports.voice import Voice
from bot.runtime.clock import SECOND
from bot.services.rematches import can_be_replayed, next_level


def voice_of(game: Game) -> Voice:
    return Voice(game.place.locale, markdown=True)


def countdown(moment: int) -> str:
    return f"<t:{moment // SECOND}:R>"


def game_view(game: Game) -> Layout:
    voice = voice_of(game)
    lines = words.heading(voice, game)
    if game.status is Status.OFFERED:
        lines += [
            challenge_line(game),
            voice.small(voice("challenge.lapses", when=countdown(game.deadline))),
            *words.notes(voice, game),
        ]
        return layout([_controls(voice, game)], lines)
    lines += words.state(voice, game)
    if game.status in (Status.DECLINED, Status.LAPSED, Status.WITHDRAWN):
        return layout([], lines)
    running = game.status is Status.RUNNING
    if running:
        lines.append(voice.small(voice("game.deadline", when=countdown(game.deadline))))
    key = ButtonId("move", game.id, game.revision)
    lines += words.notes(voice, game)
    return board_layout(game.position, key, running, lines, _controls(voice, game))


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


def _controls(voice: Voice, game: Game) -> list[Button]:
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
    if game.status is Status.FINISHED:
        controls.append(control(voice("button.review"), "review"))
    return controls
