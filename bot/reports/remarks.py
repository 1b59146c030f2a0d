"""A finished game's remark, in words."""

from bot.domain.game import BOT, Game
from bot.domain.remark import Topic
from bot.domain.remarking import MISSED
from bot.reports.voice import Voice

# What the bot can say of its own moves. Said of a person's, most are something to practise.
OF_EITHER = (*MISSED.values(), Topic.FORK)
TO_PRACTISE = (*MISSED.values(), Topic.SAME_MISTAKE)
COUNTS = (Topic.BLOCKED_ALL, Topic.LENGTH)


def remark_lines(voice: Voice, game: Game) -> list[str]:
    """None for a game that was stored before there were remarks."""
    topic, side, number = game.remark
    if topic is None:
        return []
    person = game.player(side)
    if person.id == BOT and topic in OF_EITHER:
        return [voice(f"remark.own.{topic}", move=number)]
    figure = {"count" if topic in COUNTS else "move": number}
    text = voice(f"remark.{topic}", name=voice.person(person), **figure)
    if topic in TO_PRACTISE:
        command = "/coach" if voice.markdown else "`tinkertoe coach`"
        text += " " + voice("remark.see_coach", command=command)
    return [text]
