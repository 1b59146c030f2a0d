-- Times are epoch milliseconds. Server 0 means "none" in games and "all of them" in records.
-- SQLite applies the table option in the comments; PostgreSQL has no use for it.

CREATE TABLE games (
    id TEXT PRIMARY KEY,
    board TEXT NOT NULL,
    level TEXT,
    starter TEXT NOT NULL,
    rated INTEGER NOT NULL,
    still_learning INTEGER NOT NULL,
    server BIGINT NOT NULL,
    route BIGINT NOT NULL,
    channel BIGINT NOT NULL,
    message BIGINT NOT NULL,
    locale TEXT NOT NULL,
    move_time BIGINT NOT NULL,
    shown INTEGER NOT NULL,
    started_at BIGINT NOT NULL,
    x TEXT NOT NULL,
    x_name TEXT NOT NULL,
    o TEXT NOT NULL,
    o_name TEXT NOT NULL,
    status TEXT NOT NULL,
    result TEXT,
    ended TEXT,
    finished_at BIGINT,  -- null for as long as the game is offered or running
    moves TEXT NOT NULL,
    deadline BIGINT NOT NULL,
    revision INTEGER NOT NULL
);
CREATE INDEX games_by_end ON games (finished_at, id);
CREATE INDEX games_by_x ON games (x, finished_at) WHERE x <> 'bot';
CREATE INDEX games_by_o ON games (o, finished_at) WHERE o <> 'bot';

-- Finished games that are not yet learned. `teachers` are the sides whose habits count.
CREATE TABLE lessons (
    game TEXT PRIMARY KEY,
    teachers TEXT NOT NULL,
    queued_at BIGINT NOT NULL
) /* WITHOUT ROWID */;
CREATE INDEX lessons_in_order ON lessons (queued_at, game);

-- Games that `master` lost, waiting for self-play.
CREATE TABLE drills (
    board TEXT NOT NULL,
    moves TEXT NOT NULL,
    PRIMARY KEY (board, moves)
) /* WITHOUT ROWID */;

CREATE TABLE weights (
    board TEXT NOT NULL,
    kind TEXT NOT NULL,
    version BIGINT NOT NULL,
    scheme TEXT NOT NULL,
    checksum BIGINT NOT NULL,
    notes TEXT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (board, kind, version)
);

-- `listed` is, on a server, "not removed by its managers"; on server 0, "opted in".
CREATE TABLE players (
    id TEXT NOT NULL,
    server BIGINT NOT NULL,
    name TEXT NOT NULL,
    listed INTEGER NOT NULL,
    won INTEGER NOT NULL DEFAULT 0,
    drawn INTEGER NOT NULL DEFAULT 0,
    lost INTEGER NOT NULL DEFAULT 0,
    last_result INTEGER NOT NULL DEFAULT 0,
    streak INTEGER NOT NULL DEFAULT 0,
    last_side TEXT NOT NULL DEFAULT 'o',
    last_started BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (id, server)
) /* WITHOUT ROWID */;

-- A ladder is "server/board/season".
CREATE TABLE standings (
    player TEXT NOT NULL,
    ladder TEXT NOT NULL,
    server BIGINT NOT NULL,
    listed INTEGER NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    deviation DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    won INTEGER NOT NULL,
    drawn INTEGER NOT NULL,
    lost INTEGER NOT NULL,
    score INTEGER NOT NULL,
    PRIMARY KEY (player, ladder)
) /* WITHOUT ROWID */;
CREATE INDEX standings_in_order ON standings (ladder, score, player) WHERE listed = 1;

-- How many listed players have each score, so that finding a place never counts players.
CREATE TABLE score_counts (
    ladder TEXT NOT NULL,
    score INTEGER NOT NULL,
    players INTEGER NOT NULL,
    PRIMARY KEY (ladder, score)
) /* WITHOUT ROWID */;

CREATE TABLE allowances (
    player TEXT NOT NULL,
    key TEXT NOT NULL,
    used INTEGER NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (player, key)
) /* WITHOUT ROWID */;

-- The bot's results against people, over time.
CREATE TABLE tallies (
    board TEXT NOT NULL,
    level TEXT NOT NULL,
    moment BIGINT NOT NULL,
    won BIGINT NOT NULL,
    drawn BIGINT NOT NULL,
    lost BIGINT NOT NULL,
    PRIMARY KEY (board, level, moment)
) /* WITHOUT ROWID */;

CREATE TABLE servers (
    id BIGINT PRIMARY KEY,
    channels TEXT NOT NULL DEFAULT '',
    board TEXT NOT NULL DEFAULT '3x3',
    level TEXT NOT NULL DEFAULT 'medium',
    move_time BIGINT NOT NULL DEFAULT 0,
    cooldown BIGINT NOT NULL DEFAULT 0,
    season INTEGER NOT NULL DEFAULT 1,
    removed_at BIGINT
);

CREATE TABLE puzzles (
    day INTEGER PRIMARY KEY,
    board TEXT NOT NULL,
    moves TEXT NOT NULL,
    moves_to_win INTEGER NOT NULL,
    from_people INTEGER NOT NULL
);

-- Each person's latest attempt.
CREATE TABLE attempts (
    player TEXT PRIMARY KEY,
    day INTEGER NOT NULL,
    moves TEXT NOT NULL,
    state TEXT NOT NULL,
    streak INTEGER NOT NULL,
    best_streak INTEGER NOT NULL,
    revision INTEGER NOT NULL
) /* WITHOUT ROWID */;

-- Small facts that processes share: the registered commands, and turns to log in.
CREATE TABLE shared_facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) /* WITHOUT ROWID */;
