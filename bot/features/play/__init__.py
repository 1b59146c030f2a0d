"""Playing in Discord: /play, /resume, and the buttons of a game."""
