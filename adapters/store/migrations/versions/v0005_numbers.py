"""Serial numbers. They start empty, and are caught up when one is first asked for."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "numbers",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("stream", sa.Text, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.UniqueConstraint("stream", "seq", name="numbers_by_event"),
    )
    op.create_table("numbered_to", sa.Column("position", sa.BigInteger, nullable=False))
