"""`tinkertoe demo`: the bot of `run`, in a simulated channel that a browser shows."""
