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
