"""What people read of the pupil: under a game, and in a recap."""

from collections.abc import Sequence

from bot.db.database import Reader
from bot.games.commentary import name_moves
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.players.person import BOT
from bot.pupil import store
from bot.pupil.notes import LESSON, MILESTONES, PRACTICE
from bot.pupil.progress import Aim, Goal, next_goal
from bot.pupil.record import BEGINNER, RIVALS, UNBEATABLE
from bot.pupil.store import PupilKey
from learner.agents.levels import Level
from learner.game.rules import BOARDS, Rules, Side
from learner.pupil.lessons import Lesson

# Where a pupil always has more to learn.
LARGEST_BOARD = BOARDS["connect4"]


def game_lines(tr: Translator, game: Game) -> list[str]:
    if _awaits_study(game):
        return [tr.small(tr("pupil.studying"))]
    lines = []
    milestones = game.annotation(MILESTONES)
    if lesson := game.annotation(LESSON):
        lines.append(f"💡 {lesson_line(tr, game.rules, Lesson(*lesson))}")
    elif game.annotation(PRACTICE) and not milestones:
        lines.append(tr.small(tr("pupil.practised", count=game.annotation(PRACTICE))))
    if milestones:
        lines += milestone_lines(tr, game, milestones)
    return lines


def _awaits_study(game: Game) -> bool:
    """One that was stored only once is learned like an import, and its card is never edited."""
    has_ended_here = game.status is Status.FINISHED and game.revision > 0
    return game.level is Level.PUPIL and has_ended_here and game.annotation(PRACTICE) is None


def lesson_line(tr: Translator, rules: Rules, lesson: Lesson) -> str:
    new, old = _moves(tr, rules, lesson.new), _moves(tr, rules, [lesson.old])
    return tr(f"lesson.{lesson.kind}", move=lesson.ply + 1, new=new, old=old)


def _moves(tr: Translator, rules: Rules, cells: Sequence[int]) -> str:
    """The terminal names a move as it is typed."""
    if tr.markdown:
        return name_moves(tr, rules, *cells)
    return tr.either([tr.cell(rules, cell) for cell in cells])


def milestone_lines(tr: Translator, game: Game, milestones: Sequence[str]) -> list[str]:
    players = [game.player(side) for side in Side]
    names = " & ".join(tr.person(player) for player in players if player.id != BOT)
    lines = [tr("pupil.milestone", names=names, learned=tr.bold(milestone_names(tr, milestones)))]
    if UNBEATABLE in milestones:
        lines.append(tr("pupil.more_to_learn", board=tr.board_name(LARGEST_BOARD)))
    return lines


def milestone_names(tr: Translator, milestones: Sequence[str]) -> str:
    """Of the rivals, only the strongest is named."""
    weaker = [rival for rival in RIVALS if rival in milestones][:-1]
    return " · ".join(tr(f"milestone.{name}") for name in milestones if name not in weaker)


def rival_name(tr: Translator, rival: str) -> str:
    if rival == BEGINNER:
        return tr("rival.beginner")
    return tr("rival.level", level=tr(f"level.{rival}"))


def goal_line(tr: Translator, goal: Goal) -> str:
    shares = {"needed": tr.percent(goal.needed), "now": tr.percent(goal.now)}
    match goal.aim:
        case Aim.SKILL:
            return tr("goal.skill", skill=milestone_names(tr, [goal.name]), **shares)
        case Aim.SCORE:
            return tr("goal.score", rival=rival_name(tr, goal.name), **shares)
        case Aim.FIRST_MATCH:
            return tr("goal.first_match", rival=rival_name(tr, goal.name), needed=shares["needed"])
        case Aim.UNBEATABLE:
            return tr("goal.unbeatable", count=int(goal.now))
        case Aim.OTHER_BOARD:
            return tr("goal.other_board", board=tr.board_name(LARGEST_BOARD))


async def recap_lines(
    tr: Translator, reader: Reader, server: int, since: int, until: int
) -> list[str]:
    """A line for the board played most, and for any other where it reached something."""
    records, played = await store.load_records(reader, server), {}
    for rules, record in records.items():
        key = PupilKey(server, rules.name)
        began = max(since, await store.load_start(reader, key))
        if games := min(await store.count_games(reader, key, began, until), record.games):
            played[key] = games
    lines: list[str] = []
    for key in sorted(played, key=played.__getitem__, reverse=True):
        record = records[key.rules]
        reached = [
            name
            for name in record.learned()
            if name in record.milestones and since <= record.milestones[name].at < until
        ]
        if reached or not lines:
            line = tr("pupil.recap", count=played[key], board=tr.board_name(key.rules))
            if reached:
                line += " " + tr("pupil.learned", learned=milestone_names(tr, reached))
            lines.append(line)
            if record.skills:  # an earlier release's pupil has none before its first test
                lines.append(goal_line(tr, next_goal(record)))
    return lines
