ALTER TABLE games ADD COLUMN x_account TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN o_account TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN private INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN starter_locale TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN series TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN hurried INTEGER NOT NULL DEFAULT 0;
ALTER TABLE games ADD COLUMN stakes TEXT NOT NULL DEFAULT '';
ALTER TABLE games ADD COLUMN remark TEXT NOT NULL DEFAULT '';
-- The revision at which the player to move was told that time is short.
ALTER TABLE games ADD COLUMN reminded INTEGER NOT NULL DEFAULT -1;

-- People who want no challenges and no pings.
CREATE TABLE do_not_disturb (
    player TEXT PRIMARY KEY
) /* WITHOUT ROWID */;
