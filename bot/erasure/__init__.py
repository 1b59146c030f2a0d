"""Erasing a person: from the database, from a copy of it, and again after a restore."""
