-- The chart

-- The bot's results against each server's people, counted again from the games. `moment` begins
-- a minute, or a day (UTC) for older games.
DROP TABLE tallies;
CREATE TABLE tallies (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    moment BIGINT NOT NULL,
    level TEXT NOT NULL,
    won BIGINT NOT NULL,
    drawn BIGINT NOT NULL,
    lost BIGINT NOT NULL,
    PRIMARY KEY (server, board, moment, level)
) /* WITHOUT ROWID */;
INSERT INTO tallies
SELECT server, board, moment, level, SUM(won), SUM(drawn), SUM(1 - won - drawn) FROM (
    SELECT server, board, level,
        finished_at - finished_at % CASE
            WHEN finished_at / 86400000 < (SELECT MAX(finished_at) FROM games) / 86400000 - 1
            THEN 86400000 ELSE 60000 END AS moment,
        CAST(result = CASE x WHEN 'bot' THEN 'x' ELSE 'o' END AS INTEGER) AS won,
        CAST(result = 'draw' AS INTEGER) AS drawn
    FROM games WHERE status = 'finished' AND 'bot' IN (x, o)
) AS results GROUP BY server, board, moment, level;
CREATE INDEX tallies_by_minute ON tallies (moment) WHERE moment % 86400000 <> 0;

-- Servers

-- `3x3` was stored whether it was chosen or not. With no board, a game takes its player's last.
UPDATE servers SET board = '' WHERE board = '3x3';

-- Learning

-- Whether self-play has gone over the line since it was last lost.
ALTER TABLE lost_lines ADD COLUMN drilled INTEGER NOT NULL DEFAULT 1;
INSERT INTO lost_lines SELECT board, moves, 0, 0 FROM drills WHERE board <> ''
    ON CONFLICT (board, moves) DO UPDATE SET drilled = 0;
DROP TABLE drills;
DROP TABLE lesson_effects;

-- Connect Four has no best response. Those weights were derived from the opponent model.
DELETE FROM weights WHERE scheme = 'connect4-lines-1';

-- Reminders

-- Those that are on show. Each is deleted once its game has left this revision.
CREATE TABLE reminders (
    message BIGINT PRIMARY KEY,
    channel BIGINT NOT NULL,
    server BIGINT NOT NULL,
    route BIGINT NOT NULL,
    game TEXT NOT NULL,
    revision INTEGER NOT NULL
);

-- The pupil

-- Each server's pupil on each board that it has played. `weights` are float32, `replay` has a byte
-- for each move, and `record` is JSON: `PupilRecord` in bot/features/pupil/rules.py.
CREATE TABLE pupils (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    test_due INTEGER NOT NULL,
    scheme TEXT NOT NULL,
    record TEXT NOT NULL,
    weights BYTEA NOT NULL,
    replay BYTEA NOT NULL,
    PRIMARY KEY (server, board)
);
CREATE INDEX pupils_to_test ON pupils (server, board) WHERE test_due = 1;

-- Finished games that their pupil has yet to learn: to begin with, the latest of each history.
CREATE TABLE pupil_queue (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    finished_at BIGINT NOT NULL,
    game TEXT NOT NULL,
    PRIMARY KEY (server, board, finished_at, game)
) /* WITHOUT ROWID */;
INSERT INTO pupil_queue SELECT server, board, finished_at, id FROM (
    SELECT server, board, finished_at, id,
        ROW_NUMBER() OVER (PARTITION BY server, board ORDER BY finished_at DESC, id DESC) AS age
    FROM games
    WHERE status = 'finished' AND board IN ('3x3', '4x4', '5x5', 'vanishing', 'connect4')
) AS history WHERE age <= 2000;

-- How many of its games each person played.
CREATE TABLE pupil_teachers (
    player TEXT NOT NULL,
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    games INTEGER NOT NULL,
    taught_at BIGINT NOT NULL,
    PRIMARY KEY (player, server, board)
) /* WITHOUT ROWID */;
CREATE INDEX pupil_teachers_by_pupil ON pupil_teachers (server, board);
INSERT INTO pupil_teachers SELECT player, server, board, COUNT(*), MAX(finished_at) FROM (
    SELECT CASE side WHEN 'x' THEN x ELSE o END AS player, q.server, q.board, q.finished_at
    FROM pupil_queue q JOIN games ON id = game, (SELECT 'x' AS side UNION SELECT 'o') AS sides
) AS seats WHERE player NOT IN ('bot', 'deleted') GROUP BY player, server, board;

-- Ratings

CREATE INDEX IF NOT EXISTS games_by_server ON games (server, finished_at) WHERE status = 'finished';

-- The games themselves say which levels a person has beaten.
DROP TABLE victories;

-- `score` puts those with ten games above the rest. A season that has ended keeps its order.
UPDATE standings SET ages_on = NULL WHERE server <> 0 AND ladder NOT LIKE '%/0'
    AND ladder NOT LIKE '%/' || (SELECT season FROM servers WHERE id = server);
UPDATE standings SET score = score + 100000 WHERE won + drawn + lost >= 10 AND (
    server = 0 OR ladder LIKE '%/0'
    OR ladder LIKE '%/' || COALESCE((SELECT season FROM servers WHERE id = server), 1)
);
DELETE FROM score_counts;
INSERT INTO score_counts
SELECT ladder, score, COUNT(*) FROM standings WHERE listed = 1 GROUP BY ladder, score;

-- The day to which ratings were last aged. From one far ahead, what a wrong clock did is undone.
INSERT INTO shared_facts SELECT 'ratings aged to', '999999'
WHERE EXISTS (SELECT 1 FROM standings WHERE idle_months > 0);

-- A person's displayed rating over time, on each all-time ladder. A newcomer's is not `settled`.
CREATE TABLE rating_history (
    player TEXT NOT NULL,
    ladder TEXT NOT NULL,
    moment BIGINT NOT NULL,
    server BIGINT NOT NULL,
    rating INTEGER NOT NULL,
    settled INTEGER NOT NULL,
    PRIMARY KEY (player, ladder, moment)
) /* WITHOUT ROWID */;
CREATE INDEX rating_history_by_time ON rating_history (ladder, moment, player);

-- Those whose history is still to be rebuilt from their games.
CREATE TABLE missing_histories (
    player TEXT PRIMARY KEY
) /* WITHOUT ROWID */;
INSERT INTO missing_histories SELECT DISTINCT player FROM standings;

-- Each server that wants a recap: where, and the end of the week that is to be posted next.
CREATE TABLE recaps (
    server BIGINT PRIMARY KEY,
    channel BIGINT NOT NULL,
    locale TEXT NOT NULL,
    week_ends BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    state TEXT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX recaps_due ON recaps (due_at);

-- Events

-- The sum of each player's card. `place` is 0 until the event is over.
CREATE TABLE event_totals (
    event TEXT NOT NULL,
    player TEXT NOT NULL,
    server BIGINT NOT NULL,
    points INTEGER NOT NULL DEFAULT 0,
    games INTEGER NOT NULL DEFAULT 0,
    last_scored BIGINT NOT NULL DEFAULT 0,
    place INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (event, player)
) /* WITHOUT ROWID */;
CREATE INDEX event_totals_in_order ON event_totals (event, points, games, last_scored, player);
CREATE INDEX event_totals_by_player ON event_totals (player);
INSERT INTO event_totals (event, player, server) SELECT DISTINCT event, player, server FROM event_games;

-- `removals` is a checksum of who was removed from the server when the totals were last counted.
-- `podium` is the winners' points, and null until the result is final.
ALTER TABLE events ADD COLUMN removals BIGINT;
ALTER TABLE events ADD COLUMN podium TEXT;
UPDATE events SET due_at = ends_at WHERE due_at IS NULL;
CREATE INDEX removals_by_server ON removals (server);

-- Puzzles

-- The days on which someone solved the daily puzzle on a server. It does not say who.
CREATE TABLE puzzle_days (
    server BIGINT NOT NULL,
    day INTEGER NOT NULL,
    PRIMARY KEY (server, day)
) /* WITHOUT ROWID */;

-- Games

-- A remark is one of a game's annotations. It has only letters, digits, spaces and underscores.
UPDATE games SET annotations = '{"remark":"' || remark || '"'
    || CASE annotations WHEN '' THEN '}' ELSE ',' || SUBSTR(annotations, 2) END
    WHERE remark <> '';
ALTER TABLE games DROP COLUMN remark;
