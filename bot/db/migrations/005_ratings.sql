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
