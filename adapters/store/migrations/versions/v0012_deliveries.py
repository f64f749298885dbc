"""Keep webhooks' deliveries."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("webhook", sa.Text, primary_key=True),
        sa.Column("position", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("payload", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("due_at", sa.Text),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("attempted_at", sa.Text),
        sa.Column("http_status", sa.Integer),
        sa.Column("fault", sa.Text),
        sa.Column("checksum", sa.Text, nullable=False),
    )
    op.create_index("deliveries_by_state", "deliveries", ["webhook", "state", "due_at", "position"])
