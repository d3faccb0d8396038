"""Inserts that SQLite and PostgreSQL spell alike but SQLAlchemy builds apart."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, Literal

from sqlalchemy import Connection, Table


@cache
def _statement(dialect: str, table: Table, on_conflict: Literal["keep", "replace", "add"]) -> Any:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    key = list(table.primary_key)
    if on_conflict == "keep":
        return statement.on_conflict_do_nothing().returning(key[0])
    new = statement.excluded
    changes = {
        column.name: column + new[column.name] if on_conflict == "add" else new[column.name]
        for column in table.columns
        if not column.primary_key
    }
    return statement.on_conflict_do_update(index_elements=key, set_=changes)


def insert_new(db: Connection, table: Table, row: Mapping[str, object]) -> bool:
    """Inserts a row unless it is there already, and says whether it did."""
    return db.execute(_statement(db.dialect.name, table, "keep"), row).first() is not None


def upsert(
    db: Connection,
    table: Table,
    rows: Sequence[Mapping[str, object]],
    how: Literal["replace", "add"] = "replace",
) -> None:
    """Inserts rows. One that is there already is replaced, or has its numbers added to."""
    if rows:
        db.execute(_statement(db.dialect.name, table, how), rows)
