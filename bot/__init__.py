"""The game service, its records, and its two front ends: Discord and the terminal."""
