-- What the bot remembers of each person on each board: learner/personal.py, in base64.
CREATE TABLE memories (
    player TEXT NOT NULL,
    board TEXT NOT NULL,
    scheme TEXT NOT NULL,
    memory TEXT NOT NULL,
    PRIMARY KEY (player, board)
);
