"""What the bot has learned on a board, in words, and what one game added."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from bot.db.database import Reader
from bot.features.brain.picture import HeatMap, Tile, draw_heat_maps
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.training.checkpoints import ClassicMetadata, DraftMetadata, OpponentMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.queue_store import Effect, load_effect
from bot.training.store import Kind, Stored, load_weights, peek_metadata
from learner import classic, habits
from learner.board import Position, Rules
from learner.variants import variant_for, variant_of

# Fewer examples than this are not worth a sentence.
ENOUGH = 5
# How many games back the front ends look for the asker's last one on a board.
RECENT = 20


def _classic(tr: Translator, stored: Stored[ClassicMetadata], effect: Effect | None) -> list[str]:
    lines = [tr.bold(tr("brain.classic"))]
    changes = effect.classic if effect and any(effect.classic) else None
    for index, weight in enumerate(stored.vector):
        change = f" ({tr.number(changes[index], 2, '+')})" if changes else ""
        lines.append(f"- {tr(f'brain.x{index}')}: {tr.number(weight, 2, '+')}{change}")
    return [*lines, tr.small(tr("brain.changes"))] if changes else lines


def _place(rules: Rules, cell: int) -> str:
    row, column = divmod(cell, rules.columns)
    axes = [(column, rules.columns)] + ([] if rules.gravity else [(row, rules.rows)])
    if all(abs(2 * index + 1 - length) <= 1 for index, length in axes):
        return "centre"
    return ("inner", "edge", "corner")[sum(index in (0, length - 1) for index, length in axes)]


def _opening_findings(tr: Translator, stored: Stored[OpponentMetadata]) -> list[str]:
    rules, lines = stored.rules, []
    places = {str(kind): _place(rules, cell) for cell, kind in enumerate(habits.cell_kinds(rules))}
    for place in dict.fromkeys(places.values()):
        counts = [n for kind, n in stored.metadata.openings.items() if places[kind] == place]
        if (replies := sum(replies for replies, _ in counts)) >= ENOUGH:
            share = tr.percent(sum(lost for _, lost in counts) / replies)
            lines.append(tr(f"brain.opening.{place}", share=share, count=replies))
    return lines


def _block_findings(tr: Translator, stored: Stored[OpponentMetadata]) -> list[str]:
    weights, seen, lines = stored.vector, stored.vector[habits.SIZE :], []
    for key, slot in (
        ("brain.blocks_straight", habits.BLOCKS),
        ("brain.blocks_diagonal", habits.BLOCKS + 1),
    ):
        if seen[slot] >= ENOUGH:
            # The weight is the mean of the examples and of a prior of 0.
            share = min(1, weights[slot] * (1 + habits.URGENT_PRIOR / seen[slot]))
            lines.append(tr(key, share=tr.percent(share), count=int(seen[slot])))
    return lines


def _people(tr: Translator, stored: Stored[OpponentMetadata]) -> list[str]:
    findings = [*_opening_findings(tr, stored), *_block_findings(tr, stored)]
    nothing = tr("brain.too_few" if stored.metadata.lessons else "brain.no_findings")
    return [tr.bold(tr("brain.people")), *([f"- {line}" for line in findings] or [nothing])]


def _last_game(tr: Translator, effect: Effect) -> list[str]:
    said = [
        tr("brain.studied", count=effect.moves_studied) if effect.moves_studied else "",
        tr("brain.drilled") if effect.drilled else "",
        tr("brain.moved_classic") if any(effect.classic) else "",
    ]
    return [
        tr.bold(tr("brain.last_game")),
        " ".join(filter(None, said)) or tr("brain.taught_nothing"),
    ]


def _strength(tr: Translator, in_play: WeightsInPlay, rules: Rules) -> str:
    if not in_play.safe(rules).metadata.is_strong:
        return tr("game.still_learning")
    return tr("brain.strong" if variant_for(rules).adversary else "brain.never_done")


async def brain(
    tr: Translator,
    reader: Reader,
    in_play: WeightsInPlay,
    rules: Rules,
    last_game: Game | None = None,
) -> Illustrated:
    """`last_game` is the asker's, on this board."""
    classic = await load_weights(reader, rules, Kind.CLASSIC)
    effect = await load_effect(reader, last_game) if last_game else None
    practice, about_levels = classic.metadata.trained, []
    if variant_of(rules):
        practice = (
            await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)
        ).trained or practice
        people = await load_weights(reader, rules, Kind.HABITS)
        about_levels = [_strength(tr, in_play, rules), *_people(tr, people)]
    lessons = classic.metadata.lessons - classic.metadata.lessons_at_reset
    lines = [
        tr.bold(tr("brain.title", board=tr.board(rules))),
        tr("brain.experience", self_play=tr.number(practice), people=tr.number(lessons)),
        *about_levels,
        *(_last_game(tr, effect) if effect else ()),
        *_classic(tr, classic, effect),
    ]
    return Illustrated("\n".join(lines), *openings(tr, in_play, rules))


# With fewer games than this, the habits are mostly guesses, and so is the appeal.
ENOUGH_GAMES = 30
MOST_NAMED = 4


class Openings(NamedTuple):
    description: str
    draw: Callable[[], bytes]


class Rated(NamedTuple):
    heat: HeatMap
    known: bool = True


def _tiles(values: Iterable[float], label: Callable[[float], str]) -> list[Tile]:
    """Rounded first, so that moves with the same label count as equal."""
    return [Tile(value, label(value)) for value in (round(float(v), 2) for v in values)]


def _maps(tr: Translator, in_play: WeightsInPlay, rules: Rules) -> list[Rated]:
    start = Position(rules)
    cells, signed = start.legal_moves(), partial(tr.number, digits=2, sign="+")
    if not (variant := variant_of(rules)):
        values = classic.move_values(in_play.classic(rules).vector, start).values()
        tiles = _tiles((value / classic.WIN for value in values), signed)
        return [Rated(HeatMap(tr("chart.classic"), tr("chart.safety_scale"), tiles))]
    safe, appeal = in_play.safe(rules), in_play.appeal(rules)
    safety = _tiles(variant.move_values(safe.vector, start, cells), signed)
    chances = _tiles(variant.appeal_values(appeal.vector, start, cells).clip(0), tr.percent)

    def rated(title: str, known: bool, tiles: list[Tile], scale: str, lack: str) -> Rated:
        shown = tiles if known else [Tile()] * len(cells)
        return Rated(HeatMap(tr(title), tr(scale if known else lack), shown), known)

    practised, studied = safe.metadata.trained > 0, appeal.metadata.games_rehearsed >= ENOUGH_GAMES
    return [
        rated("chart.safety", practised, safety, "chart.safety_scale", "chart.no_practice"),
        rated("chart.appeal", studied, chances, "chart.appeal_scale", "chart.too_few_games"),
    ]


def _describe(tr: Translator, rules: Rules, rated: Rated) -> str:
    title, caption, tiles = rated.heat
    if not rated.known:
        return f"{title}: {caption}."
    top = max(tiles)
    best = [c for c, tile in zip(Position(rules).legal_moves(), tiles, strict=True) if tile == top]
    if len(best) > MOST_NAMED:
        return tr("brain.alt_tie", title=title, count=len(best), value=top.label)
    return tr("brain.alt_best", title=title, cells=tr.cells(rules, best), value=top.label)


def openings(tr: Translator, in_play: WeightsInPlay, rules: Rules) -> Openings:
    """With gravity, a map is the bottom row."""
    title, maps = tr("chart.openings", board=tr.board(rules)), _maps(tr, in_play, rules)
    return Openings(
        " ".join([f"{title}.", *(_describe(tr, rules, rated) for rated in maps)]),
        partial(draw_heat_maps, title, rules.columns, [rated.heat for rated in maps]),
    )
