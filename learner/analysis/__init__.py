"""What a player overlooked: reviews, the coach and puzzles."""
