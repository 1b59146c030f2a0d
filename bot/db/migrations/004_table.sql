-- A remark is one of a game's annotations. It has only letters, digits, spaces and underscores.
UPDATE games SET annotations = '{"remark":"' || remark || '"'
    || CASE annotations WHEN '' THEN '}' ELSE ',' || SUBSTR(annotations, 2) END
    WHERE remark <> '';
ALTER TABLE games DROP COLUMN remark;
