"""People and servers: their records, their settings, and who has been deleted."""
