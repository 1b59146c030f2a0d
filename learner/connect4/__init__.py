"""Connect Four's learner.

`patterns` is plain numpy. The other modules load numba, so only a process that trains or searches
imports them.
"""
