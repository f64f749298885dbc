"""Note which evaluation each debate is part of."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("states", sa.Column("evaluation", sa.Text))
    op.create_index("states_by_evaluation", "states", ["evaluation", "opened_at"])
