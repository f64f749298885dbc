"""The Merkle tree. It starts empty, and is caught up when a checkpoint is first asked for."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "tree_leaves",
        sa.Column("number", number, primary_key=True, autoincrement=False),
        sa.Column("position", sa.BigInteger, nullable=False),
        sa.UniqueConstraint("position", name="tree_leaves_by_position"),
    )
    op.create_table(
        "tree_nodes",
        sa.Column("number", number, primary_key=True, autoincrement=False),
        sa.Column("hash", sa.LargeBinary, nullable=False),
    )
