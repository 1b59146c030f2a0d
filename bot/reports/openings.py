"""How the bot rates each first move: heat maps, and words that say the same."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from bot.learning.in_play import WeightsInPlay
from bot.pictures.heat_maps import HeatMap, Tile, draw_heat_maps
from bot.reports.voice import Voice
from learner import classic
from learner.board import Position, Rules
from learner.variants import variant_of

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


def _maps(voice: Voice, in_play: WeightsInPlay, rules: Rules) -> list[Rated]:
    start = Position(rules)
    cells, signed = start.legal_moves(), partial(voice.number, digits=2, sign="+")
    if not (variant := variant_of(rules)):
        values = classic.move_values(in_play.classic(rules).vector, start).values()
        tiles = _tiles((value / classic.WIN for value in values), signed)
        return [Rated(HeatMap(voice("chart.classic"), voice("chart.safety_scale"), tiles))]
    safe, appeal = in_play.safe(rules), in_play.appeal(rules)
    safety = _tiles(variant.move_values(safe.vector, start, cells), signed)
    chances = _tiles(variant.appeal_values(appeal.vector, start, cells).clip(0), voice.percent)

    def rated(title: str, known: bool, tiles: list[Tile], scale: str, lack: str) -> Rated:
        shown = tiles if known else [Tile()] * len(cells)
        return Rated(HeatMap(voice(title), voice(scale if known else lack), shown), known)

    practised, studied = safe.notes.trained > 0, appeal.notes.games_rehearsed >= ENOUGH_GAMES
    return [
        rated("chart.safety", practised, safety, "chart.safety_scale", "chart.no_practice"),
        rated("chart.appeal", studied, chances, "chart.appeal_scale", "chart.too_few_games"),
    ]


def _describe(voice: Voice, rules: Rules, rated: Rated) -> str:
    title, caption, tiles = rated.heat
    if not rated.known:
        return f"{title}: {caption}."
    top = max(tiles)
    best = [c for c, tile in zip(Position(rules).legal_moves(), tiles, strict=True) if tile == top]
    if len(best) > MOST_NAMED:
        return voice("brain.alt_tie", title=title, count=len(best), value=top.label)
    return voice("brain.alt_best", title=title, cells=voice.cells(rules, best), value=top.label)


def openings(voice: Voice, in_play: WeightsInPlay, rules: Rules) -> Openings:
    """With gravity, a map is the bottom row."""
    title, maps = voice("chart.openings", board=voice.board(rules)), _maps(voice, in_play, rules)
    return Openings(
        " ".join([f"{title}.", *(_describe(voice, rules, rated) for rated in maps)]),
        partial(draw_heat_maps, title, rules.columns, [rated.heat for rated in maps]),
    )
