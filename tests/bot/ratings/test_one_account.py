"""Whatever happens on a server, everything that shows a rating tells the same story.

The test keeps its own notes, from the words that players are shown.
"""

import asyncio
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bot.db.schema import open_database
from bot.features.rankings.picture import load_graph
from bot.features.rankings.stats import Subject, record_of
from bot.features.rankings.text import Leaderboard, podium_of, table_of
from bot.features.settings.recap import recap_of
from bot.features.settings.store import SeasonEnd, end_season
from bot.games.game import Game, Status
from bot.locales.translator import Translator
from bot.players.person import EVERYWHERE, THE_BOT, Person
from bot.ratings import quotas
from bot.ratings.ageing import age_standings
from bot.ratings.enrolment import join_global, set_removed
from bot.ratings.leaderboards import load_page, load_week_page
from bot.ratings.standings import Ladder, Quarter
from bot.ratings.text import rating_lines, season_winners
from bot.runtime.clock import DAY, SECOND
from bot.runtime.config import Settings
from learner.agents.levels import Level
from tests.support.results import DRAWS, LOSSES, WINS
from tests.support.table import HERE, SERVER, Table, forget

TR = Translator()
PEOPLE = [Person(str(n), name, name) for n, name in enumerate(["Ann", "Ben", "Cat", "Dan"], 1)]
FINALS = {1: WINS, 0: DRAWS, -1: LOSSES}
ROW = re.compile(r"(?m)^#(\d+) (.+?) · \+?(\d+)\??(?: · (\d+)W (\d+)D (\d+)L)?$")

PERSON = st.sampled_from(PEOPLE)
OPPONENT = st.sampled_from([*PEOPLE, Level.EASY, Level.MEDIUM, Level.MASTER])
RESULTS = st.sampled_from([(1,), (0,), (-1,), (-1,) * 11, (1, -1, 1, 0) * 3, (1, 1, 1)])
PLAY = st.tuples(st.just("play"), PERSON, OPPONENT, RESULTS)
WAIT = st.tuples(st.just("wait"), st.sampled_from([1, 3, 6, 8, 70, 740]))
OTHER = st.tuples(st.sampled_from(["remove", "restore", "delete", "new_season"]), PERSON)
HISTORIES = st.lists(st.tuples(PLAY, PLAY, WAIT | OTHER), min_size=4, max_size=6)


class Server:
    def __init__(self, database):
        self.table, self.database = Table(database), database
        self.season, self.games = 1, 0
        self.seen = Counter()
        # By name: the day, and the all-time rating before and after, of each game rated here.
        self.changes = defaultdict(list)
        # By name: the result of each game here, and whether its card showed a rating.
        self.results = defaultdict(list)
        # By season: the places and figures that were announced, and its last table.
        self.announced = {}

    async def text(self, ladder, week=False):
        page = await (load_week_page if week else load_page)(self.database, ladder, 1)
        shown = Leaderboard(ladder, page, is_week=week)
        return await table_of(TR, self.database, shown, self.table.now)

    async def rows(self, ladder, week=False):
        """Each row's name, with its place, figure, wins, draws and losses."""
        found = ROW.findall(await self.text(ladder, week))
        return [(name, [int(n) for n in (place, *rest) if n]) for place, name, *rest in found]

    async def figure(self, person, season):
        """Even of someone whom the table hides."""
        page = await load_page(self.database, Ladder(SERVER, season=season), 1, person.id)
        return page.own.figure if page.own else 800

    async def play(self, person, opponent, results):
        if opponent != person:
            for result in results:
                await self.play_one(person, opponent, result)

    async def play_one(self, x, opponent, result):
        self.table.now += SECOND
        self.games += 1
        level = opponent if isinstance(opponent, Level) else None
        seats = {x: result} if level else {x: result, opponent: -result}
        final = FINALS[result][self.games % 7]  # so some lines come again
        game = Game(f"{self.games}", final.rules, level, x, THE_BOT if level else opponent, None)
        game = game._replace(place=HERE, rated=level is not Level.EASY, started_at=self.table.now)
        (game,) = await self.table.context.results.save([game._replace(status=Status.RUNNING)])
        before = {p: [await self.figure(p, season) for season in (0, self.season)] for p in seats}
        standings = await self.standings()
        game = await self.table.service.close(
            game._replace(moves=final.moves), Status.FINISHED, final.outcome
        )
        card = "\n".join(rating_lines(TR, game))
        if "→" not in card:
            self.seen[game.eligibility.counting] += 1
            here_only = "only globally" in card
            assert await self.standings(here_only) == [
                row for row in standings if row[0] == SERVER or not here_only
            ]
        else:
            rows = dict(await self.rows(Ladder(SERVER, season=self.season)))
            named = f" in season {self.season}" if self.season > 1 else ""
            for person in seats:
                line = re.search(rf"of {person.name}{named}: (\d+) → (\d+)(?: · #(\d+))?", card)
                assert int(line[1]) == before[person][1]
                if line[3]:
                    assert [int(line[3]), int(line[2])] == rows[person.name][:2]
                else:  # away for two years, and this game could not move the rating
                    assert person.name not in rows and line[1] == line[2]
                after = await self.figure(person, 0)
                self.changes[person.name].append((self.table.now // DAY, before[person][0], after))
        for person, theirs in seats.items():
            self.results[person.name].append((theirs, "→" in card))

    async def standings(self, here_only=False):
        rows = await self.database.fetch("SELECT server, * FROM standings ORDER BY ladder, player")
        return [row for row in rows if row[0] == SERVER or not here_only]

    async def wait(self, days):
        self.table.now += days * DAY
        while await age_standings(self.database, self.table.now):
            pass

    async def remove(self, person):
        await set_removed(self.database, person.id, SERVER, True)

    async def restore(self, person):
        await set_removed(self.database, person.id, SERVER, False)

    async def delete(self, person):
        await forget(self.table.service, person)
        self.changes.pop(person.name, None), self.results.pop(person.name, None)
        self.table.now += SECOND
        await join_global(self.database, person, True, self.table.now)

    async def new_season(self, _):
        ladder = Ladder(SERVER, season=self.season)
        rows = await self.rows(ladder)
        podium = podium_of(TR, await load_page(self.database, ladder, 1))
        await end_season(self.database, SeasonEnd(SERVER, self.season, 1, "en", self.table.now))
        announcement = await season_winners(TR, self.database, SERVER, self.season)
        self.announced[self.season] = [numbers for _, numbers in rows]
        self.season += 1
        winners = [name for name, (place, _, won, drawn, _) in rows if place == 1 and won + drawn]
        assert bool(winners) == bool(announcement) == bool(podium)
        if winners:
            self.seen["winner"] += 1
            assert announcement[1].startswith(f"🥇 {', '.join(winners)} · {rows[0][1][1]}")
            assert podium.draw.args[0].name == winners[0]
            following = await self.text(Ladder(SERVER, season=self.season))
            assert f"Winner of season {ladder.season}: {', '.join(winners)}" in following

    async def check_tables(self):
        quarter = Quarter.at(self.table.now).season
        ladders = [Ladder(SERVER, season=season) for season in range(self.season + 1)]
        for ladder in *ladders, Ladder(SERVER, "3x3"), Ladder(EVERYWHERE, season=quarter):
            rows = [numbers for _, numbers in await self.rows(ladder)]
            has_scored = [won + drawn > 0 for _, _, won, drawn, _ in rows]
            assert has_scored == sorted(has_scored, reverse=True)
            self.seen["loser"] += len(set(has_scored)) == 2
            if ladder.server == SERVER and ladder.season in self.announced:
                assert rows == self.announced[ladder.season]
            # Between two lines that explain themselves, the figures only fall.
            for paragraph in (await self.text(ladder)).split("\n\n"):
                figures = [int(row[2]) for row in ROW.findall(paragraph)]
                assert figures == sorted(figures, reverse=True)

    async def check_records(self):
        all_time = dict(await self.rows(Ladder(SERVER)))
        in_season = dict(await self.rows(Ladder(SERVER, season=self.season)))
        for person in PEOPLE:
            name, subject = person.name, Subject(person, Ladder(SERVER))
            stats = await record_of(TR, self.table.context, self.database, subject)
            named = [("All-time rating", all_time)]
            if self.season > 1:
                named.append((f"Rating in season {self.season}", in_season))
            for title, rows in named:
                if name in rows:
                    assert re.search(rf"{title}: {rows[name][1]}\?? · #{rows[name][0]}\n", stats)
            rated = [result for result, is_rated in self.results[name] if is_rated]
            if name in all_time:
                assert all_time[name][2:] == [rated.count(result) for result in (1, 0, -1)]
            unrated = re.search(r"leaves out (\d+)", stats)
            assert int(unrated[1] if unrated else 0) == len(self.results[name]) - len(rated)

            points = await load_graph(self.database, person.id, Ladder(SERVER), self.table.now)
            moved = [(old, new) for _, old, new in self.changes[name] if old != new]
            if moved:
                today = await self.figure(person, 0)
                self.seen["idle"] += today != moved[-1][1]
                shown = [figure for change in moved for figure in change]
                assert points[-1].rating == today
                assert set(shown) <= {point.rating for point in points}

    async def check_week(self):
        today, listed = self.table.now // DAY, dict(await self.rows(Ladder(SERVER)))
        gains = {
            name: sum(new - old for day, old, new in self.changes[name] if day > today - 7)
            for name in listed
        }
        rows = await self.rows(Ladder(SERVER), week=True)
        assert {name: gain for name, (_, gain) in rows} == {n: g for n, g in gains.items() if g > 0}
        recap = "\n".join(await recap_of(TR, self.table.context, SERVER, (today + 1) * DAY))
        improved = re.search(r"Most improved: (.+), all-time rating \+(\d+)", recap)
        assert bool(improved) == bool(rows)
        if rows:
            self.seen["week"] += 1
            leaders = {name for name, (place, _) in rows if place == 1}
            assert (set(improved[1].split(", ")), int(improved[2])) == (leaders, rows[0][1][1])


async def live_through(history):
    with tempfile.TemporaryDirectory() as directory:
        async with open_database(Settings(Path(directory))) as database:
            server = Server(database)
            for person in PEOPLE:
                await join_global(database, person, True, server.table.now)
            for steps in history:
                for action, *details in steps:
                    await getattr(server, action)(*details)
                await server.check_tables()
                await server.check_records()
                await server.check_week()
            return server.seen


def test_every_account_of_a_rating_agrees(monkeypatch):
    monkeypatch.setattr(quotas, "SAME_PERSON", quotas.SAME_PERSON._replace(limit=4))
    seen = Counter()

    @settings(max_examples=14, phases=[Phase.generate])
    @given(HISTORIES)
    def check(history):
        seen.update(asyncio.run(live_through(history)))

    check()
    cases = "casual", "same_person", "not_here", "winner", "loser", "idle", "week"
    assert all(seen[case] for case in cases), seen
