"""/puzzle: the day's “win in N”, and then as many more as one likes. All are private."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from discord import ButtonStyle

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import Accent, Button, ButtonId, button, card
from bot.chat.options import board_or_default, position_in, slash
from bot.errors import RefusedError
from bot.features.puzzles import text
from bot.features.puzzles.service import Progress, SittingOutError, Stage, puzzles_in
from bot.features.puzzles.store import State
from learner.analysis.puzzles import SHORTEST, Puzzle, explain, hardest
from learner.game.notation import pack
from learner.game.rules import BOARDS, Rules

# `Exchange.send` or `Exchange.update`.
Deliver = Callable[..., Awaitable[object]]


async def _show(
    exchange: Exchange,
    deliver: Deliver,
    stage: Stage,
    length: int,
    key: ButtonId,
    notes: list[str],
    controls: list[Button],
) -> None:
    tr = exchange.tr
    puzzle, state, wrong = stage
    if state is State.FAILED:
        solve = exchange.context.solver.on_behalf_of(exchange.person.id)
        report = text.solution(tr, puzzle, wrong, await solve(explain, puzzle, wrong))
        shown, file = await exchange.paint(report, "solution")
        await deliver(card(report.text, shown, *notes, controls, accent=Accent.BAD), file=file)
        return
    lines = [*text.task_lines(tr, puzzle, puzzle.moves_to_win < length), *notes]
    is_open = state is State.OPEN
    accent = Accent.PLAIN if is_open else Accent.GOOD
    await deliver(board_layout(puzzle.position, key, is_open, lines, controls, accent, study=True))


def _another(exchange: Exchange, board: str, moves_to_win: int, state: State) -> list[Button]:
    """Harder after a success, and easier after a failure. With no board, it is the person's own."""
    if state is State.OPEN:
        return []
    key = ButtonId("another", board, moves_to_win + (1 if state is State.SOLVED else -1))
    return [button(exchange.tr("button.another_puzzle"), key, ButtonStyle.blurple)]


async def _show_daily(
    exchange: Exchange, deliver: Deliver, progress: Progress, clicked_day: int | None = None
) -> None:
    tr, attempt, length = exchange.tr, progress.attempt, progress.daily.puzzle.moves_to_win
    notes = text.daily_notes(tr, progress, exchange.context.clock())
    if clicked_day not in (None, attempt.day):
        notes.insert(0, tr("puzzle.replaced"))
    key = ButtonId("puzzle", str(attempt.day), len(attempt.moves))
    controls = _another(exchange, "", length, attempt.state)
    if attempt.state is State.SOLVED and not attempt.shared:
        controls.append(button(tr("button.share"), key._replace(action="share")))
    await _show(exchange, deliver, progress.stage, length, key, notes, controls)


async def _show_extra(
    exchange: Exchange, deliver: Deliver, stage: Stage, length: int, *notes: str
) -> None:
    """Nothing is stored: a button's step holds the puzzle's length, and then the moves left."""
    tr = exchange.tr
    position, left = stage.remaining
    key = ButtonId("solve", pack(position), 10 * length + left)
    controls = _another(exchange, position.rules.name, length, stage.state)
    small = [tr.board(position.rules), *notes]
    await _show(exchange, deliver, stage, length, key, list(map(tr.small, small)), controls)


async def _serve_extra(
    exchange: Exchange, deliver: Deliver, rules: Rules, length: int, *notes: str
) -> None:
    found = await puzzles_in(exchange.context).extra(exchange.person.id, rules, length)
    await _show_extra(exchange, deliver, Stage(found), found.moves_to_win, *notes)


def _day_of(key: ButtonId) -> int:
    return int(key.subject) if key.subject.isdigit() else 0


@slash("command.puzzle", board="option.puzzle_board")
async def puzzle(interaction: Interaction, board: str | None = None) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        if not board:
            with suppress(SittingOutError):
                progress = await puzzles_in(exchange.context).progress(exchange.person.id)
                await _show_daily(exchange, exchange.send, progress)
                return
        notes = [] if board else [exchange.tr("refused.sitting_out")]
        rules = await board_or_default(exchange, board)
        await _serve_extra(exchange, exchange.send, rules, SHORTEST, *notes)


async def on_answer(exchange: Exchange, key: ButtonId) -> None:
    puzzles, day = puzzles_in(exchange.context), _day_of(key)
    progress = await puzzles.answer(exchange.person.id, day, key.step, key.cell, exchange.server)
    await _show_daily(exchange, exchange.update, progress, day)


async def on_share(exchange: Exchange, key: ButtonId) -> None:
    if channels := await exchange.game_channels_elsewhere():
        names = " ".join(f"<#{channel}>" for channel in channels)
        raise RefusedError("refused.share_elsewhere", channels=names)
    puzzles, person, day = puzzles_in(exchange.context), exchange.person, _day_of(key)
    if solved := await puzzles.share(person.id, day):
        await exchange.send(card(*text.boast(exchange.tr, person, solved), accent=Accent.GOOD))
    else:
        await _show_daily(exchange, exchange.update, await puzzles.progress(person.id, day), day)


async def on_another(exchange: Exchange, key: ButtonId) -> None:
    """The day's puzzle keeps its message, since that has the Share button."""
    follows_the_daily = not key.subject
    if follows_the_daily:
        exchange.think()
    deliver: Deliver = exchange.send if follows_the_daily else exchange.update
    rules = BOARDS.get(key.subject) or await board_or_default(exchange, None)
    await _serve_extra(exchange, deliver, rules, key.step)


async def on_solve(exchange: Exchange, key: ButtonId) -> None:
    length, left = divmod(key.step, 10)
    position = position_in(key.subject)
    if not 0 < left <= length <= hardest(position.rules):
        raise RefusedError("refused.unknown_button")
    puzzles = puzzles_in(exchange.context)
    stage = await puzzles.try_move(exchange.person.id, Puzzle(position, left), key.cell)
    await _show_extra(exchange, exchange.update, stage, length)


EXTENSION = Extension(
    [puzzle], {"puzzle": on_answer, "share": on_share, "another": on_another, "solve": on_solve}
)
