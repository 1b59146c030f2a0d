-- Games

ALTER TABLE games ADD COLUMN x_account TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN o_account TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN starter_locale TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN series TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN hurried INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN stakes TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN remark TEXT NOT NULL DEFAULT '';
-- The revision at which the player to move was told that time is short.
ALTER TABLE games ADD COLUMN reminded INTEGER NOT NULL DEFAULT -1;

-- People who want no challenges and no pings.
CREATE TABLE do_not_disturb (
    player TEXT PRIMARY KEY
) /* WITHOUT ROWID */;

-- Ratings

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

-- Learning

-- The data of weights that are too large to write at once. Their own `data` is empty.
CREATE TABLE weight_parts (
    board TEXT NOT NULL,
    kind TEXT NOT NULL,
    version BIGINT NOT NULL,
    checksum BIGINT NOT NULL,
    part INTEGER NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (board, kind, version, checksum, part)
);

-- What each of the latest games changed when it was learned, as JSON.
CREATE TABLE lesson_effects (
    game TEXT PRIMARY KEY,
    finished_at BIGINT NOT NULL,
    effect TEXT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX lesson_effects_by_age ON lesson_effects (finished_at, game);

-- Memories

-- What the bot remembers of each person on each board: learner/personal.py, in base64.
CREATE TABLE memories (
    player TEXT NOT NULL,
    board TEXT NOT NULL,
    scheme TEXT NOT NULL,
    memory TEXT NOT NULL,
    PRIMARY KEY (player, board)
);

-- Coaching

-- A person's finished games on one board. A game enters these once, when it ends.
CREATE INDEX games_on_board_by_x ON games (board, x, finished_at)
    WHERE status = 'finished' AND x <> 'bot';
CREATE INDEX games_on_board_by_o ON games (board, o, finished_at)
    WHERE status = 'finished' AND o <> 'bot';

-- Each person's latest loss on a board: why, and the moves up to the one that lost it.
CREATE TABLE last_losses (
    player TEXT NOT NULL,
    board TEXT NOT NULL,
    skill TEXT NOT NULL,
    moves TEXT NOT NULL,
    lost_at BIGINT NOT NULL,
    PRIMARY KEY (player, board)
) /* WITHOUT ROWID */;

-- Each person's latest try at a position from their own mistakes.
CREATE TABLE practice (
    player TEXT NOT NULL,
    board TEXT NOT NULL,
    moves TEXT NOT NULL,
    correct INTEGER NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (player, board, moves)
) /* WITHOUT ROWID */;

-- The drawn games of up to nine moves that anyone has played, so that a new one can be told.
CREATE TABLE short_draws (
    moves TEXT NOT NULL,
    board TEXT NOT NULL,
    PRIMARY KEY (moves, board)
) /* WITHOUT ROWID */;
INSERT INTO short_draws SELECT DISTINCT moves, board FROM games
    WHERE result = 'draw' AND LENGTH(moves) - LENGTH(REPLACE(moves, ' ', '')) < 9;

-- Events

ALTER TABLE attempts ADD COLUMN shared INTEGER NOT NULL DEFAULT 0;

-- Each server's latest event. `due_at` is when to wind it up, and null once that is done.
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    server BIGINT NOT NULL,
    channel BIGINT NOT NULL,
    name TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    board TEXT NOT NULL,
    role BIGINT NOT NULL,
    locale TEXT NOT NULL,
    handover TEXT NOT NULL,
    announcement TEXT NOT NULL,
    due_at BIGINT
) /* WITHOUT ROWID */;
CREATE INDEX events_by_server ON events (server, started_at);
CREATE INDEX events_due ON events (due_at) WHERE due_at IS NOT NULL;

-- The games on each player's card.
CREATE TABLE event_games (
    event TEXT NOT NULL,
    player TEXT NOT NULL,
    game TEXT NOT NULL,
    server BIGINT NOT NULL,
    draw_points INTEGER NOT NULL,
    points INTEGER NOT NULL,
    line TEXT NOT NULL,
    scored_at BIGINT NOT NULL,
    PRIMARY KEY (event, player, game)
) /* WITHOUT ROWID */;
CREATE INDEX event_games_by_player ON event_games (player);

-- Who was given an event's role. Discord lists a role's members only to privileged bots.
CREATE TABLE role_holders (
    server BIGINT NOT NULL,
    role BIGINT NOT NULL,
    player TEXT NOT NULL,
    PRIMARY KEY (server, role, player)
) /* WITHOUT ROWID */;
