-- The days on which someone solved the daily puzzle on a server. It does not say who.
CREATE TABLE puzzle_days (
    server BIGINT NOT NULL,
    day INTEGER NOT NULL,
    PRIMARY KEY (server, day)
) /* WITHOUT ROWID */;
