
-- Privacy

-- When someone who then deleted their data last started a game, while that server's cooldown lasts.
CREATE TABLE cooldowns (
    alias TEXT NOT NULL,
    server BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (alias, server)
) /* WITHOUT ROWID */;
