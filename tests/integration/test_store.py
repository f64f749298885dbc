import hashlib
import json
import multiprocessing
import stat

import pytest
import rfc8785
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from moothall.adapters.store import tables
from moothall.domain.errors import Damaged, NewerVersion
from support.desk import Desk, database, dump


def test_the_migrations_build_the_schema_that_the_code_uses(desk):
    engine = create_engine(f"sqlite:///{desk.home / 'moothall.db'}")
    with engine.connect() as connection:
        context = MigrationContext.configure(connection)
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.REVISION
    engine.dispose()


def test_the_stored_bytes_are_as_the_format_says(desk):
    desk.ask(models=["offline"])
    prev = None
    with database(desk.home) as connection:
        for (state,) in connection.execute("SELECT state FROM events ORDER BY id"):
            envelope = json.loads(state)
            assert rfc8785.dumps(envelope) == state
            assert sorted(envelope) == ["actor", "at", "data", "prev", "seq", "stream", "type", "v"]
            assert envelope["prev"] == prev
            prev = hashlib.sha256(state).hexdigest()
        assert connection.execute("SELECT head FROM heads").fetchall() == [(prev,)]
        for _, commitment, salt, body in connection.execute("SELECT * FROM texts"):
            assert (len(salt), commitment) == (32, hashlib.sha256(salt + body.encode()).hexdigest())


def test_a_failure_late_in_a_command_leaves_no_trace_even_in_the_cache(desk):
    desk.open("fixed")
    with database(desk.home) as connection:
        connection.execute(
            "CREATE TRIGGER fail BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, 'no'); END"
        )
        before = dump(desk.home)
        with pytest.raises(Damaged):
            desk.say("Wind")
        assert dump(desk.home) == before
        connection.execute("DROP TRIGGER fail")
    assert desk.say("Wind").turn_index == 0


def write_turns(home, name, start):
    start.wait()
    with Desk(home) as desk:
        desk.open(key="everyone-opens-the-same-debate")
        return [(desk.say(name, f"{name}-{n}").turn_index, f"{name}-{n}") for n in range(50)]


def writer(home, name, start, acknowledged):
    acknowledged.put(write_turns(home, name, start))


def test_four_processes_on_a_new_store_lose_no_turn_and_leave_one_chain(home):
    fork = multiprocessing.get_context("fork")
    start, acknowledged = fork.Barrier(4), fork.Queue()
    writers = [fork.Process(target=writer, args=(home, n, start, acknowledged)) for n in "abcd"]
    for process in writers:
        process.start()
    turns = sorted(turn for _ in writers for turn in acknowledged.get(timeout=120))
    for process in writers:
        process.join()
    with Desk(home) as desk:
        assert [(turn.index, turn.content) for turn in desk.show().transcript] == turns
        assert len(turns) == 200
        assert desk.verify().ok


def test_the_folder_is_private_and_ignores_itself(desk):
    assert stat.S_IMODE(desk.home.stat().st_mode) == 0o700
    assert (desk.home / ".gitignore").read_text() == "*\n"


def test_a_schema_from_a_later_version_is_refused(desk):
    with database(desk.home) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(NewerVersion, match="upgrade"):
        Desk(desk.home)
