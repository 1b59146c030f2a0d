"""What the bot knows of a board and of one person, in words and a picture."""

from functools import partial

import numpy as np

from bot.db.database import Reader
from bot.features.brain.lessons import last_game_line, weight_name
from bot.features.brain.picture import Figure, draw_heat_map, draw_weights
from bot.games.game import Game
from bot.locales.translator import Translator
from bot.pictures.canvas import Illustrated
from bot.training.checkpoints import CandidateMetadata
from bot.training.in_play import WeightsInPlay
from bot.training.memories import MemoryKey, load_memories
from bot.training.queue_store import load_effect
from bot.training.store import Kind, peek_metadata
from learner.agents.levels import Level
from learner.game.rules import Position, Rules
from learner.lms import Vector, Weights
from learner.people import opponent_model
from learner.variants import variant_for, variant_of

# Fewer than these are not worth a sentence.
ENOUGH_THREATS = 5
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
    practice, about_player, about_board = classic.trained, [lesson], []
    if variant_of(rules):
        draft = await peek_metadata(reader, rules, Kind.CANDIDATE, CandidateMetadata)
        (memory,) = await load_memories(reader, [MemoryKey(player, rules.name)])
        match = tr.bold(f"{tr('level.even')} {memory.skill.strength}")
        practice, replies = draft.trained or practice, len(memory.unpack().replies)
        about_player = [tr("brain.strength", level=match), lesson]
        about_player += [tr("brain.replies", count=replies)] if replies else []
        about_board = [_mastery(tr, in_play, rules), _missed_blocks(tr, brain.opponent_model)]
    about_board += [
        tr("brain.practice", games=tr.number(practice)),
        tr("brain.people", games=tr.number(classic.lessons - classic.lessons_at_reset)),
    ]
    title = tr.heading(tr("brain.title", board=tr.board_name(rules)))
    small = map(tr.small, filter(None, about_board))
    text = "\n".join([title, *filter(None, about_player), *small])
    at_classic = not variant_of(rules) or (last_game and last_game.level is Level.CLASSIC)
    if not at_classic and (mapped := _value_map(tr, brain.value.weights, rules, text)):
        return mapped
    bars = [
        (weight_name(tr, index), Figure(weight, tr.number(weight, 2, "+")))
        for index, weight in enumerate(brain.classic.tolist())
    ]
    alt_text = "; ".join(classic_weights(tr, brain.classic))
    return Illustrated(text, alt_text, partial(draw_weights, tr("brain.classic"), bars))


def classic_weights(tr: Translator, weights: Vector) -> list[str]:
    rows = (f"{weight_name(tr, i)}: {tr.number(w, 2, '+')}" for i, w in enumerate(weights))
    return [tr("brain.classic"), *rows]


def _mastery(tr: Translator, in_play: WeightsInPlay, rules: Rules) -> str:
    if not in_play.champion(rules).metadata.is_strong:
        return tr("brain.learning")
    return tr("brain.strong" if variant_for(rules).verifier else "brain.never_done")


def _missed_blocks(tr: Translator, people: opponent_model.OpponentModel) -> str:
    missed, seen = people.missed_blocks()
    line = tr("brain.missed_blocks", missed=tr.number(missed), blocks=tr.number(seen))
    return line if seen >= ENOUGH_THREATS else ""


def _value_map(tr: Translator, safe: Weights, rules: Rules, text: str) -> Illustrated | None:
    """V of each first move; if those are all alike, of each reply to the most testing one."""
    start, variant = Position(rules), variant_for(rules)

    def values(position: Position) -> Vector:
        return variant.network(safe).values(position, position.legal_moves())

    position, title = start, tr("brain.first_moves")
    if np.ptp(values(start)) < LEAST_SPREAD and not rules.gravity:
        position = min(map(start.play, start.legal_moves()), key=lambda p: values(p).mean())
        title = tr("brain.first_replies")
    if np.ptp(found := values(position)) < LEAST_SPREAD:
        return None
    tiles = [Figure(value, tr.percent((value + 1) / 2)) for value in found.tolist()]
    best = tr.cell(rules, position.legal_moves()[found.argmax()])
    alt_text = tr("brain.highest", title=title, cell=best, value=max(tiles).label)
    caption = tr("brain.expected_score")
    return Illustrated(text, alt_text, partial(draw_heat_map, position, title, caption, tiles))
