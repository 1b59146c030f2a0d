"""Discord's plumbing, and a game as a message. The commands are the features'."""
