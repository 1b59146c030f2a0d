"""/puzzle: the day's “win in N”, answered privately."""

from discord import app_commands

from bot.chat.boards import board_layout
from bot.chat.client import Extension, Interaction
from bot.chat.exchange import Exchange
from bot.chat.layouts import ButtonId, Layout, button
from bot.chat.options import words
from bot.errors import RefusedError
from bot.features.puzzles.service import Progress, puzzles_in
from bot.features.puzzles.store import State
from bot.features.puzzles.text import boast, puzzle_lines


def _view(exchange: Exchange, progress: Progress, clicked_day: int | None = None) -> Layout:
    tr, attempt = exchange.tr, progress.attempt
    lines = puzzle_lines(tr, progress, exchange.context.clock())
    if clicked_day not in (None, attempt.day):
        lines.insert(0, tr("puzzle.replaced"))
    key = ButtonId("puzzle", str(attempt.day), len(attempt.moves))
    controls = []
    if attempt.state is State.SOLVED and not attempt.shared:
        controls.append(button(tr("button.share"), key._replace(action="share")))
    position = progress.remaining.position
    return board_layout(position, key, attempt.state is State.OPEN, lines, controls)


def _day_of(key: ButtonId) -> int:
    return int(key.subject) if key.subject.isdigit() else 0


@app_commands.command(description=words("command.puzzle"))
async def puzzle(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        progress = await puzzles_in(exchange.context).progress(exchange.person.id)
        await exchange.send(_view(exchange, progress))


async def on_answer(exchange: Exchange, key: ButtonId) -> None:
    day = _day_of(key)
    progress = await puzzles_in(exchange.context).answer(
        exchange.person.id, day, key.step, key.cell
    )
    await exchange.update(_view(exchange, progress, day))


async def on_share(exchange: Exchange, key: ButtonId) -> None:
    if channels := await exchange.game_channels_elsewhere():
        names = " ".join(f"<#{channel}>" for channel in channels)
        raise RefusedError("refused.share_elsewhere", channels=names)
    puzzles, person, day = puzzles_in(exchange.context), exchange.person, _day_of(key)
    if solved := await puzzles.share(person.id, day):
        await exchange.send(boast(exchange.tr, person, solved))
    else:
        await exchange.update(_view(exchange, await puzzles.progress(person.id, day), day))


EXTENSION = Extension([puzzle], {"puzzle": on_answer, "share": on_share})
