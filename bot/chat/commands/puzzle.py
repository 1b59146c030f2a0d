"""/puzzle: the day's “win in N”, answered privately."""

from discord import app_commands

from bot.chat.buttons import ButtonId
from bot.chat.client import Feature, Interaction
from bot.chat.commands.options import words
from bot.chat.exchange import Exchange
from bot.chat.layouts import Layout, board_layout
from bot.reports.game import leaving_note
from bot.reports.voice import Voice
from bot.runtime.clock import DAY, SECOND
from bot.services.puzzles import Progress
from bot.storage.puzzles import State


def _view(voice: Voice, progress: Progress) -> Layout:
    daily, attempt, right = progress
    position, moves_left = progress.remaining
    rules = position.rules
    lines = [
        voice.bold(voice("puzzle.title", moves=daily.puzzle.moves_to_win))
        + f" · {voice.board(rules)}",
        voice("puzzle.from_people" if daily.from_people else "puzzle.invented"),
    ]
    if attempt.state is State.OPEN:
        lines += leaving_note(voice, position)
        lines.append(voice.bold(voice("puzzle.task", mark=position.turn.upper(), moves=moves_left)))
    else:
        verdict = voice(f"puzzle.{attempt.state}", cells=voice.cells(rules, list(right[:3])))
        lines += [
            voice.bold(verdict),
            voice("puzzle.next", when=f"<t:{(daily.day + 1) * DAY // SECOND}:R>"),
        ]
    lines.append(
        voice.small(voice("puzzle.streak", streak=attempt.streak, best=attempt.best_streak))
    )
    key = ButtonId("puzzle", str(daily.day), len(attempt.moves))
    return board_layout(position, key, attempt.state is State.OPEN, lines)


@app_commands.command(description=words("command.puzzle"))
async def puzzle(interaction: Interaction) -> None:
    async with interaction.client.answering(interaction, private=True) as exchange:
        progress = await exchange.services.puzzles.progress(exchange.person.id)
        await exchange.send(view=_view(exchange.voice, progress))


async def on_answer(exchange: Exchange, key: ButtonId) -> None:
    day = int(key.subject) if key.subject.isdigit() else 0
    progress = await exchange.services.puzzles.answer(exchange.person.id, day, key.step, key.cell)
    await exchange.update(_view(exchange.voice, progress))


FEATURE = Feature([puzzle], {"puzzle": on_answer})
