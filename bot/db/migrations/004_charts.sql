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
