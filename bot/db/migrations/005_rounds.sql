-- Self-play

CREATE INDEX learning_queue_for_rounds ON learning_queue (board, finished_at, game)
    WHERE learner = 'network';

-- The network takes the games that no learner has had yet, and the games that `master` lost on
-- each board where some were still to be drilled. `lost_lines` has them only turned or mirrored.
INSERT INTO learning_queue (learner, game, server, board, finished_at, live, teachers)
SELECT 'network', id, server, board, finished_at, 0, '' FROM games
WHERE status = 'finished' AND board IN ('3x3', '4x4', '5x5', 'vanishing', 'connect4') AND (
    id IN (SELECT game FROM learning_queue WHERE learner = 'classic')
    OR board IN (SELECT board FROM lost_lines WHERE drilled = 0)
        AND level = 'master' AND ended = 'line' AND CASE result WHEN 'x' THEN o ELSE x END = 'bot'
);
DROP TABLE lost_lines;
