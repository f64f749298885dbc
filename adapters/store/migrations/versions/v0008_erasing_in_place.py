"""Move whatever can be erased into tables whose rows never move, and note each fork's origin."""

import hashlib

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_BUILT = 2**62
_FIELDS = ("anchors", "topic", "tags", "synthesis", "rationale")
_ROWID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    sqlite = op.get_context().dialect.name == "sqlite"
    op.create_table("names", sa.Column("stream", sa.Text), sa.Column("name", sa.Text))
    op.execute("INSERT INTO names SELECT stream, name FROM states WHERE name IS NOT NULL")
    op.create_index("names_by_stream", "names", ["stream"], unique=True)
    op.create_index("names_by_name", "names", ["name"], unique=True)
    with op.batch_alter_table("states") as states:
        states.drop_constraint("states_by_name", type_="unique")
        states.drop_column("name")
        states.add_column(sa.Column("origin", sa.Text))
    op.create_index("states_by_origin", "states", ["origin"])

    for field in _FIELDS:
        if sqlite:
            _make_droppable(f"search_{field}")
        op.drop_table(f"search_{field}")
    op.create_table(
        "search_words",
        sa.Column("id", _ROWID, primary_key=True, autoincrement=False),
        sa.Column("field", sa.Text, nullable=False),
        sa.Column("position", sa.BigInteger, nullable=False),
        sa.Column("length", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("sources", "stems", "words")),
        sa.Index("search_words_by_field", "field", "position", "length"),
    )
    op.create_table(
        "search_postings",
        sa.Column("id", _ROWID, primary_key=True, autoincrement=False),
        sa.Column("lines", sa.LargeBinary, nullable=False),
    )
    used = op.get_bind().scalar(sa.text("SELECT max(id) FROM events"))
    _restart("search", 2, 0 if used else _BUILT)
    if sqlite and used:  # the store sees this mark, and rewrites its file once
        op.execute("PRAGMA user_version = 1")


def _make_droppable(table: str) -> None:
    """FTS5 will not drop a table whose segment list is damaged, as a thousand erasures left it."""
    op.execute("CREATE VIRTUAL TABLE temp.blank USING fts5(words)")
    for shadow in ("config", "data"):
        op.execute(f"DELETE FROM {table}_{shadow}")
        op.execute(f"INSERT INTO {table}_{shadow} SELECT * FROM temp.blank_{shadow}")
    op.execute("DROP TABLE temp.blank")


def _restart(name: str, version: int, position: int) -> None:
    checksum = hashlib.sha256(f"{name}\n{version}\n{position}".encode()).hexdigest()
    op.execute(f"DELETE FROM tracking WHERE name = '{name}'")
    op.execute(f"INSERT INTO tracking VALUES ('{name}', {version}, {position}, '{checksum}')")
