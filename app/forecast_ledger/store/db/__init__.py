"""The schema, and what differs between PostgreSQL and SQLite."""
