"""/brain: what the bot has learned on a board."""
