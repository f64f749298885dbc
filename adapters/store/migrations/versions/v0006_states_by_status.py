"""An index, so that listing a rare status does not read every debate."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_index("states_by_status", "states", ["status", "opened_at", "stream"])
