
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
