"""Records. The queries are written once, in PostgreSQL's dialect, and run on either database."""
