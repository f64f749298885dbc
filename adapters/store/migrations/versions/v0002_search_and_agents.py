"""The search index, the agents' read model and their encrypted tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "searchable",
        sa.Column(
            "position",
            sa.BigInteger().with_variant(sa.Integer, "sqlite"),
            primary_key=True,
            autoincrement=False,
        ),
        sa.Column("stream", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("protocol", sa.Text, nullable=False),
        sa.Column("decided_at", sa.Text, nullable=False),
        sa.Column("synthesis", sa.Text, nullable=False),
        sa.UniqueConstraint("stream", name="searchable_by_stream"),
    )
    for field in ("anchors", "topic", "tags", "synthesis", "rationale"):
        if op.get_context().dialect.name == "postgresql":
            _gin_table(f"search_{field}")
        else:
            _fts_table(f"search_{field}")
    op.create_table(
        "agents",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("name", sa.Text),
        sa.Column("doc", sa.Text, nullable=False),
        sa.UniqueConstraint("name", name="agents_by_name"),
    )
    op.create_table(
        "tokens",
        sa.Column("stream", sa.Text, primary_key=True),
        sa.Column("sealed", sa.LargeBinary, nullable=False),
    )


def _fts_table(name: str) -> None:
    op.execute(
        f"CREATE VIRTUAL TABLE {name} USING fts5(words, sources UNINDEXED, tokenize="
        "\"porter unicode61 remove_diacritics 2 categories 'L* M* N* Co' tokenchars '+#'\")"
    )


def _gin_table(name: str) -> None:
    op.execute(
        f"CREATE TABLE {name} (position bigint PRIMARY KEY, words text NOT NULL, "
        "sources text NOT NULL, stems text NOT NULL, counts jsonb NOT NULL, length bigint NOT NULL)"
    )
    op.execute(f"CREATE INDEX {name}_stems ON {name} USING gin (counts) WITH (fastupdate = off)")
