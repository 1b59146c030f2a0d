"""What a player overlooked. None of this chooses the bot's moves.

`tactics` proves what a short look can, and `evaluator` values any move. A `review` applies both
to one game, and the `coach` counts the misses in many. `practice` and `puzzles` set exercises,
and `verdicts` says whether a try is right.
"""
