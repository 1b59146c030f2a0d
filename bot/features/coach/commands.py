"""/coach, and practice on one's own mistakes. Both are private."""

from string import ascii_lowercase, digits

from discord import ButtonStyle, app_commands

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId, button, card
from bot.chat.options import board_choices, board_or_default, words
from bot.errors import RefusedError
from bot.features.coach import service
from bot.features.coach.text import advice_lines, shown_move, verdict_lines
from bot.games.text import leaving_note, special_rules
from bot.locales.translator import Translator
from learner.board import BOARDS, Position, Rules

# A position travels in its buttons as `board/moves`, with one of these for each move's number.
NUMERALS = digits + ascii_lowercase
# The step of a "practise" button: under the advice it opens a message, and after that it reuses it.
FIRST, NEXT = 0, 1


@app_commands.command(description=words("command.coach"))
@app_commands.describe(board=words("option.board"))
@app_commands.choices(board=board_choices())
async def coach(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        player, tr = exchange.person.id, exchange.tr
        last = await service.last_board(exchange.database, player)
        if not board and last and last.name in BOARDS:
            board = last.name
        rules = await board_or_default(exchange, board)
        run = exchange.context.solver.on_behalf_of(player)
        advice = await service.advise(exchange.database, run, player, rules)
        start = button(
            tr("button.practise"), ButtonId("practise", rules.name, FIRST), ButtonStyle.blurple
        )
        rows = [[start]] if advice.can_practise else []
        await exchange.send(card(*advice_lines(tr, advice, exchange.person.name), *rows))


async def on_practise(exchange: Exchange, key: ButtonId) -> None:
    player, tr, rules = exchange.person.id, exchange.tr, BOARDS.get(key.subject)
    if rules is None:
        raise RefusedError("refused.unknown_button")
    run = exchange.context.solver.on_behalf_of(player)
    exercise = await service.next_exercise(exchange.database, run, player, rules)
    if exercise is None:
        await exchange.update(card(_title(tr, rules), tr("practice.nothing")))
        return
    position, left = exercise
    lines = [
        _title(tr, rules),
        tr("practice.left", count=left) if left else tr("practice.done"),
        *map(tr.small, special_rules(tr, rules)),
        *leaving_note(tr, position),
        tr.bold(tr("practice.task", mark=tr.mark(rules, position.turn))),
    ]
    view = board_layout(position, ButtonId("attempt", _subject(position)), True, lines)
    if key.step == FIRST:
        await exchange.send(view, private=True)
    else:
        await exchange.update(view)


async def on_attempt(exchange: Exchange, key: ButtonId) -> None:
    tr, now = exchange.tr, exchange.context.clock()
    try:
        position = _position(key.subject)
        answer = await service.answer(
            exchange.database, exchange.person.id, position, key.cell, now
        )
    except (KeyError, ValueError):
        raise RefusedError("refused.unknown_button") from None
    rules, shown = position.rules, position.play(shown_move(answer, key.cell))
    lines = [_title(tr, rules), *verdict_lines(tr, position, key.cell, answer)]
    more = button(tr("button.another"), ButtonId("practise", rules.name, NEXT), ButtonStyle.blurple)
    await exchange.update(board_layout(shown, key, False, lines, [more]))


def _title(tr: Translator, rules: Rules) -> str:
    return f"{tr.bold(tr('practice.title'))} · {tr.board(rules)}"


def _subject(position: Position) -> str:
    rules = position.rules
    return f"{rules.name}/{''.join(NUMERALS[rules.number_of(cell)] for cell in position.moves)}"


def _position(subject: str) -> Position:
    board, moves = subject.split("/")
    return Position.from_numbers(BOARDS[board], map(NUMERALS.index, moves))


EXTENSION = Extension([coach], {"practise": on_practise, "attempt": on_attempt})
