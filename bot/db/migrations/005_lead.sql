-- Damaged rows

-- Each as it was found, so that setting it aside loses nothing. `original` is JSON.
CREATE TABLE damaged_rows (
    table_name TEXT NOT NULL,
    row_key TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    server BIGINT NOT NULL,
    problem TEXT NOT NULL,
    original TEXT NOT NULL,
    mended INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (table_name, row_key, found_at)
);
