-- A person's finished games on one board. A game enters these once, when it ends.
CREATE INDEX games_on_board_by_x ON games (board, x, finished_at)
    WHERE status = 'finished' AND x <> 'bot';
CREATE INDEX games_on_board_by_o ON games (board, o, finished_at)
    WHERE status = 'finished' AND o <> 'bot';

-- Each person's latest loss on a board: why, and the moves up to the one that lost it.
CREATE TABLE last_losses (
    player TEXT NOT NULL,
    board TEXT NOT NULL,
    skill TEXT NOT NULL,
    moves TEXT NOT NULL,
    lost_at BIGINT NOT NULL,
    PRIMARY KEY (player, board)
) /* WITHOUT ROWID */;

-- Each person's latest try at a position from their own mistakes.
CREATE TABLE practice (
    player TEXT NOT NULL,
    board TEXT NOT NULL,
    moves TEXT NOT NULL,
    correct INTEGER NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (player, board, moves)
) /* WITHOUT ROWID */;

-- The drawn games of up to nine moves that anyone has played, so that a new one can be told.
CREATE TABLE short_draws (
    moves TEXT NOT NULL,
    board TEXT NOT NULL,
    PRIMARY KEY (moves, board)
) /* WITHOUT ROWID */;
INSERT INTO short_draws SELECT DISTINCT moves, board FROM games
    WHERE result = 'draw' AND LENGTH(moves) - LENGTH(REPLACE(moves, ' ', '')) < 9;
