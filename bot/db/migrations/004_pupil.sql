-- The pupil

-- Each server's pupil on each board that it has played. `weights` are float32, `replay` has a byte
-- for each move, and `record` is JSON: `PupilRecord` in bot/features/pupil/rules.py.
CREATE TABLE pupils (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    test_due INTEGER NOT NULL,
    scheme TEXT NOT NULL,
    record TEXT NOT NULL,
    weights BYTEA NOT NULL,
    replay BYTEA NOT NULL,
    PRIMARY KEY (server, board)
);
CREATE INDEX pupils_to_test ON pupils (server, board) WHERE test_due = 1;

-- Finished games that their pupil has yet to learn: to begin with, the latest of each history.
CREATE TABLE pupil_queue (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    finished_at BIGINT NOT NULL,
    game TEXT NOT NULL,
    PRIMARY KEY (server, board, finished_at, game)
) /* WITHOUT ROWID */;
INSERT INTO pupil_queue SELECT server, board, finished_at, id FROM (
    SELECT server, board, finished_at, id,
        ROW_NUMBER() OVER (PARTITION BY server, board ORDER BY finished_at DESC, id DESC) AS age
    FROM games
    WHERE status = 'finished' AND board IN ('3x3', '4x4', '5x5', 'vanishing', 'connect4')
) AS history WHERE age <= 2000;

-- How many of its games each person played.
CREATE TABLE pupil_teachers (
    player TEXT NOT NULL,
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    games INTEGER NOT NULL,
    taught_at BIGINT NOT NULL,
    PRIMARY KEY (player, server, board)
) /* WITHOUT ROWID */;
CREATE INDEX pupil_teachers_by_pupil ON pupil_teachers (server, board);
INSERT INTO pupil_teachers SELECT player, server, board, COUNT(*), MAX(finished_at) FROM (
    SELECT CASE side WHEN 'x' THEN x ELSE o END AS player, q.server, q.board, q.finished_at
    FROM pupil_queue q JOIN games ON id = game, (SELECT 'x' AS side UNION SELECT 'o') AS sides
) AS seats WHERE player NOT IN ('bot', 'deleted') GROUP BY player, server, board;
