"""Note which debate each one follows, so that an erasure can find its copies."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("states", sa.Column("follows", sa.Text))
    op.create_index("states_by_follows", "states", ["follows"])
