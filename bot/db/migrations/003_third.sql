-- Games

ALTER TABLE games ADD COLUMN strength INTEGER;
ALTER TABLE games ADD COLUMN annotations TEXT NOT NULL DEFAULT '';

-- The level `even`

-- The strength that a person is even with: `Skill` in learner/even.py, as JSON.
ALTER TABLE memories ADD COLUMN skill TEXT NOT NULL DEFAULT '';
-- `medium` was stored whether it was chosen or not. A server that changed nothing did not choose it.
UPDATE servers SET level = 'even'
    WHERE level = 'medium' AND channels = '' AND board = '3x3' AND move_time = 0 AND cooldown = 0;

-- The latest games that `master` lost on each board.
CREATE TABLE lost_lines (
    board TEXT NOT NULL,
    moves TEXT NOT NULL,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (board, moves)
) /* WITHOUT ROWID */;
INSERT INTO lost_lines SELECT board, moves, lost_at FROM (
    SELECT board, moves, MAX(finished_at) AS lost_at,
        ROW_NUMBER() OVER (PARTITION BY board ORDER BY MAX(finished_at) DESC) AS age
    FROM games
    WHERE level = 'master' AND ended = 'line' AND CASE result WHEN 'x' THEN o ELSE x END = 'bot'
    GROUP BY board, moves
) AS lost WHERE age <= 1000;

-- Messages that the bot owes

-- A finished game's board is now owed while `shown` is behind. Earlier formats did not note it, and
-- only the last day's boards are looked at.
UPDATE games SET shown = revision
WHERE finished_at >= (SELECT MAX(finished_at) FROM games) - 86400000;

-- Seasons whose end has not been announced yet.
CREATE TABLE season_ends (
    server BIGINT NOT NULL,
    season INTEGER NOT NULL,
    channel BIGINT NOT NULL,
    locale TEXT NOT NULL,
    ended_at BIGINT NOT NULL,
    PRIMARY KEY (server, season)
) /* WITHOUT ROWID */;

-- Events

-- It lets a removal reach the points won from someone who has deleted their data. It is empty
-- against the bot. Games from earlier formats get an alias that is nobody's.
ALTER TABLE event_games ADD COLUMN opponent_alias TEXT NOT NULL DEFAULT '~';

-- Privacy

-- When someone who then deleted their data last started a game, while that server's cooldown lasts.
CREATE TABLE cooldowns (
    alias TEXT NOT NULL,
    server BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (alias, server)
) /* WITHOUT ROWID */;

-- Reviews

-- It served only a remark that is no longer made.
DROP TABLE short_draws;
