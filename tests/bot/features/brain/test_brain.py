"""What the other levels say that they have learned, and that it is true of what is stored."""

import re

import pytest

from bot.features.brain.lessons import game_lines
from bot.features.brain.text import classic_weights
from bot.locales.translator import Translator
from bot.training.memories import MemoryKey, load_memories
from learner.agents.levels import Level
from learner.game.rules import BOARDS
from tests.support.results import teach
from tests.support.table import ANN, sqlite_only

THREE = BOARDS["3x3"]


@sqlite_only
async def test_what_even_says_of_its_strength_is_what_it_stored_and_plays_at(table):
    said = set()
    for _ in range(10):
        game = await table.play_out()
        (memory,) = await load_memories(table.database, [MemoryKey(ANN.id, "3x3")])
        after, lines = memory.skill.strength, game_lines(Translator(), game)
        way = "try harder" if after > game.strength else "go gentler"
        line = f"Next time I will {way}, at {after}% strength."
        assert lines == [line] * (after != game.strength)
        said.add(way if lines else "nothing")
    assert {"try harder", "go gentler"} <= said
    assert (await table.start()).strength == after


@sqlite_only
async def test_classics_weights_are_shown_as_stored(table):
    await teach(table, 1, level=Level.CLASSIC)
    await table.in_play.refresh(table.database)
    weights = table.in_play.classic(THREE).vector
    report = classic_weights(Translator(), THREE, weights)
    shown = re.findall(r"w\d \(.*?\): ([-+][\d.]+)", report.alt_text)
    assert list(map(float, shown)) == pytest.approx(weights, abs=0.006) and len(set(shown)) > 1
    assert report.draw().startswith(b"\x89PNG")
