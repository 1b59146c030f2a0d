"""Plumbing that knows nothing of games: settings, time, logs, metrics and workers."""
