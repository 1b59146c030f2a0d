-- Games

ALTER TABLE games ADD COLUMN strength INTEGER;
ALTER TABLE games ADD COLUMN annotations TEXT NOT NULL DEFAULT '';

-- The level `even`

-- The strength that a person is even with: `Skill` in learner/even.py, as JSON.
ALTER TABLE memories ADD COLUMN skill TEXT NOT NULL DEFAULT '';
-- `medium` was stored whether it was chosen or not. A server that changed nothing did not choose it.
UPDATE servers SET level = 'even'
    WHERE level = 'medium' AND channels = '' AND board = '3x3' AND move_time = 0 AND cooldown = 0;

-- The latest games that `master` lost on each board.
CREATE TABLE lost_lines (
    board TEXT NOT NULL,
    moves TEXT NOT NULL,
    stored_at BIGINT NOT NULL,
    PRIMARY KEY (board, moves)
) /* WITHOUT ROWID */;
INSERT INTO lost_lines SELECT board, moves, lost_at FROM (
    SELECT board, moves, MAX(finished_at) AS lost_at,
        ROW_NUMBER() OVER (PARTITION BY board ORDER BY MAX(finished_at) DESC) AS age
    FROM games
    WHERE level = 'master' AND ended = 'line' AND CASE result WHEN 'x' THEN o ELSE x END = 'bot'
    GROUP BY board, moves
) AS lost WHERE age <= 1000;
