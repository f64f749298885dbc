"""One table for every projection's version and position, and the rows of those that are new."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_BUILT = 2**62


def upgrade() -> None:
    op.add_column("states", sa.Column("model_due", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "discussions",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("doc", sa.Text, nullable=False),
    )
    op.create_table(
        "report_facts",
        sa.Column("report", sa.Text, primary_key=True),
        sa.Column("position", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("at", sa.Text, nullable=False),
        sa.Column("stream", sa.Text, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("doc", sa.Text, nullable=False),
        sa.Index("report_facts_by_time", "report", "at", "stream", "seq", "kind"),
    )
    op.create_table(
        "report_totals",
        sa.Column("report", sa.Text, primary_key=True),
        sa.Column("day", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("doc", sa.Text, nullable=False),
    )
    tracking = op.create_table(
        "tracking",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("position", sa.BigInteger, nullable=False),
        sa.Column("checksum", sa.Text, nullable=False),
    )
    op.bulk_insert(tracking, [_row(*built) for built in _built_so_far()])
    op.drop_table("numbered_to")
    if op.get_context().dialect.name == "postgresql":
        op.execute("DROP FUNCTION json_field")


def _built_so_far() -> list[tuple[str, int, int]]:
    """Version 2 of `debates` fills `model_due`. A store with no debates has nothing to fill."""
    scalar = op.get_bind().scalar
    debates = 1 if scalar(sa.text("SELECT max(id) FROM events")) else 2
    followers = {"merkle_tree": "tree_leaves", "court_table_ids": "numbered_to"}
    return [
        ("debates", debates, _BUILT),
        ("agents", 1, _BUILT),
        ("search", 1, _BUILT),
        *(
            (name, 1, position)
            for name, table in followers.items()
            if (position := scalar(sa.text(f"SELECT max(position) FROM {table}")))
        ),
    ]


def _row(name: str, version: int, position: int) -> dict[str, object]:
    checksum = hashlib.sha256(f"{name}\n{version}\n{position}".encode()).hexdigest()
    return {"name": name, "version": version, "position": position, "checksum": checksum}
