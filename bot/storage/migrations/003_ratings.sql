-- On server 0, the name that may be shown outside a server. An older `name` may be a nickname.
ALTER TABLE players ADD COLUMN account TEXT NOT NULL DEFAULT '';
-- Those who have joined the global ranking keep their name there, until they are next seen.
UPDATE players SET account = name WHERE server = 0 AND listed = 1;
ALTER TABLE players ADD COLUMN most_wins_in_a_row INTEGER NOT NULL DEFAULT 0;

-- The levels that each person has beaten.
CREATE TABLE victories (
    player TEXT NOT NULL,
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    level TEXT NOT NULL,
    PRIMARY KEY (player, server, board, level)
) /* WITHOUT ROWID */;

-- Both are filled from the games so far: a seat for each person, on their server and on server 0.
CREATE TEMPORARY TABLE seats AS
SELECT CASE side WHEN 'x' THEN x ELSE o END AS player, server * here AS server, board, level,
    CAST(result = side AS INTEGER) AS won, finished_at, id
FROM games, (SELECT 'x' AS side UNION SELECT 'o') AS sides,
    (SELECT 0 AS here UNION SELECT 1) AS scopes
WHERE status = 'finished' AND (here = 0 OR server <> 0)
    AND CASE side WHEN 'x' THEN x ELSE o END NOT IN ('bot', 'deleted');
INSERT INTO victories
SELECT DISTINCT player, server, board, level FROM seats WHERE won = 1 AND level IS NOT NULL;
UPDATE players SET most_wins_in_a_row = best.wins FROM (
    SELECT player, server, MAX(wins) AS wins FROM (
        SELECT player, server, SUM(won) AS wins FROM (
            SELECT player, server, won,
                SUM(1 - won) OVER (PARTITION BY player, server ORDER BY finished_at, id) AS run
            FROM seats
        ) AS numbered GROUP BY player, server, run
    ) AS runs GROUP BY player, server
) AS best WHERE best.player = players.id AND best.server = players.server;
DROP TABLE seats;

-- `score` becomes the figure shown, and `listed` says only whether the row is on its table.
-- Days count from 1970. `ages_on` is null once time no longer changes the row.
ALTER TABLE standings ADD COLUMN played_on INTEGER NOT NULL DEFAULT 0;
ALTER TABLE standings ADD COLUMN idle_months INTEGER NOT NULL DEFAULT 0;
ALTER TABLE standings ADD COLUMN ages_on INTEGER;
UPDATE standings SET
    score = score - CASE WHEN won + drawn + lost >= 10 THEN 100000 ELSE 0 END,
    volatility = CASE WHEN volatility > 0.08 THEN 0.08 ELSE volatility END,
    played_on = COALESCE((
        SELECT MAX(moment) FROM (
            SELECT MAX(finished_at) AS moment FROM games WHERE x = player AND x <> 'bot'
            UNION ALL SELECT MAX(finished_at) FROM games WHERE o = player AND o <> 'bot'
        ) AS latest
    ), 0) / 86400000;
UPDATE standings SET rating = 4000, deviation = 350, score = 3300 WHERE rating > 4000;
UPDATE standings SET rating = 0 WHERE rating < 0;
UPDATE standings SET score = 0 WHERE score < 0;
UPDATE standings SET ages_on = played_on + 30 WHERE server <> 0 OR ladder LIKE '%/0';
CREATE INDEX standings_by_age ON standings (ages_on) WHERE ages_on IS NOT NULL;
DELETE FROM score_counts;
INSERT INTO score_counts
SELECT ladder, score, COUNT(*) FROM standings WHERE listed = 1 GROUP BY ladder, score;

-- An alias is a keyed hash of a person's id. `erasing` holds the id until all their data is gone.
CREATE TABLE deletions (
    alias TEXT PRIMARY KEY,
    deleted_at BIGINT NOT NULL,
    erasing TEXT
) /* WITHOUT ROWID */;

-- People whom a server's managers removed, and who have no record there.
CREATE TABLE removals (
    alias TEXT NOT NULL,
    server BIGINT NOT NULL,
    PRIMARY KEY (alias, server)
) /* WITHOUT ROWID */;

CREATE INDEX allowances_by_opponent ON allowances (key) WHERE key LIKE 'versus:%';
