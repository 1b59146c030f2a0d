"""/coach, and practice on one's own mistakes. Both are private."""

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, ButtonId, button, card
from bot.chat.options import board_or_default, position_in, slash
from bot.errors import RefusedError
from bot.features.coach import service
from bot.features.coach.text import advice_lines, verdict_lines
from bot.games.commentary import ages_note
from learner.analysis.verdicts import Verdict
from learner.game.notation import pack
from learner.game.rules import BOARDS

# The step of a "practise" button: under the advice it opens a message, and after that it reuses it.
FIRST, NEXT = 0, 1
ACCENTS = {Verdict.RIGHT: Accent.GOOD, Verdict.WRONG: Accent.BAD, Verdict.UNSURE: Accent.QUIET}


@slash("command.coach")
async def coach(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        exchange.think()
        player, tr = exchange.person.id, exchange.tr
        rules = await board_or_default(exchange, board)
        advice = await service.advise(exchange.database, exchange.network_runner, player, rules)
        key = ButtonId("practise", rules.name, FIRST)
        start = button(tr("button.practise"), key, ButtonStyle.blurple)
        row = [start] if advice.can_practise else []
        await exchange.send(card(*advice_lines(tr, advice, exchange.person.name), row))


async def on_practise(exchange: Exchange, key: ButtonId) -> None:
    player, tr, rules = exchange.person.id, exchange.tr, BOARDS.get(key.subject)
    if rules is None:
        raise RefusedError("refused.unknown_button")
    if key.step == FIRST:
        exchange.think()
    deliver = exchange.send if key.step == FIRST else exchange.update
    solve = exchange.context.solver.on_behalf_of(player)
    exercise = await service.next_exercise(exchange.database, solve, player, rules)
    if exercise is None:
        await deliver(card(tr("practice.nothing"), accent=Accent.QUIET))
        return
    position, left = exercise
    lines = [
        tr.heading(tr("practice.task", mark=tr.mark(rules, position.turn))),
        tr.small(tr("practice.left", count=left) if left else tr("practice.done")),
        *ages_note(tr, position),
    ]
    view = board_layout(position, ButtonId("attempt", pack(position)), True, lines, study=True)
    await deliver(view)


async def on_attempt(exchange: Exchange, key: ButtonId) -> None:
    tr, player, now = exchange.tr, exchange.person.id, exchange.context.clock()
    position = position_in(key.subject)
    solve = exchange.context.solver.on_behalf_of(player)
    tried = await service.answer(exchange.database, solve, player, position, key.cell, now)
    lines = verdict_lines(tr, position, tried)
    following = ButtonId("practise", position.rules.name, NEXT)
    more = button(tr("button.another"), following, ButtonStyle.blurple)
    accent = ACCENTS[tried.verdict]
    await exchange.update(board_layout(tried.shown, key, False, lines, [more], accent, study=True))


EXTENSION = Extension([coach], {"practise": on_practise, "attempt": on_attempt})
