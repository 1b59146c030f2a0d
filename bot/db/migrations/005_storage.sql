
-- Privacy

-- Prize roles that Discord has yet to take from people who have deleted their data. `member` is
-- their id, which Discord needs. It is not called `player`, so that the deletion leaves it.
CREATE TABLE roles_to_take (
    server BIGINT NOT NULL,
    role BIGINT NOT NULL,
    member TEXT NOT NULL,
    since BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    PRIMARY KEY (server, role, member)
) /* WITHOUT ROWID */;
