"""What the bot knows of a board and of one person, in words and a picture."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from bot.db.database import Reader
from bot.features.brain.lessons import last_game_line, weight_name
from bot.features.brain.picture import HeatMap, Tile, draw_heat_maps, draw_weights
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.training.checkpoints import DraftMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, load_memories
from bot.training.queue_store import load_effect
from bot.training.store import Kind, peek_metadata
from learner import habits
from learner.board import Position, Rules
from learner.brain import Brain, Level
from learner.model import Vector
from learner.variants import variant_for, variant_of

# Fewer examples than these are not worth a sentence, or a map.
ENOUGH_THREATS, ENOUGH_OPENINGS = 5, 20
# A map whose values of V are closer than this shows nothing.
LEAST_SPREAD = 0.25
# How many games back the front ends look for the asker's last one on a board.
RECENT = 20


async def brain_report(
    tr: Translator,
    reader: Reader,
    in_play: WeightsInPlay,
    rules: Rules,
    player: str = "",
    last_game: Game | None = None,
) -> Illustrated:
    """`last_game` is the player's, on this board."""
    await in_play.refresh(reader)
    brain, classic = in_play.brain(rules), in_play.classic(rules).metadata
    lesson = last_game and last_game_line(tr, last_game, await load_effect(reader, last_game))
    practice, about_player, about_board, maps = classic.trained, [lesson], [], []
    if variant_of(rules):
        draft = await peek_metadata(reader, rules, Kind.DRAFT, DraftMetadata)
        (memory,) = await load_memories(reader, [MemoryKey(player, rules.name)])
        match = tr.bold(f"{tr('level.even')} {memory.skill.strength}")
        practice, replies = draft.trained or practice, len(memory.unpack().traces)
        about_player = [tr("brain.strength", level=match), lesson]
        about_player += [tr("brain.replies", count=replies)] if replies else []
        about_board = [_mastery(tr, in_play, rules), _missed_blocks(tr, brain.habits)]
        maps = [*_value_maps(tr, brain, rules), *_opening_maps(tr, brain, rules)]
    about_board += [
        tr("brain.practice", games=tr.number(practice)),
        tr("brain.people", games=tr.number(classic.lessons - classic.lessons_at_reset)),
    ]
    title = tr.heading(tr("brain.title", board=tr.board_name(rules)))
    small = map(tr.small, filter(None, about_board))
    text = "\n".join([title, *filter(None, about_player), *small])
    if maps and not (last_game and last_game.level is Level.CLASSIC):
        alt_text = " ".join(_describe(tr, rules, heat) for heat in maps)
        return Illustrated(text, alt_text, partial(draw_heat_maps, rules.columns, maps))
    bars = [
        (weight_name(tr, index), Tile(weight, tr.number(weight, 2, "+")))
        for index, weight in enumerate(brain.classic.tolist())
    ]
    alt_text = "; ".join(classic_weights(tr, brain.classic))
    return Illustrated(text, alt_text, partial(draw_weights, tr("brain.classic"), bars))


def classic_weights(tr: Translator, weights: Vector) -> list[str]:
    rows = (f"{weight_name(tr, i)}: {tr.number(w, 2, '+')}" for i, w in enumerate(weights))
    return [tr("brain.classic"), *rows]


def _mastery(tr: Translator, in_play: WeightsInPlay, rules: Rules) -> str:
    if not in_play.safe(rules).metadata.is_strong:
        return tr("brain.learning")
    return tr("brain.strong" if variant_for(rules).adversary else "brain.never_done")


def _missed_blocks(tr: Translator, people: Vector) -> str:
    missed, seen = habits.missed_blocks(people)
    line = tr("brain.missed_blocks", missed=tr.number(missed), blocks=tr.number(seen))
    return line if seen >= ENOUGH_THREATS else ""


def _value_maps(tr: Translator, brain: Brain, rules: Rules) -> Iterator[HeatMap]:
    """V of each first move; if those are all alike, of each reply to the most testing one."""
    start, variant = Position(rules), variant_for(rules)

    def values(position: Position) -> Vector:
        return variant.move_values(brain.safe, position, position.legal_moves())

    position, title = start, tr("brain.first_moves")
    if np.ptp(values(start)) < LEAST_SPREAD and not rules.gravity:
        position = min(map(start.play, start.legal_moves()), key=lambda p: values(p).mean())
        title = tr("brain.first_replies")
    if np.ptp(found := values(position)) >= LEAST_SPREAD:
        tiles = [Tile(value, tr.percent((value + 1) / 2)) for value in found.tolist()]
        for cell in position.moves:
            tiles.insert(cell, Tile(None, "X"))
        yield HeatMap(title, tr("brain.expected_score"), tiles)


def _opening_maps(tr: Translator, brain: Brain, rules: Rules) -> Iterator[HeatMap]:
    start = Position(rules)
    if habits.times_seen(brain.habits, start) >= ENOUGH_OPENINGS:
        chances = habits.move_chances(brain.habits, start).values()
        tiles = [Tile(chance / max(chances), tr.percent(chance)) for chance in chances]
        yield HeatMap(tr("brain.openings"), tr("brain.expected_share"), tiles)


def _describe(tr: Translator, rules: Rules, heat: HeatMap) -> str:
    tiles = dict(zip(Position(rules).legal_moves(), heat.tiles, strict=True))
    top = max(tiles, key=lambda cell: -2 if (value := tiles[cell].value) is None else value)
    return tr("brain.highest", title=heat.title, cell=tr.cell(rules, top), value=tiles[top].label)
