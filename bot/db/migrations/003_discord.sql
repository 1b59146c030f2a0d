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
