"""Note each debate's workspace, whom it waits for and whether it may expire; keep sessions."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for column in (
        sa.Column("workspace", sa.Text, nullable=False, server_default="default"),
        sa.Column("waits_for", sa.Text),
        sa.Column("expires_from", sa.Text),
        sa.Column("held", sa.Integer, nullable=False, server_default="0"),
    ):
        op.add_column("states", column)
    op.create_index("states_by_workspace", "states", ["workspace", "opened_at", "stream"])
    op.create_index(
        "states_by_workspace_status", "states", ["workspace", "status", "opened_at", "stream"]
    )
    waiting = sa.text("waits_for IS NOT NULL")
    op.create_index(
        "states_waiting",
        "states",
        ["status", "opened_at", "stream"],
        sqlite_where=waiting,
        postgresql_where=waiting,
    )
    op.create_table(
        "sessions",
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("ends_at", sa.Text, nullable=False),
    )
