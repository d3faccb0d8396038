"""The schema. Times are seconds since the epoch, and every `sealed` column is encrypted JSON."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Date,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    UniqueConstraint,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

# SQLite numbers rows only in a column of exactly this type, which holds 64 bits there.
_Id = BigInteger().with_variant(Integer, "sqlite")


def _numbered(name: str, *items: Any) -> Table:
    """A table whose ids are never used twice, because old buttons carry them."""
    return Table(name, metadata, Column("id", _Id, primary_key=True), *items, sqlite_autoincrement=True)


def _group(primary_key: bool = False) -> Column[Any]:
    owner = ForeignKey("groups.id", ondelete="CASCADE")
    return Column("group_id", _Id, owner, primary_key=primary_key, nullable=False)


def _case() -> Column[Any]:
    return Column("case_id", _Id, ForeignKey("cases.id", ondelete="CASCADE"), index=True)


# One known value, sealed, by which a wrong key is noticed at start.
key_check = Table("key_check", metadata, Column("sealed", LargeBinary, primary_key=True))

cursors = Table(
    "cursors",
    metadata,
    Column("platform", String, primary_key=True),
    Column("key", String, primary_key=True),
    Column("position", BigInteger, nullable=False),
)

groups = _numbered(
    "groups",
    Column("platform", String, nullable=False),
    Column("chat_id", BigInteger, nullable=False),
    Column("former_chat_id", BigInteger),
    Column("sealed", LargeBinary, nullable=False),  # title and settings
    Column("log_chat_id", BigInteger),
    Column("log_named_by", BigInteger),
    Column("joined_at", Double, nullable=False),
    Column("left_at", Double),
    UniqueConstraint("platform", "chat_id"),
)

# Who was last seen to be an admin. It finds a person's groups, and never grants a right.
admins = Table(
    "admins",
    metadata,
    _group(primary_key=True),
    Column("user_id", BigInteger, primary_key=True, index=True),
    Column("gets_cards", Boolean, nullable=False),
)

# New messages by label, on each day of the group's time zone. `messages` also counts the unjudged.
counts = Table(
    "counts",
    metadata,
    _group(primary_key=True),
    Column("day", Date, primary_key=True),
    *(
        Column(name, BigInteger, nullable=False)
        for name in ("messages", "positive", "neutral", "offensive", "hate")
    ),
)

# bot.store.cases.Case explains the columns.
cases = _numbered(
    "cases",
    _group(),
    Column("chat_id", BigInteger, nullable=False),
    Column("topic_id", BigInteger),
    Column("message_id", BigInteger, nullable=False),
    Column("album", String),
    Column("sender_id", BigInteger),
    Column("sender_kind", String, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("day", Date, nullable=False),
    Column("source", String, nullable=False),
    Column("category", String, nullable=False),
    Column("score", Double, nullable=False),
    Column("action", String, nullable=False),
    Column("status", String, nullable=False),
    Column("removal", String),
    Column("mute", String),
    Column("ban", String),
    Column("repost", String),
    Column("muted_until", Double),
    Column("strike_until", Double),
    Column("reported_at", Double),
    Column("appealed_at", Double),
    Column("decided_at", Double),
    Column("decided_by", BigInteger),
    Column("revision", Integer, nullable=False),
    Column("fingerprint", LargeBinary),
    Column("sealed", LargeBinary),
    UniqueConstraint("group_id", "chat_id", "message_id"),
    Index(None, "group_id", "day", "category", "status", "source", "removal"),
    Index(None, "group_id", "status", "id"),
    Index(None, "group_id", "id"),
    Index(None, "group_id", "sender_id", "id"),
)


def _index_cases_with(column: str, *key: str) -> None:
    has = cases.c[column].is_not(None)
    Index(f"ix_cases_with_{column}", *(cases.c[name] for name in key), sqlite_where=has, postgresql_where=has)


_index_cases_with("sender_id", "group_id", "created_at")
_index_cases_with("appealed_at", "group_id", "status", "id")
_index_cases_with("decided_by", "decided_by")
_index_cases_with("strike_until", "group_id", "sender_id", "strike_until")
_index_cases_with("album", "group_id", "album")

# The messages of recent albums, since a hateful caption takes the whole album with it.
album_items = Table(
    "album_items",
    metadata,
    _group(primary_key=True),
    Column("album", String, primary_key=True),
    Column("message_id", BigInteger, primary_key=True),
    Column("at", Double, nullable=False),
)

# Keyed hashes of the texts that a group's admins have called not hate.
cleared = Table(
    "cleared", metadata, _group(primary_key=True), Column("fingerprint", LargeBinary, primary_key=True)
)

# Where each case's cards are, to keep them up to date.
cards = _numbered(
    "cards",
    _case(),
    Column("chat_id", BigInteger, nullable=False),
    Column("message_id", BigInteger, nullable=False),
)

# What has been decided and not yet done.
outbox = _numbered(
    "outbox",
    _group(),
    _case(),
    Column("kind", String, nullable=False),
    Column("details", JSON, nullable=False),
    Column("sealed", LargeBinary),
    Column("created_at", Double, nullable=False),
    Column("due_at", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Index(None, "group_id", "kind", "due_at"),
)

# What is said to a group only once: its greeting, a period's digest, a missing right.
said = Table(
    "said",
    metadata,
    _group(primary_key=True),
    Column("key", String, primary_key=True),
    Column("at", Double, nullable=False),
)

# Values too long for a button, such as a phrase that a digest offers for the watch list.
offers = _numbered(
    "offers", _group(), Column("sealed", LargeBinary, nullable=False), Column("until", Double, nullable=False)
)

# Who changed or decided what. It holds no text and no name.
audit = _numbered(
    "audit",
    _group(),
    Column("at", Double, nullable=False),
    Column("actor_id", BigInteger),
    Column("what", String, nullable=False),
    Column("detail", String, nullable=False),
    Index(None, "group_id", "at"),
)
