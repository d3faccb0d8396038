"""Alembic's scripts, applied each time the database is opened."""
