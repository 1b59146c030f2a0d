"""The weights in words, and a heat map of how the bot rates each opening."""

from functools import partial

from bot.learning.in_play import is_strong
from bot.pictures.boards import HeatMap, draw_heat_maps
from bot.reports import Illustrated
from bot.reports.voice import Voice
from bot.storage.database import Reader
from bot.storage.weights import Kind, Stored, load_weights
from learner import habits
from learner.board import Position, Rules
from learner.patterns import move_values

# Fewer examples than this are not worth a sentence.
ENOUGH = 5


def _classic(voice: Voice, stored: Stored) -> list[str]:
    lines = [voice.bold(voice("brain.classic"))]
    before = None
    for index, weight in enumerate(stored.vector):
        change = f" ({voice.number(weight - before[index], 2, '+')})" if before else ""
        lines.append(f"- {voice(f'brain.x{index}')}: {voice.number(weight, 2, '+')}{change}")
    if before:
        lines.append(voice.small(voice("brain.changes", games=0)))
    return lines


def _place(rules: Rules, cell: int) -> str:
    edges = sum(index in (0, rules.size - 1) for index in divmod(cell, rules.size))
    middle = all(abs(2 * index + 1 - rules.size) <= 1 for index in divmod(cell, rules.size))
    return "centre" if middle else ("inner", "edge", "corner")[edges]


def _findings(voice: Voice, stored: Stored) -> list[str]:
    rules, weights, seen = stored.rules, stored.vector, stored.vector[habits.SIZE :]
    places = {kind: _place(rules, cell) for cell, kind in enumerate(habits.cell_kinds(rules))}
    lines = []
    for place in dict.fromkeys(places.values()):
        counts = [n for kind, n in stored.notes.openings.items() if places[int(kind)] == place]
        if replies := sum(replies for replies, _ in counts):
            share = voice.percent(sum(lost for _, lost in counts) / replies)
            lines.append(voice(f"brain.opening.{place}", share=share, replies=replies))
    for key, weight in (
        ("brain.blocks_straight", habits.BLOCKS),
        ("brain.blocks_diagonal", habits.BLOCKS + 1),
    ):
        if seen[weight] >= ENOUGH:
            # The weight is the mean of the examples and of a prior of 0.
            share = voice.percent(
                min(1, weights[weight] * (1 + habits.URGENT_PRIOR / seen[weight]))
            )
            lines.append(voice(key, share=share, threats=int(seen[weight])))
    return [f"- {line}" for line in lines] or [voice("brain.no_findings")]


async def brain(voice: Voice, reader: Reader, rules: Rules) -> Illustrated:
    weights = {kind: await load_weights(reader, rules, kind) for kind in Kind}
    safe = weights[Kind.SAFE]
    title = voice("brain.title", board=voice.board(rules))
    lines = [
        voice.bold(title),
        voice(
            "brain.experience",
            self_play=voice.number(weights[Kind.DRAFT].notes.get("trained", 0)),
            people=voice.number(weights[Kind.CLASSIC].notes.get("lessons", 0)),
        ),
        voice("brain.strong" if is_strong(safe) else "game.still_learning"),
        voice.bold(voice("brain.people")),
        *_findings(voice, weights[Kind.HABITS]),
        *_classic(voice, weights[Kind.CLASSIC]),
    ]
    cells = list(range(rules.cells))
    safety, appeal = (
        move_values(weights[kind].vector, Position(rules), cells).tolist()
        for kind in (Kind.SAFE, Kind.APPEAL)
    )
    maps = [
        HeatMap(
            voice("chart.safety"),
            voice("chart.safety_scale"),
            safety,
            [voice.number(v, 2, "+") for v in safety],
        ),
        HeatMap(
            voice("chart.appeal"),
            voice("chart.appeal_scale"),
            appeal,
            [voice.percent(max(v, 0)) for v in appeal],
        ),
    ]
    favourite = voice.cell(rules, max(cells, key=lambda cell: safety[cell] + appeal[cell]))
    draw = partial(draw_heat_maps, voice("chart.openings", board=voice.board(rules)), maps)
    return Illustrated("\n".join(lines), voice("brain.alt", title=title, cell=favourite), draw)
