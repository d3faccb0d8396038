"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "cursors",
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "key", name="pk_cursors"),
    )
    op.create_table(
        "groups",
        sa.Column("id", _ID, nullable=False),
        sa.Column("platform", sa.String(), nullable=False),
        sa.Column("chat_id", sa.BigInteger(), nullable=False),
        sa.Column("former_chat_id", sa.BigInteger()),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("log_chat_id", sa.BigInteger()),
        sa.Column("log_named_by", sa.BigInteger()),
        sa.Column("joined_at", sa.Double(), nullable=False),
        sa.Column("left_at", sa.Double()),
        sa.PrimaryKeyConstraint("id", name="pk_groups"),
        sa.UniqueConstraint("platform", "chat_id", name="uq_groups_platform_chat_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "key_check",
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("sealed", name="pk_key_check"),
    )
    op.create_table(
        "admins",
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("gets_cards", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_admins_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("group_id", "user_id", name="pk_admins"),
    )
    op.create_index("ix_admins_user_id", "admins", ["user_id"])
    op.create_table(
        "album_items",
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("album", sa.String(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["group_id"], ["groups.id"], name="fk_album_items_group_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("group_id", "album", "message_id", name="pk_album_items"),
    )
    op.create_table(
        "audit",
        sa.Column("id", _ID, nullable=False),
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("actor_id", sa.BigInteger()),
        sa.Column("what", sa.String(), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_audit_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_audit_group_id_at", "audit", ["group_id", "at"])
    op.create_table(
        "cases",
        sa.Column("id", _ID, nullable=False),
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("chat_id", sa.BigInteger(), nullable=False),
        sa.Column("topic_id", sa.BigInteger()),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.Column("album", sa.String()),
        sa.Column("sender_id", sa.BigInteger()),
        sa.Column("sender_kind", sa.String(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("category", sa.String(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("removal", sa.String()),
        sa.Column("mute", sa.String()),
        sa.Column("ban", sa.String()),
        sa.Column("repost", sa.String()),
        sa.Column("muted_until", sa.Double()),
        sa.Column("strike_until", sa.Double()),
        sa.Column("reported_at", sa.Double()),
        sa.Column("appealed_at", sa.Double()),
        sa.Column("decided_at", sa.Double()),
        sa.Column("decided_by", sa.BigInteger()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary()),
        sa.Column("sealed", sa.LargeBinary()),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_cases_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_cases"),
        sa.UniqueConstraint("group_id", "chat_id", "message_id", name="uq_cases_group_id_chat_id_message_id"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_cases_group_id_day_category_status_source_removal",
        "cases",
        ["group_id", "day", "category", "status", "source", "removal"],
    )
    op.create_index("ix_cases_group_id_id", "cases", ["group_id", "id"])
    op.create_index("ix_cases_group_id_sender_id_id", "cases", ["group_id", "sender_id", "id"])
    op.create_index("ix_cases_group_id_status_id", "cases", ["group_id", "status", "id"])
    op.create_index(
        "ix_cases_with_album",
        "cases",
        ["group_id", "album"],
        sqlite_where=sa.text("album IS NOT NULL"),
        postgresql_where=sa.text("album IS NOT NULL"),
    )
    op.create_index(
        "ix_cases_with_appealed_at",
        "cases",
        ["group_id", "status", "id"],
        sqlite_where=sa.text("appealed_at IS NOT NULL"),
        postgresql_where=sa.text("appealed_at IS NOT NULL"),
    )
    op.create_index(
        "ix_cases_with_decided_by",
        "cases",
        ["decided_by"],
        sqlite_where=sa.text("decided_by IS NOT NULL"),
        postgresql_where=sa.text("decided_by IS NOT NULL"),
    )
    op.create_index(
        "ix_cases_with_sender_id",
        "cases",
        ["group_id", "created_at"],
        sqlite_where=sa.text("sender_id IS NOT NULL"),
        postgresql_where=sa.text("sender_id IS NOT NULL"),
    )
    op.create_index(
        "ix_cases_with_strike_until",
        "cases",
        ["group_id", "sender_id", "strike_until"],
        sqlite_where=sa.text("strike_until IS NOT NULL"),
        postgresql_where=sa.text("strike_until IS NOT NULL"),
    )
    op.create_table(
        "cleared",
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_cleared_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("group_id", "fingerprint", name="pk_cleared"),
    )
    op.create_table(
        "counts",
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("messages", sa.BigInteger(), nullable=False),
        sa.Column("positive", sa.BigInteger(), nullable=False),
        sa.Column("neutral", sa.BigInteger(), nullable=False),
        sa.Column("offensive", sa.BigInteger(), nullable=False),
        sa.Column("hate", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_counts_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("group_id", "day", name="pk_counts"),
    )
    op.create_table(
        "offers",
        sa.Column("id", _ID, nullable=False),
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_offers_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_offers"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "said",
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_said_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("group_id", "key", name="pk_said"),
    )
    op.create_table(
        "cards",
        sa.Column("id", _ID, nullable=False),
        sa.Column("case_id", _ID),
        sa.Column("chat_id", sa.BigInteger(), nullable=False),
        sa.Column("message_id", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_cards_case_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_cards"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_cards_case_id", "cards", ["case_id"])
    op.create_table(
        "outbox",
        sa.Column("id", _ID, nullable=False),
        sa.Column("group_id", _ID, nullable=False),
        sa.Column("case_id", _ID),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("sealed", sa.LargeBinary()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["case_id"], ["cases.id"], name="fk_outbox_case_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["group_id"], ["groups.id"], name="fk_outbox_group_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_outbox_case_id", "outbox", ["case_id"])
    op.create_index("ix_outbox_group_id_kind_due_at", "outbox", ["group_id", "kind", "due_at"])
