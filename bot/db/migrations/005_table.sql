-- Games

-- How many of the first moves were set up by "Try it again", and not played.
ALTER TABLE games ADD COLUMN set_up INTEGER NOT NULL DEFAULT 0;
