"""Games: who may move, duels, clocks and results. Nothing here knows of Discord."""
