"""The level `pupil`, which each server raises on each board. It knows nothing of Discord."""
