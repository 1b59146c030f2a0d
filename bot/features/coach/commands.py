"""/coach, and practice on one's own mistakes. Both are private."""

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, button, card
from bot.chat.options import board_or_default, position_in, slash
from bot.errors import RefusedError
from bot.features.coach import service
from bot.features.coach.text import advice_lines, shown_move, verdict_lines
from bot.games.text import leaving_note, special_rules
from bot.training.lending import Lender
from learner.game.notation import pack
from learner.game.rules import BOARDS

# The step of a "practise" button: under the advice it opens a message, and after that it reuses it.
FIRST, NEXT = 0, 1


@slash("command.coach")
async def coach(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        player, tr = exchange.person.id, exchange.tr
        rules = await board_or_default(exchange, board)
        advice = await service.advise(exchange.database, _lender(exchange), player, rules)
        key = ButtonId("practise", rules.name, FIRST)
        start = button(tr("button.practise"), key, ButtonStyle.blurple)
        row = [start] if advice.can_practise else []
        await exchange.send(card(*advice_lines(tr, advice, exchange.person.name), row))


async def on_practise(exchange: Exchange, key: ButtonId) -> None:
    player, tr, rules = exchange.person.id, exchange.tr, BOARDS.get(key.subject)
    if rules is None:
        raise RefusedError("refused.unknown_button")
    run = exchange.context.solver.on_behalf_of(player)
    exercise = await service.next_exercise(exchange.database, run, player, rules)
    if exercise is None:
        await exchange.update(card(tr("practice.nothing"), accent=Accent.QUIET))
        return
    position, left = exercise
    lines = [
        tr.heading(tr("practice.task", mark=tr.mark(rules, position.turn))),
        *leaving_note(tr, position),
        tr.small(tr("practice.left", count=left) if left else tr("practice.done")),
        *map(tr.small, special_rules(tr, rules)),
    ]
    view = board_layout(position, ButtonId("attempt", pack(position)), True, lines)
    if key.step == FIRST:
        await exchange.send(view, private=True)
    else:
        await exchange.update(view)


async def on_attempt(exchange: Exchange, key: ButtonId) -> None:
    tr, player, now = exchange.tr, exchange.person.id, exchange.context.clock()
    position = position_in(key.subject)
    lender = _lender(exchange)
    answer = await service.answer(exchange.database, lender, player, position, key.cell, now)
    shown = position.play(shown_move(answer, key.cell))
    lines = verdict_lines(tr, position, key.cell, answer)
    following = ButtonId("practise", position.rules.name, NEXT)
    more = button(tr("button.another"), following, ButtonStyle.blurple)
    accent = Accent.GOOD if answer.correct else Accent.BAD
    await exchange.update(board_layout(shown, key, False, lines, [more], accent))


def _lender(exchange: Exchange) -> Lender:
    context = exchange.context
    return Lender(context.solver.on_behalf_of(exchange.person.id), context.in_play)


EXTENSION = Extension([coach], {"practise": on_practise, "attempt": on_attempt})
