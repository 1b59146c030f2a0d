"""The level `pupil`, which each server raises on each board. It knows nothing of Discord.

`service` takes games from the learning queue to the `jobs` that a worker runs, and `store` keeps
the weights with their `record`. `progress` reads that record, and `text` puts it into words.
"""
