-- Servers

-- `3x3` was stored whether it was chosen or not. With no board, a game takes its player's last.
UPDATE servers SET board = '' WHERE board = '3x3';

