"""The schema as it is today. Each change to it needs a migration; a test holds the two together.

Never delete or lengthen a row of `texts`, `names`, `requests`, `ledger`, `search_words` or
`search_postings`; blank it. SQLite would move its neighbours, leaving copies that no erasure finds.
"""

from sqlalchemy import (
    BigInteger,
    Column,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    text,
)

REVISION = "0012"
"""The newest migration. Knowing it here spares every start the import of Alembic."""

metadata = MetaData()
_WAITING = text("waits_for IS NOT NULL")
_ROWID = BigInteger().with_variant(Integer, "sqlite")

# The first five columns are the ones that the eventsourcing library expects.
events = Table(
    "events",
    metadata,
    Column("id", _ROWID, primary_key=True),
    Column("originator_id", Text, nullable=False),
    Column("originator_version", Integer, nullable=False),
    Column("topic", Text, nullable=False),
    Column("state", LargeBinary, nullable=False),
    Column("hash", Text, nullable=False),
    UniqueConstraint("originator_id", "originator_version", name="events_by_stream"),
)

heads = Table(
    "heads",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("length", Integer, nullable=False),
    Column("head", Text, nullable=False),
    Column("position", BigInteger, nullable=False),
)

texts = Table(
    "texts",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("commitment", Text, primary_key=True),
    Column("salt", LargeBinary, nullable=False),
    Column("body", Text, nullable=False),
)

requests = Table(
    "requests",
    metadata,
    Column("key", Text, primary_key=True),
    Column("stream", Text, nullable=False),
    Column("first_seq", Integer, nullable=False),
    Column("last_seq", Integer, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("checksum", Text, nullable=False),
    Index("requests_by_stream", "stream"),
)

states = Table(
    "states",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("status", Text, nullable=False),
    Column("opened_at", Text, nullable=False),
    Column("doc", Text, nullable=False),
    # It has no index, which every turn would have to write.
    Column("model_due", Integer, nullable=False, server_default="0"),
    Column("origin", Text),
    Column("follows", Text),
    Column("evaluation", Text),
    Column("workspace", Text, nullable=False, server_default="default"),
    Column("waits_for", Text),
    Column("expires_from", Text),
    Column("held", Integer, nullable=False, server_default="0"),
    Index("states_by_workspace", "workspace", "opened_at", "stream"),
    Index("states_by_workspace_status", "workspace", "status", "opened_at", "stream"),
    Index(
        "states_waiting",
        "status",
        "opened_at",
        "stream",
        sqlite_where=_WAITING,
        postgresql_where=_WAITING,
    ),
    Index("states_by_evaluation", "evaluation", "opened_at"),
    Index("states_by_origin", "origin"),
    Index("states_by_follows", "follows"),
    Index("states_by_age", "opened_at", "stream"),
    Index("states_by_status", "status", "opened_at", "stream"),
)

# A readable id can be erased, so it is kept apart from `states`, whose rows move as they grow.
names = Table(
    "names",
    metadata,
    Column("stream", Text),
    Column("name", Text),
    Index("names_by_stream", "stream", unique=True),
    Index("names_by_name", "name", unique=True),
)

# With a rowid: in a WITHOUT ROWID table a row of this size spills into a page of its own.
entries = Table(
    "entries",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("seq", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("doc", Text, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("doc", Text, nullable=False),
)

searchable = Table(
    "searchable",
    metadata,
    Column("position", _ROWID, primary_key=True, autoincrement=False),
    Column("stream", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("protocol", Text, nullable=False),
    Column("decided_at", Text, nullable=False),
    Column("synthesis", Text, nullable=False),
    UniqueConstraint("stream", name="searchable_by_stream"),
)

search_words = Table(
    "search_words",
    metadata,
    Column("id", _ROWID, primary_key=True, autoincrement=False),
    Column("field", Text, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("length", Integer, nullable=False),
    Column("sources", Text, nullable=False),
    Column("stems", Text, nullable=False),
    Column("words", Text, nullable=False),
    Index("search_words_by_field", "field", "position", "length"),
)

search_postings = Table(
    "search_postings",
    metadata,
    Column("id", _ROWID, primary_key=True, autoincrement=False),
    Column("lines", LargeBinary, nullable=False),
)

agents = Table(
    "agents",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("name", Text),
    Column("doc", Text, nullable=False),
    UniqueConstraint("name", name="agents_by_name"),
)

tokens = Table(
    "tokens",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)

tree_leaves = Table(
    "tree_leaves",
    metadata,
    Column("number", _ROWID, primary_key=True, autoincrement=False),
    Column("position", BigInteger, nullable=False),
    UniqueConstraint("position", name="tree_leaves_by_position"),
)

tree_nodes = Table(
    "tree_nodes",
    metadata,
    Column("number", _ROWID, primary_key=True, autoincrement=False),
    Column("hash", LargeBinary, nullable=False),
)

ledger = Table(
    "ledger",
    metadata,
    Column("stream", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("place", Text, nullable=False),
    Column("digest", Text, nullable=False),
    Column("checksum", Text, nullable=False),
    Index("ledger_by_stream", "stream"),
    Index("ledger_by_kind", "kind"),
)

numbers = Table(
    "numbers",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("stream", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    UniqueConstraint("stream", "seq", name="numbers_by_event"),
)

discussions = Table(
    "discussions",
    metadata,
    Column("stream", Text, primary_key=True),
    Column("doc", Text, nullable=False),
)

report_facts = Table(
    "report_facts",
    metadata,
    Column("report", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("kind", Text, primary_key=True),
    Column("at", Text, nullable=False),
    Column("stream", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("doc", Text, nullable=False),
    Index("report_facts_by_time", "report", "at", "stream", "seq", "kind"),
)

report_totals = Table(
    "report_totals",
    metadata,
    Column("report", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("doc", Text, nullable=False),
)

# Signing in changes nothing on record, so these rows are no events and follow from none.
sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("ends_at", Text, nullable=False),
)

# What was sent to each webhook, or is still to be. No row holds a text.
deliveries = Table(
    "deliveries",
    metadata,
    Column("webhook", Text, primary_key=True),
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    Column("id", Text, nullable=False),
    Column("type", Text, nullable=False),
    Column("payload", Text, nullable=False),
    Column("state", Text, nullable=False),
    Column("due_at", Text),
    Column("attempts", Integer, nullable=False),
    Column("attempted_at", Text),
    Column("http_status", Integer),
    Column("fault", Text),
    Column("checksum", Text, nullable=False),
    Index("deliveries_by_state", "webhook", "state", "due_at", "position"),
)

tracking = Table(
    "tracking",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("position", BigInteger, nullable=False),
    Column("checksum", Text, nullable=False),
)

READ_MODELS = (states, names, entries, decisions, searchable, agents)
