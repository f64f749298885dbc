"""The ledger of exported files and unfinished erasures."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    names = ("stream", "kind", "place", "digest", "checksum")
    op.create_table("ledger", *(sa.Column(name, sa.Text, nullable=False) for name in names))
    op.create_index("ledger_by_stream", "ledger", ["stream"])
    op.create_index("ledger_by_kind", "ledger", ["kind"])
