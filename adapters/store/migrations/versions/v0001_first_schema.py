"""The log, its heads and texts, idempotency rows and the three read models."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_POSTGRESQL = (
    # A sequence would leave a gap at every rollback, and `verify` takes a gap for a removal.
    "CREATE FUNCTION next_position() RETURNS bigint LANGUAGE plpgsql AS "
    "$$ BEGIN RETURN (SELECT coalesce(max(id), 0) + 1 FROM events); END $$",
    "ALTER TABLE events ALTER id SET DEFAULT next_position()",
    "CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS "
    "$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = 'the log is append-only'; "
    "END $$",
    "CREATE TRIGGER events_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events "
    "EXECUTE FUNCTION refuse_change()",
    # PostgreSQL reads no field of a document that has an escaped NUL anywhere.
    "CREATE FUNCTION json_field(doc text, field text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS "
    r"$$ BEGIN RETURN CAST(replace(doc, E'\\u0000', E'\\ufffd') AS json) ->> field; "
    "EXCEPTION WHEN data_exception THEN RETURN NULL; END $$",
)


def upgrade() -> None:
    op.create_table(
        "events",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer, "sqlite"),
            primary_key=True,
            autoincrement=False,
        ),
        sa.Column("originator_id", sa.Text, nullable=False),
        sa.Column("originator_version", sa.Integer, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("state", sa.LargeBinary, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
        sa.UniqueConstraint("originator_id", "originator_version", name="events_by_stream"),
    )
    if op.get_context().dialect.name == "postgresql":
        for statement in _POSTGRESQL:
            op.execute(statement)
    else:
        for action in ("update", "delete"):
            op.execute(
                f"CREATE TRIGGER events_no_{action} BEFORE {action.upper()} ON events "
                "BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"
            )
    op.create_table(
        "heads",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("head", sa.Text, nullable=False),
        sa.Column("position", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "texts",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("commitment", sa.Text, primary_key=True),
        sa.Column("salt", sa.LargeBinary, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
    )
    op.create_table(
        "requests",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("stream", sa.Text, nullable=False),
        sa.Column("first_seq", sa.Integer, nullable=False),
        sa.Column("last_seq", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("checksum", sa.Text, nullable=False),
        sa.Index("requests_by_stream", "stream"),
    )
    op.create_table(
        "states",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("name", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("opened_at", sa.Text, nullable=False),
        sa.Column("doc", sa.Text, nullable=False),
        sa.UniqueConstraint("name", name="states_by_name"),
        sa.Index("states_by_age", "opened_at", "stream"),
    )
    op.create_table(
        "entries",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("doc", sa.Text, nullable=False),
    )
    op.create_table(
        "decisions",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("doc", sa.Text, nullable=False),
    )
