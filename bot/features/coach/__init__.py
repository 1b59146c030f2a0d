"""The coach: a person's blind spots, and practice on their own mistakes."""
