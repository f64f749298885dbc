import hashlib
import json
import sqlite3

import pytest
import rfc8785

from moothall.adapters.exports.tracked_files import save_decision
from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.checkpoints import MakeCheckpoint
from moothall.application.messages.commands import CloseDebate, PickSpeaker
from moothall.application.messages.court_table import ListDiscussions
from moothall.domain.errors import Damaged
from support.desk import ACTOR, Desk, database, dump
from support.webhooks import Hook

ROW_KEYS = {"entries": "stream, seq"}  # or else the rowid


@pytest.fixture
def store(desk):
    """`d` has ten events: opening, handoff, three turns (3, 5, 7), a redaction (9), the close."""
    desk.open("fixed", context=["Background."], tags=["tag"], anchors=["anchor"])
    desk.say("Wind", "First.", model="m", key="k")
    desk.say("Wall", "Second.")
    desk.say("Door", "Third.")
    desk.redact(turn=1)
    desk.do(CloseDebate, synthesis="Done.")
    save_decision(desk.client, "d")
    desk.open(id="other")
    desk.do(PickSpeaker, id="other", seat="A")
    desk.services.agents.execute(AddAgent(name="ada", model="openai:m", token="t"), Caller(ACTOR))
    assert desk.verify().ok
    with database(desk.home, tampering=True) as connection:
        yield connection


def altered(value):
    if value is None:
        return "~"
    if isinstance(value, int):
        return value + 1000
    if isinstance(value, bytes):  # random bytes may already end in a tilde
        return value[:-1] + (b"!" if value.endswith(b"~") else b"~")
    return value[:-1] + "~"


def first_bad(desk):
    return [(problem.id, problem.seq) for problem in desk.verify().problems]


def test_dropped_triggers_are_declared_unchecked(desk, store):
    assert store.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall() == []
    found = desk.verify()
    assert found.ok
    assert any("triggers" in limit for limit in found.not_checked)


def test_changing_any_one_stored_field_is_caught(desk, store):
    hook = Hook(desk)
    desk.execute(AddAgent(name="bo", model="offline"))
    desk.services.checkpoints.checkpoint(MakeCheckpoint())
    desk.ask(id="rounds", protocol="round-robin", models=["bo"], rounds=1, roles={"members": ["A"]})
    hook.follow()
    desk.query(ListDiscussions)
    for name in ("decisions", "interventions", "usage", "agreement"):
        desk.report(name)
    stored = "SELECT name FROM sqlite_master WHERE type = 'table'"
    tables = [name for (name,) in store.execute(stored)]
    tried = 0
    # The postings are in test_search.py. Sessions are no part of the record, as its format says.
    for table in set(tables) - {"alembic_version", "search_postings", "sessions"}:
        key = ROW_KEYS.get(table, "rowid")
        cursor = store.execute(f"SELECT {key}, * FROM {table}")
        width = len(key.split(","))
        columns = [column[0] for column in cursor.description][width:]
        rows = cursor.fetchall()
        assert rows, f"the fixture leaves {table} empty"
        for row in rows:
            for column, value in zip(columns, row[width:], strict=True):
                where = f"({key}) = ({', '.join('?' * width)})"
                backup = sqlite3.connect(":memory:")
                store.backup(backup)
                store.execute(
                    f"UPDATE {table} SET {column} = ? WHERE {where}", (altered(value), *row[:width])
                )
                assert not desk.verify().ok, (table, column, row[:width])
                backup.backup(store)
                backup.close()
                tried += 1
    assert tried > 100
    assert desk.verify().ok


@pytest.mark.parametrize(
    ("statement", "seq"),
    [
        ("DELETE FROM events WHERE id = 1", 1),
        ("DELETE FROM events WHERE id = 5", 5),
        ("DELETE FROM events WHERE id = 10", 10),
        ("UPDATE events SET state = replace(state, 'Wind', 'Door') WHERE id = 3", 3),
        ("UPDATE events SET topic = 'ballot.cast' WHERE id = 7", 7),
        ("UPDATE texts SET body = 'Forged.' WHERE body = 'Third.'", 7),
        ("UPDATE texts SET body = x'00' WHERE body = 'Third.'", 7),
        ("DELETE FROM texts WHERE body = 'First.'", 3),
        ("DELETE FROM entries WHERE seq = 5", 5),
        ("DELETE FROM heads WHERE length = 10", 10),
        ("DELETE FROM decisions", None),
        ("DELETE FROM states WHERE status = 'decided'", None),
        ("UPDATE names SET name = 'x' WHERE name = 'd'", None),
    ],
)
@pytest.mark.tampers
def test_the_first_bad_event_is_named(desk, store, statement, seq):
    store.execute(statement)
    assert first_bad(desk) == [("d", seq)]
    assert not desk.verify("d").ok
    assert desk.verify("other").ok


@pytest.mark.parametrize("column", ["id", "originator_version"])
@pytest.mark.tampers
def test_reordering_events_is_caught(desk, store, column):
    for old, new in ((3, 99), (5, 3), (99, 5)):
        store.execute(
            f"UPDATE events SET {column} = ? WHERE {column} = ? AND topic = 'turn.recorded'",
            (new, old),
        )
    assert [name for name, _ in first_bad(desk)] == ["d"]


@pytest.mark.tampers
def test_an_edit_with_its_own_hash_recomputed_breaks_the_next_link(desk, store):
    (state,) = store.execute("SELECT state FROM events WHERE id = 3").fetchone()
    forged = rfc8785.dumps(json.loads(state) | {"at": "2020-01-01T00:00:00.000000Z"})
    digest = hashlib.sha256(forged).hexdigest()
    store.execute("UPDATE events SET state = ?, hash = ? WHERE id = 3", (forged, digest))
    assert first_bad(desk) == [("d", 4)]


@pytest.mark.tampers
def test_erased_text_that_is_put_back_is_tampering(desk, store):
    (saved,) = store.execute("SELECT * FROM texts WHERE body = 'First.'")
    desk.redact(turn=0)
    store.execute("REPLACE INTO texts VALUES (?, ?, ?, ?)", saved)
    assert first_bad(desk) == [("d", 3)]


@pytest.mark.tampers
def test_removing_a_whole_debate_from_the_middle_leaves_a_gap(desk, store):
    stream = desk.show().stream
    store.execute("DELETE FROM events WHERE originator_id = ?", (stream,))
    read_models = ("states", "names", "entries", "decisions", "searchable")
    for table in ("heads", "texts", "requests", *read_models):
        store.execute(f"DELETE FROM {table} WHERE stream = ?", (stream,))
    assert first_bad(desk) == [(None, None)]


@pytest.mark.tampers
def test_text_that_is_not_utf8_is_reported(desk, store):
    store.execute("UPDATE texts SET body = CAST(x'ff' AS TEXT) WHERE body = 'Third.'")
    assert not desk.verify().ok


@pytest.mark.tampers
def test_rebuild_restores_read_models_but_refuses_a_damaged_log(desk, store):
    sound = dump(desk.home)
    store.executescript("DELETE FROM entries; UPDATE states SET doc = '{}'; DELETE FROM decisions")
    assert desk.rebuild().debates == 2
    assert dump(desk.home) == sound

    store.execute("DELETE FROM events WHERE id = 10")
    damaged = dump(desk.home)
    with pytest.raises(Damaged, match="debate d, event 10"):
        desk.rebuild()
    assert dump(desk.home) == damaged


@pytest.mark.tampers
def test_no_command_builds_on_a_cut_log(desk, store):
    store.execute("DELETE FROM events WHERE id = 10")
    with Desk(desk.home) as fresh, pytest.raises(Damaged):
        fresh.say("Wind")


@pytest.mark.parametrize("statement", ["DELETE FROM events", "UPDATE events SET topic = ''"])
def test_the_database_itself_refuses_to_change_an_event(desk, statement):
    desk.open()
    with database(desk.home) as connection, pytest.raises(sqlite3.IntegrityError):
        connection.execute(statement)


@pytest.mark.tampers
def test_reading_a_damaged_read_model_says_to_rebuild(desk, store):
    store.execute("UPDATE states SET doc = '{}'")
    with pytest.raises(Damaged, match="rebuild"):
        desk.show()


@pytest.mark.tampers
def test_an_altered_text_is_never_shown(desk, store):
    store.execute("UPDATE texts SET body = 'Forged.' WHERE body = 'Third.'")
    with pytest.raises(Damaged, match="altered"):
        desk.show()
