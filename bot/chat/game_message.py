"""A game's message: its challenge, its board, or its end."""

from collections.abc import Sequence
from functools import cache

from discord import ButtonStyle, SelectOption, ui

from bot.chat.boards import board_layout
from bot.chat.layouts import Accent, Button, ButtonId, Layout, Part, button, card
from bot.context import Feature, game_lines
from bot.games import text as words
from bot.games.commentary import name_moves
from bot.games.game import PLAYED_BEFORE, Game, Status
from bot.games.rematches import can_be_replayed, next_board, next_level
from bot.locales.translator import Translator, countdown
from bot.players.person import BOT, OPEN_SEAT
from bot.pupil.notes import lesson_ply
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Controls, Rules

# Discord's limits: buttons in a row, and components in a message.
ROW_LENGTH, MOST_COMPONENTS = 5, 40


def translator_for(game: Game) -> Translator:
    return Translator(game.place.locale, markdown=True)


def challenge_line(game: Game) -> str:
    tr, target = translator_for(game), game.player(game.starter.other).id
    return tr(
        "challenge.open" if target == OPEN_SEAT else "challenge.direct",
        name=tr.person(game.player(game.starter)),
        target=f"<@{target}>",
    )


def game_view(game: Game, features: Sequence[Feature], notes: Sequence[str] = ()) -> Layout:
    """A game's card. `notes` are extra lines, which the next drawing will not have."""
    game = game.told_apart()
    tr = translator_for(game)
    title = challenge_line(game) if game.status is Status.OFFERED else words.headline(tr, game)
    above = [tr.heading(title), *words.heading(tr, game)]
    if game.status in (Status.DECLINED, Status.LAPSED, Status.WITHDRAWN):
        return card(*above, accent=Accent.QUIET)

    # What comes and goes is below the board, which so stays in one place from move to move.
    below: list[Part] = [*_second_try(tr, game), *game_lines(features, tr, game), *notes]
    if game.status is Status.OFFERED:
        expiry = tr.small(tr("challenge.expires", when=countdown(game.deadline)))
        below += [*words.stakes(tr, game), expiry, _answers(tr, game)]
        return card(*above, *below, accent=Accent.GOLD)
    running = game.status is Status.RUNNING
    if running:
        footer = tr.small(" · ".join([*words.hint(tr, game), words.clock(tr, game)]))
        below += [footer, *words.stakes(tr, game), _ways_out(tr, game)]
    else:
        below += [_ways_on(tr, game, features), _menu(tr, game)]
    key = ButtonId("move", game.id, game.revision)
    return board_layout(game.position, key, running, above, (), _accent(game), *below)


def _second_try(tr: Translator, game: Game) -> list[str]:
    """On the first board of a game that is tried again: the bot's move then, and now."""
    before = game.annotation(PLAYED_BEFORE)
    if before is None or len(game.moves) != game.set_up + 1:
        return []
    now = game.moves[-1]
    key = "game.same_move" if now == before else "game.other_move"
    return [tr(key, before=name_moves(tr, game.rules, before), now=name_moves(tr, game.rules, now))]


def note_view(game: Game, key: str, **values: object) -> Layout:
    """A note in place of a board that cannot be played here."""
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
    buttons = [_control(game, tr("button.accept"), "accept", ButtonStyle.green)]
    if not game.side_of(OPEN_SEAT):
        buttons.append(_control(game, tr("button.decline"), "decline"))
    return [*buttons, _control(game, tr("button.withdraw"), "withdraw")]


def _ways_out(tr: Translator, game: Game) -> list[Button]:
    """Resign for whoever has moved, and Cancel for whoever has not."""
    moved = [game.has_moved(side) for side, _ in game.people()]
    buttons = []
    if any(moved):
        buttons.append(_control(game, tr("button.resign"), "quit"))
    if not all(moved):
        buttons.append(_control(game, tr("button.cancel"), "cancel"))
    return buttons


def _ways_on(tr: Translator, game: Game, features: Sequence[Feature]) -> list[Button]:
    """The buttons under a finished game, the most useful first, as far as there is room."""
    offered = []
    if game.status is Status.FINISHED:
        for feature in features:
            for action, label in feature.result_buttons.items():
                offered.append(_control(game, tr(label), action))
    if not can_be_replayed(game):
        return offered
    buttons = [_control(game, tr("button.rematch"), "rematch", ButtonStyle.blurple), *offered]
    if lesson_ply(game) is not None:
        # It appears a moment after the others, so it must not take the place of Rematch.
        buttons.insert(1, _control(game, tr("button.try_again"), "again", ButtonStyle.green))
    return [*buttons, *_suggestions(tr, game)][: _room_for_buttons(game.rules)]


def _suggestions(tr: Translator, game: Game) -> list[Button]:
    rules = next_board(game)
    switch = ButtonId("switch", f"{game.id}/{rules.name}", game.revision)
    other_board = button(tr("button.switch", board=tr.board_name(rules)), switch)
    level = next_level(game)
    if level:
        label = tr("button.harder", level=tr(f"level.{level}"))
        return [_control(game, label, "harder", ButtonStyle.green), other_board]
    if game.level is Level.PUPIL:
        return [button(tr("button.learned"), ButtonId("brain", game.rules.name)), other_board]
    return [other_board, button(tr("button.teach"), ButtonId("teach", game.rules.name))]


def _room_for_buttons(rules: Rules) -> int:
    board = rules.rows + rules.cells if rules.controls is Controls.CELLS else 1
    the_rest = 6  # the card, two texts, the buttons' row, and the menu in its row
    return min(ROW_LENGTH, MOST_COMPONENTS - board - the_rest)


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
    if level:
        others += [("level", other.value) for other in Level if other is not level]
    return [SelectOption(label=tr(f"choice.{kind}.{key}"), value=key) for kind, key in others]
