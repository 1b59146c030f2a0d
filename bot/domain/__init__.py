"""Plain values and pure rules: a game, a person, ratings and allowances."""
