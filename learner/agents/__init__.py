"""The levels: how weights become moves, and how well each level plays."""
