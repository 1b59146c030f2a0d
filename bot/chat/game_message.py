"""A game's message: its challenge, its board, or its end."""

from collections.abc import Sequence
from functools import cache

from discord import ButtonStyle, SelectOption, ui

from bot.chat.boards import board_layout
from bot.chat.layouts import Accent, Button, ButtonId, Layout, Part, button, card
from bot.context import Feature, game_lines
from bot.games import text as words
from bot.games.duels import can_be_replayed, next_board, next_level
from bot.games.game import Game, Status
from bot.locales.translator import Translator, countdown
from bot.players.person import BOT, OPEN_SEAT
from learner.agents.levels import Level
from learner.game.rules import BOARDS


def translator_for(game: Game) -> Translator:
    return Translator(game.place.locale, markdown=True)


def challenge_line(game: Game) -> str:
    tr, target = translator_for(game), game.player(game.starter.other).id
    return tr(
        "challenge.open" if target == OPEN_SEAT else "challenge.direct",
        name=tr.person(game.player(game.starter)),
        target=f"<@{target}>",
    )


def game_view(game: Game, features: Sequence[Feature]) -> Layout:
    game = game.told_apart()
    tr, is_offer = translator_for(game), game.status is Status.OFFERED
    main = challenge_line(game) if is_offer else words.headline(tr, game)
    lines = [tr.heading(main), *words.heading(tr, game)]
    # These go below the board, which then stays in one place from the first move to the last.
    below, when = game_lines(features, tr, game), countdown(game.deadline)
    if is_offer:
        below.append(tr.small(tr("challenge.expires", when=when)))
        return card(*lines, *below, _answers(tr, game), accent=Accent.GOLD)
    if game.status in (Status.DECLINED, Status.LAPSED, Status.WITHDRAWN):
        return card(*lines, accent=Accent.QUIET)
    if running := game.status is Status.RUNNING:
        below.append(tr.small(" · ".join([*words.hint(tr, game), f"⏱️ {when}"])))
        controls: list[Part] = [_ways_out(tr, game)]
    else:
        controls = [_ways_on(tr, game, features), _menu(tr, game)]
    key = ButtonId("move", game.id, game.revision)
    return board_layout(game.position, key, running, lines, (), _accent(game), *below, *controls)


def note_view(game: Game, key: str, **values: object) -> Layout:
    """In place of a board that cannot be played here."""
    tr = translator_for(game)
    return card(tr(key, **values), *words.heading(tr, game.told_apart()), accent=Accent.QUIET)


def _accent(game: Game) -> Accent:
    if game.status is Status.RUNNING:
        return Accent.PLAIN
    if not (game.outcome and game.outcome.winner):
        return Accent.QUIET
    return Accent.BAD if game.player(game.outcome.winner).id == BOT else Accent.GOOD


def _control(game: Game, label: str, action: str, style: ButtonStyle = ButtonStyle.grey) -> Button:
    return button(label, ButtonId(action, game.id, game.revision), style)


def _answers(tr: Translator, game: Game) -> list[Button]:
    accept = _control(game, tr("button.accept"), "accept", ButtonStyle.green)
    decline = [] if game.side_of(OPEN_SEAT) else [_control(game, tr("button.decline"), "decline")]
    return [accept, *decline, _control(game, tr("button.withdraw"), "withdraw")]


def _ways_out(tr: Translator, game: Game) -> list[Button]:
    moved = {game.has_moved(side) for side, _ in game.people()}
    resign = [_control(game, tr("button.resign"), "quit")] if True in moved else []
    return resign + ([_control(game, tr("button.cancel"), "cancel")] if False in moved else [])


def _ways_on(tr: Translator, game: Game, features: Sequence[Feature]) -> list[Button]:
    """A rematch, what the features offer, and two suggestions, which is all that fits on 5x5."""
    offered = [
        _control(game, tr(key), action)
        for feature in (features if game.status is Status.FINISHED else ())
        for action, key in feature.result_buttons.items()
    ]
    if not can_be_replayed(game):
        return offered
    rules, board = next_board(game), game.rules.name
    other_board = ButtonId("switch", f"{game.id}/{rules.name}", game.revision)
    suggestions = [button(tr("button.switch", board=tr.board_name(rules)), other_board)]
    if level := next_level(game):
        label = tr("button.harder", level=tr(f"level.{level}"))
        suggestions.insert(0, _control(game, label, "harder", ButtonStyle.green))
    elif game.level is Level.PUPIL:
        suggestions.insert(0, button(tr("button.learned"), ButtonId("brain", board)))
    else:
        suggestions.append(button(tr("button.teach"), ButtonId("teach", board)))
    again = _control(game, tr("button.rematch"), "rematch", ButtonStyle.blurple)
    return [again, *offered, *suggestions]


def _menu(tr: Translator, game: Game) -> Part:
    if not can_be_replayed(game):
        return []
    menu: ui.Select[Layout] = ui.Select(
        custom_id=str(ButtonId("switch", game.id, game.revision)),
        placeholder=tr("game.other_level" if game.level else "game.other_board"),
        options=_alternatives(tr, game.rules.name, game.level),
    )
    return ui.ActionRow(menu)


@cache
def _alternatives(tr: Translator, board: str, level: Level | None) -> list[SelectOption]:
    """Every other board, and against the bot every other level."""
    others = [("board", name) for name in BOARDS if name != board]
    others += [("level", other.value) for other in Level if level and other is not level]
    return [SelectOption(label=tr(f"choice.{kind}.{key}"), value=key) for kind, key in others]
