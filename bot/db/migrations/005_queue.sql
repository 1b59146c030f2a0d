-- Learning

-- Finished games that a learner has yet to take: `Learner` in bot/training/queue.py. A game is
-- `live` if it was played here just now. `teachers` are the sides whose habits count.
CREATE TABLE learning_queue (
    learner TEXT NOT NULL,
    game TEXT NOT NULL,
    server BIGINT NOT NULL,
    board TEXT NOT NULL,
    finished_at BIGINT NOT NULL,
    live INTEGER NOT NULL,
    teachers TEXT NOT NULL,
    PRIMARY KEY (learner, game)
) /* WITHOUT ROWID */;
CREATE INDEX learning_queue_in_order ON learning_queue (learner, finished_at, game);
CREATE INDEX learning_queue_by_pupil ON learning_queue (learner, server, board, finished_at, game);
INSERT INTO learning_queue
SELECT 'classic', id, server, board, finished_at, 0, teachers FROM lessons JOIN games ON id = game;
INSERT INTO learning_queue
SELECT 'pupil', game, server, board, finished_at, 0, '' FROM pupil_queue;
DROP TABLE lessons;
DROP TABLE pupil_queue;
