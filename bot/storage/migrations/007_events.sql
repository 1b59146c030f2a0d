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
