-- The pupil

-- When a manager last started a pupil afresh. Earlier games are no part of it.
CREATE TABLE pupil_starts (
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    PRIMARY KEY (server, board)
);

-- How often each teacher has beaten it. A teacher's earlier wins count, up to the games taught.
ALTER TABLE pupil_teachers ADD COLUMN lessons INTEGER NOT NULL DEFAULT 0;
UPDATE pupil_teachers SET lessons = wins.count
FROM (
    SELECT CASE result WHEN 'x' THEN x ELSE o END AS winner, server, board, COUNT(*) AS count
    FROM games
    WHERE level = 'pupil' AND ended = 'line'
        AND id NOT IN (SELECT game FROM learning_queue WHERE learner = 'pupil')
    GROUP BY 1, 2, 3
) AS wins
WHERE wins.winner = pupil_teachers.player
    AND wins.server = pupil_teachers.server
    AND wins.board = pupil_teachers.board;
UPDATE pupil_teachers SET lessons = games WHERE lessons > games;

-- Every pupil has its first matches against the levels to play.
UPDATE pupils SET test_due = 1;
