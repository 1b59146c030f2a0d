-- Learning

-- Whether self-play has gone over the line since it was last lost.
ALTER TABLE lost_lines ADD COLUMN drilled INTEGER NOT NULL DEFAULT 1;
INSERT INTO lost_lines SELECT board, moves, 0, 0 FROM drills WHERE board <> ''
    ON CONFLICT (board, moves) DO UPDATE SET drilled = 0;
DROP TABLE drills;
DROP TABLE lesson_effects;

-- Connect Four has no best response. Those weights were derived from the opponent model.
DELETE FROM weights WHERE scheme = 'connect4-lines-1';

