"""What only PostgreSQL has: a server that can be lost, a URL, and `migrate`."""

import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import SecretStr
from sqlalchemy import create_engine, select

from moothall.adapters import bootstrap
from moothall.adapters.settings import load_settings
from moothall.adapters.store import tables
from moothall.adapters.store.postgres import connecting, copying
from moothall.adapters.store.postgres.connecting import driver_of
from moothall.adapters.store.postgres.schema import ERASABLE, SchemaStep
from moothall.adapters.store.postgres.store import READERS, PostgresStore
from moothall.adapters.store.sqlite.store import SqliteStore
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.audit import Restore
from moothall.application.messages.caller import Caller
from moothall.application.messages.search import Search
from moothall.domain.errors import Conflict, Damaged, InvalidInput, NotFound, Refused, Unavailable
from support.decisions import decide
from support.desk import ACTOR, Desk, database, dump
from support.postgres import PASSWORD, connect
from support.proofs import against, checkpoint, key_of


@pytest.fixture
def desk(home, database_url):
    with Desk(home, database_url=database_url) as desk:
        yield desk


def store_at(url, *steps):
    return closing(PostgresStore(SecretStr(url), steps))


def test_the_migrations_build_the_schema_that_the_code_uses(desk, database_url):
    engine = create_engine("postgresql+psycopg://", creator=lambda: connect(database_url))
    ours = {"include_name": lambda name, kind, _: kind != "table" or name in tables.metadata.tables}
    with engine.connect() as connection:
        context = MigrationContext.configure(connection, opts=ours | {"compare_type": False})
        assert compare_metadata(context, tables.metadata) == []
    engine.dispose()
    assert not (desk.home / "moothall.db").exists()


def test_a_schema_step_runs_once_and_the_driver_shares_the_transaction(database_url):
    step = SchemaStep("jobs", lambda driver: driver.execute("CREATE TABLE jobs (n int)"))
    with (
        store_at(database_url),
        store_at(database_url, step),
        store_at(database_url, step) as store,
    ):

        def add(*values):
            with store.writing() as tx:
                driver_of(tx.connection).execute("INSERT INTO jobs VALUES (1)")
                for value in values:
                    with pytest.raises(connecting.ERRORS):
                        driver_of(tx.connection).execute("INSERT INTO jobs VALUES (%s)", [value])

        add()
        with pytest.raises(Unavailable, match="nothing was changed"):
            add("a failure that is swallowed")
    with connect(database_url) as connection:
        assert connection.execute("SELECT n FROM jobs").fetchall() == [(1,)]


def test_a_lost_database_is_unavailable_until_it_is_back(home, own_postgres):
    url = own_postgres.new_database()
    with Desk(home, database_url=url) as desk, store_at(url) as ours, store_at(url) as theirs:
        desk.open()
        desk.say("A")

        def crash_while_reading():
            with ours.reading() as snapshot:
                own_postgres.stop(immediate=True)
                snapshot.stored("any")

        with ours.run_locks.hold("held"):
            attempts = (crash_while_reading, desk.show, desk.verify, lambda: desk.say("A"))
            for attempt in (*attempts, lambda: Desk(home, database_url=url)):
                with pytest.raises(Unavailable, match="nothing was changed") as raised:
                    attempt()
                assert PASSWORD not in str(raised.value)
            with pytest.raises(Unavailable), ours.run_locks.hold("new"):
                pass
            assert not ours.scrub()
            own_postgres.start()
            assert desk.say("A").turn_index == 1
            with ours.run_locks.hold("new"), pytest.raises(Conflict), theirs.run_locks.hold("held"):
                pass
        own_postgres.restart(immediate=True)  # while idle, so no request needs to fail
        assert desk.say("A").turn_index == 2
        with theirs.run_locks.hold("held"):
            assert desk.verify().ok


def test_a_connection_lost_in_the_commit_claims_nothing(desk, database_url):
    desk.open()
    with connect(database_url) as connection:
        connection.execute(
            "CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(5); RETURN NULL; END $$; "
            "CREATE CONSTRAINT TRIGGER die AFTER INSERT ON texts INITIALLY DEFERRED "
            "FOR EACH ROW EXECUTE FUNCTION die()"
        )
        with pytest.raises(Unavailable, match="may or may not be on record"):
            desk.say("A", key="k")
        connection.execute("DROP TRIGGER die ON texts")
    assert desk.say("A", key="k").turn_index == 0


def test_nobody_waits_for_ever(home, database_url, monkeypatch):
    monkeypatch.setattr(connecting, "WAIT_SECONDS", 0.2)
    with store_at(database_url) as ours, store_at(database_url) as theirs, ours.writing():
        for store in (ours, theirs):
            with pytest.raises(Unavailable, match="busy"), store.writing():
                pass
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"postgres://hall@127.0.0.1:{mute.getsockname()[1]}/hall?connect_timeout=2"
        with pytest.raises(Unavailable, match="timeout"):
            Desk(home, database_url=url)


def test_forty_threads_share_a_few_connections(database_url):
    full = threading.Barrier(READERS)

    def read(_):
        with store.reading() as snapshot:
            full.wait(60)
            return snapshot.log.length()

    with store_at(database_url) as store, ThreadPoolExecutor(40) as threads:
        assert list(threads.map(read, range(40))) == [0] * 40
        with connect(database_url) as connection:
            ((used,),) = connection.execute(
                "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'moothall' "
                "AND datname = current_database()"
            )
    assert used == READERS


@pytest.mark.parametrize(
    "shape",
    [
        "mysql://hall:hunter2@{place}/hall",
        "host=127.0.0.1 port={port} password=hunter2",
        "postgresql://hall:hunter2%zz@{place}/hall",
        "postgresql://hall:hunter2%ff@{place}/hall",
        "postgresql://hall:x@hunter2@{place}/hall",
        "postgresql://127.0.0.1:{port}/hunter2@{place}/hall",
        "postgresql://hall@127.0.0.1:hunter2/hall",
        "postgresql://hall@{place}/hall?hunter2=1",
    ],
)
def test_a_bad_url_is_refused_and_never_quoted(home, postgres, shape):
    url = shape.format(place=f"127.0.0.1:{postgres.port}", port=postgres.port)
    with pytest.raises(InvalidInput, match="must look like") as raised:
        Desk(home, database_url=url)
    assert "hunter2" not in f"{raised.value} {load_settings(database_url=url)!r}"


def test_what_cannot_work_says_why(home, postgres, database_url, monkeypatch):
    with pytest.raises(Unavailable, match="password authentication failed") as raised:
        Desk(home, database_url=database_url.replace(PASSWORD, "hunter2"))
    assert "hunter2" not in str(raised.value)
    latin = postgres.new_database("TEMPLATE template0 ENCODING LATIN1")
    with pytest.raises(Refused, match="LATIN1"):
        Desk(home, database_url=latin)
    settings = load_settings(home=home, database_url=database_url)
    with pytest.raises(Refused, match="pg_dump"):
        bootstrap.back_up(settings, Path("backup"))
    with pytest.raises(Refused, match="pg_dump"):
        bootstrap.restore(settings, Path("backup"), Restore())
    with pytest.raises(NotFound, match="no SQLite store"):
        bootstrap.migrate(settings, settings.database_url)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(Refused, match=r"moothall\[postgres\]"):
        Desk(home, database_url=database_url)


def test_after_a_scrub_only_free_space_can_hold_erased_text(desk, postgres, database_url):
    for n in range(3):
        decide(desk, f"qzebrax{n}", speech=f"The code is qzebrax{n}.")
    with connect(database_url) as connection:
        connection.execute("ANALYZE")
        ((index,),) = connection.execute("SELECT pg_relation_filepath('names_by_name')")
        assert Path(index) in postgres.files_holding(b"qzebrax1")
        assert desk.redact(id="qzebrax1", all=True).scrub == "done"
        ((index,),) = connection.execute("SELECT pg_relation_filepath('names_by_name')")
        assert Path(index) not in postgres.files_holding(b"qzebrax1")
        connection.execute(f"VACUUM FULL {', '.join(ERASABLE)}")
    assert postgres.files_holding(b"qzebrax1") == set()


@pytest.mark.parametrize("change", ["words = 'x'", "stems = ''", "length = 9", "position = 99"])
def test_a_damaged_index_is_caught_and_rebuilt(desk, database_url, change):
    decide(desk, "d")
    with connect(database_url) as connection:
        connection.execute(f"UPDATE search_words SET {change}")
    assert "rebuild" in desk.verify().problems[0].problem
    desk.rebuild()
    assert desk.verify().ok


@pytest.fixture
def old(home):
    with Desk(home) as old:
        old.ask(models=["offline"], id="council")
        decide(old, "erased", speech="Secret.")
        old.redact(id="erased", turn=0)
        old.open()
        old.say("A", "Tab\t, \\N and\r\nlines.", key="k")
        old.services.agents.execute(
            AddAgent(name="ada", model="openai:m", token="t"), Caller(ACTOR)
        )
        yield old


def rows_in(store):
    with store as opened, opened.reading() as snapshot:
        held = tables.metadata.tables.items()
        return {name: set(map(tuple, snapshot.scan(select(table)))) for name, table in held}


def test_migrate_copies_everything_and_changes_nothing(old, moothall, database_url):
    note, key, before = checkpoint(old).note, key_of(old), dump(old.home)
    assert "Copied and verified 3 debates" in moothall("migrate", "--to", database_url).stdout
    assert dump(old.home) == before
    assert rows_in(store_at(database_url)) == rows_in(
        closing(SqliteStore(old.home / "moothall.db"))
    )
    with Desk(old.home, database_url=database_url) as new:
        query = Search(query="queue plain")
        assert new.services.search.find(query) == old.services.search.find(query)
        assert new.say("A", "Tab\t, \\N and\r\nlines.", key="k").turn_index == 0
        assert new.say("B").turn_index == 1
        assert checkpoint(new).size == new.verify().events
        assert against(new, note, key).authentic
    with pytest.raises(Refused, match="already holds a store"):
        bootstrap.migrate(load_settings(home=old.home), SecretStr(database_url))


def test_migrate_leaves_the_target_empty_if_either_side_is_damaged(old, database_url, monkeypatch):
    def refused(side):
        with pytest.raises(Damaged, match=f"Nothing was copied, because {side} is damaged"):
            bootstrap.migrate(load_settings(home=old.home), SecretStr(database_url))
        assert rows_in(store_at(database_url)) == empty

    empty = rows_in(store_at(database_url))
    assert [name for name, rows in empty.items() if rows] == ["tracking"]
    copy = copying._copy_table
    monkeypatch.setattr(copying, "_copy_table", lambda t, *s: t is tables.entries or copy(t, *s))
    refused("the copy")
    with database(old.home) as connection:
        connection.execute("UPDATE texts SET body = 'Forged.' WHERE body = 'Done.'")
    refused("the store")
