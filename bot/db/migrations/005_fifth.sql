-- Damaged rows

-- Each as it was found, so that setting it aside loses nothing. `original` is JSON.
CREATE TABLE damaged_rows (
    table_name TEXT NOT NULL,
    row_key TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    server BIGINT NOT NULL,
    problem TEXT NOT NULL,
    original TEXT NOT NULL,
    mended INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (table_name, row_key, found_at)
);

-- Learning

-- Finished games that a learner has yet to take: `Learner` in bot/training/queue.py. A game is
-- `live` if it was played here just now. `teachers` are the sides whose habits count.
CREATE TABLE learning_queue (
    learner TEXT NOT NULL,
    game TEXT NOT NULL,
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    finished_at BIGINT NOT NULL,
    live INTEGER NOT NULL,
    teachers TEXT NOT NULL,
    PRIMARY KEY (learner, game)
) /* WITHOUT ROWID */;
CREATE INDEX learning_queue_in_order ON learning_queue (learner, finished_at, game);
CREATE INDEX learning_queue_by_pupil ON learning_queue (learner, server, board, finished_at, game);
INSERT INTO learning_queue
SELECT 'classic', id, server, board, finished_at, 0, teachers FROM lessons JOIN games ON id = game;
INSERT INTO learning_queue
SELECT 'pupil', game, server, board, finished_at, 0, '' FROM pupil_queue;
DROP TABLE lessons;
DROP TABLE pupil_queue;

-- The pupil

-- When a manager last started a pupil afresh. Earlier games are no part of it.
CREATE TABLE pupil_starts (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    PRIMARY KEY (server, board)
);

-- How often each teacher has beaten it. A teacher's earlier wins count, up to the games taught.
ALTER TABLE pupil_teachers ADD COLUMN lessons INTEGER NOT NULL DEFAULT 0;
UPDATE pupil_teachers SET lessons = wins.count
FROM (
    SELECT CASE result WHEN 'x' THEN x ELSE o END AS winner, server, board, COUNT(*) AS count
    FROM games
    WHERE level = 'pupil' AND ended = 'line'
        AND id NOT IN (SELECT game FROM learning_queue WHERE learner = 'pupil')
    GROUP BY 1, 2, 3
) AS wins
WHERE wins.winner = pupil_teachers.player
    AND wins.server = pupil_teachers.server
    AND wins.board = pupil_teachers.board;
UPDATE pupil_teachers SET lessons = games WHERE lessons > games;

-- Every pupil has its first matches against the levels to play.
UPDATE pupils SET test_due = 1;

-- Ratings

-- Unrated games were added to a standing's wins, draws and losses, and now come off again. A
-- standing that is still open holds its player's latest games there, so its size says which.
CREATE TEMPORARY TABLE unrated_results AS
WITH affected AS (
    SELECT x AS player FROM games WHERE stakes LIKE '["same%'
    UNION SELECT o FROM games WHERE stakes LIKE '["same%'
), seats AS (
    SELECT x AS player, 'x' AS side, server, board, result, stakes, finished_at, id FROM games
    WHERE status = 'finished' AND rated = 1 AND x <> 'bot' AND x IN (SELECT player FROM affected)
    UNION ALL SELECT o, 'o', server, board, result, stakes, finished_at, id FROM games
    WHERE status = 'finished' AND rated = 1 AND o <> 'bot' AND o IN (SELECT player FROM affected)
), latest_quarter AS (
    SELECT MAX(SUBSTR(ladder, LENGTH(ladder) - 4)) AS season FROM standings
    WHERE server = 0 AND ladder NOT LIKE '%/0'
), tallied AS (
    SELECT s.player, s.ladder, side, result, stakes, s.won + s.drawn + s.lost AS games,
        ROW_NUMBER() OVER (PARTITION BY s.player, s.ladder ORDER BY finished_at DESC, id DESC) AS age
    FROM standings s JOIN seats ON seats.player = s.player
    WHERE (s.server = 0 OR s.server = seats.server AND stakes NOT LIKE '["not_here"%')
        AND (s.ladder LIKE '%/all/%' OR s.ladder LIKE '%/' || seats.board || '/%')
        AND (s.ladder LIKE '%/0' OR s.ladder LIKE '%/' || CASE s.server
            WHEN 0 THEN (SELECT season FROM latest_quarter)
            ELSE CAST(COALESCE((SELECT season FROM servers WHERE servers.id = s.server), 1) AS TEXT)
        END)
)
SELECT player, ladder,
    SUM(CAST(result = side AS INTEGER)) AS won,
    SUM(CAST(result = 'draw' AS INTEGER)) AS drawn,
    SUM(CAST(result NOT IN (side, 'draw') AS INTEGER)) AS lost
FROM tallied WHERE age <= games AND stakes LIKE '["same%' GROUP BY player, ladder;
UPDATE standings SET
    won = standings.won - u.won, drawn = standings.drawn - u.drawn, lost = standings.lost - u.lost,
    score = score % 100000 + CASE
        WHEN standings.won + standings.drawn + standings.lost - u.won - u.drawn - u.lost >= 10
        THEN 100000 ELSE 0 END
FROM unrated_results u
WHERE u.player = standings.player AND u.ladder = standings.ladder
    AND u.won <= standings.won AND u.drawn <= standings.drawn AND u.lost <= standings.lost;
DROP TABLE unrated_results;

-- `score` is the figure, plus 100000 times the `Group` in bot/ratings/standings.py. Those who only
-- lost now come last, as in a season's announcement. A season that ended before format 4 was in
-- the order of its figures alone, and stays one group.
UPDATE standings SET score = score + 100000 WHERE score < 100000 AND ladder IN (
    SELECT ladder FROM standings WHERE won + drawn + lost >= 10 AND score < 100000
        AND server <> 0 AND ladder NOT LIKE '%/0'
        AND ladder NOT LIKE '%/' || COALESCE((SELECT season FROM servers WHERE id = server), 1)
);
UPDATE standings SET score = CASE won + drawn WHEN 0 THEN score % 100000 ELSE score + 100000 END;
DELETE FROM score_counts;
INSERT INTO score_counts
SELECT ladder, score, COUNT(*) FROM standings WHERE listed = 1 GROUP BY ladder, score;

-- `best` is the highest figure so far that was not a newcomer's, or 0. A row of the history is a
-- change from `previous` to `rating`, with the best that came before it.
ALTER TABLE standings ADD COLUMN best INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rating_history ADD COLUMN previous INTEGER NOT NULL DEFAULT 0;
ALTER TABLE rating_history ADD COLUMN best INTEGER NOT NULL DEFAULT 0;
UPDATE standings SET best = COALESCE((
    SELECT MAX(h.rating * h.settled) FROM rating_history h
    WHERE h.player = standings.player AND h.ladder = standings.ladder
), 0);
UPDATE rating_history SET previous = earlier.previous, best = earlier.best FROM (
    SELECT player, ladder, moment,
        COALESCE(LAG(rating) OVER theirs, rating) AS previous,
        COALESCE(MAX(rating * settled) OVER (
            PARTITION BY player, ladder ORDER BY moment ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), 0) AS best
    FROM rating_history WINDOW theirs AS (PARTITION BY player, ladder ORDER BY moment)
) AS earlier
WHERE earlier.player = rating_history.player AND earlier.ladder = rating_history.ladder
    AND earlier.moment = rating_history.moment;
ALTER TABLE rating_history DROP COLUMN settled;

-- The changes of the last seven days, added up: `Week` in bot/ratings/standings.py. `week_began` is
-- the day of the first of them. Once that is too long ago, as 0 is, they are added up again.
ALTER TABLE standings ADD COLUMN week_began INTEGER;
ALTER TABLE standings ADD COLUMN week_group INTEGER NOT NULL DEFAULT 3;
ALTER TABLE standings ADD COLUMN week_gain INTEGER NOT NULL DEFAULT 0;
UPDATE standings SET week_began = 0
WHERE ladder LIKE '%/0' AND played_on > (SELECT MAX(played_on) FROM standings) - 7;
CREATE INDEX standings_by_week ON standings (week_began) WHERE week_began IS NOT NULL;
-- With `listed` in it, SQLite counts from the index alone.
CREATE INDEX standings_by_gain ON standings (ladder, week_group, week_gain, player, listed)
    WHERE listed = 1 AND week_gain > 0;

-- Settings

CREATE INDEX players_removed ON players (server) WHERE listed = 0 AND server <> 0;
-- Whether the bot may post is now read from its permissions.
UPDATE recaps SET state = 'waiting' WHERE state = 'refused';

-- Events

-- The message that invited people, which is changed when the event ends.
ALTER TABLE events ADD COLUMN message BIGINT NOT NULL DEFAULT 0;

-- Self-play

CREATE INDEX learning_queue_for_rounds ON learning_queue (board, finished_at, game)
    WHERE learner = 'network';

-- The network takes the games that no learner has had yet, and the games that `master` lost on
-- each board where some were still to be drilled. `lost_lines` has them only turned or mirrored.
INSERT INTO learning_queue (learner, game, server, board, finished_at, live, teachers)
SELECT 'network', id, server, board, finished_at, 0, '' FROM games
WHERE status = 'finished' AND board IN ('3x3', '4x4', '5x5', 'vanishing', 'connect4') AND (
    id IN (SELECT game FROM learning_queue WHERE learner = 'classic')
    OR board IN (SELECT board FROM lost_lines WHERE drilled = 0)
        AND level = 'master' AND ended = 'line' AND CASE result WHEN 'x' THEN o ELSE x END = 'bot'
);
DROP TABLE lost_lines;

-- Privacy

-- Prize roles that Discord has yet to take from people who have deleted their data. `member` is
-- their id, which Discord needs. It is not called `player`, so that the deletion leaves it.
CREATE TABLE roles_to_take (
    server BIGINT NOT NULL,
    role BIGINT NOT NULL,
    member TEXT NOT NULL,
    since BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (server, role, member)
) /* WITHOUT ROWID */;

-- Games

-- How many of the first moves were set up by "Try it again", and not played.
ALTER TABLE games ADD COLUMN set_up INTEGER NOT NULL DEFAULT 0;
