"""A host's tools: backups, checking the records, and moving to PostgreSQL."""
