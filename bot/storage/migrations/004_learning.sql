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
