"""What every store must do, on SQLite and on PostgreSQL."""

import asyncio
import multiprocessing
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest

from moothall.adapters.bootstrap import _open_store
from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.adapters.settings import load_settings
from moothall.application.messages import agents
from moothall.application.messages.caller import Caller
from moothall.application.messages.checkpoints import VerifyBundle
from moothall.application.messages.commands import CloseDebate, ForkDebate
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.fields import parse
from moothall.application.messages.overview import GetOverview
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import Search
from moothall.application.ports.erasure import SCRUB, Note
from moothall.application.ports.search import Listing, SearchField, SearchFilter
from moothall.domain.errors import (
    AlreadyExists,
    Conflict,
    Damaged,
    InvalidInput,
    NewerVersion,
    NotFound,
)
from moothall.domain.events.envelope import digest
from support.decisions import decide
from support.desk import ACTOR, Desk, database
from support.postgres import connect
from support.proofs import against, bundle_of, checkpoint, key_of
from support.state_files import save, thread

CALLER = Caller(ACTOR)
FORK = multiprocessing.get_context("fork")


@pytest.fixture(params=["sqlite", "postgres"], autouse=True)
def url(request, monkeypatch, isolated):
    """None for SQLite."""
    if request.param == "sqlite":
        return None
    url = request.getfixturevalue("database_url")
    monkeypatch.setenv("MOOTHALL_DATABASE_URL", url)
    return url


@pytest.fixture
def desk(home, url):
    with Desk(home) as desk:
        yield desk


@contextmanager
def opened(home):
    """The store and run locks, as another process would have them."""
    store, locks = _open_store(load_settings(home=home), home, read_only=False)
    with closing(store):
        yield store, locks


@pytest.fixture
def store(desk):
    with opened(desk.home) as (store, _):
        yield store


@contextmanager
def behind_its_back(home, url, *, tampering=False):
    with connect(url) if url else database(home, tampering=tampering) as connection:
        if url and tampering:
            connection.execute("ALTER TABLE events DISABLE TRIGGER USER")
        yield connection


def hits(desk, query, **filters):
    return desk.services.search.find(parse(Search, query=query, **filters)).hits


def ids(desk, query, **filters):
    return [hit.id for hit in hits(desk, query, **filters)]


def test_commands_are_kept_refused_and_repeated(desk):
    desk.open()
    first = desk.say("A", "Zw\u00f6lf \U0001f600 100% :name '\\ \x00", key="k")
    assert desk.say("A", "Zw\u00f6lf \U0001f600 100% :name '\\ \x00", key="k") == first
    with pytest.raises(InvalidInput, match="idempotency key"):
        desk.say("A", "Other.", key="k")
    with pytest.raises(Conflict):
        desk.say("B", expected_version=2**53 - 1)
    with pytest.raises(AlreadyExists):
        desk.open()
    with Desk(desk.home) as other:
        (turn,) = other.show().transcript
        assert turn.content == "Zw\u00f6lf \U0001f600 100% :name '\\ \ufffd"
        other.say("B")
    assert desk.say("A").turn_index == 2


def test_a_rollback_leaves_no_row_no_cached_state_and_no_gap(desk, monkeypatch):
    desk.open()
    before = desk.log()
    with monkeypatch.context() as patch:
        patch.setattr("moothall.application.debates.handlers.receipt_for", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            desk.say("A", "Lost.", key="k")
    assert desk.log() == before
    assert desk.say("A", "Kept.", key="k").turn_index == 0
    assert desk.verify().ok


def write_turns(home, name, start, acknowledged):
    start.wait()
    with Desk(home) as desk, ThreadPoolExecutor(3) as threads:
        desk.open(key="everyone-opens-the-same-debate")
        texts = [f"{name}-{n}" for n in range(15)]
        acknowledged.put(list(threads.map(lambda t: (desk.say(name, t).turn_index, t), texts)))


def test_processes_that_start_together_on_a_new_store_lose_no_turn(home):
    start, acknowledged = FORK.Barrier(4), FORK.Queue()
    writers = [
        FORK.Process(target=write_turns, args=(home, n, start, acknowledged)) for n in "abcd"
    ]
    for process in writers:
        process.start()
    turns = sorted(turn for _ in writers for turn in acknowledged.get(timeout=120))
    for process in writers:
        process.join()
    with Desk(home) as desk:
        assert [(turn.index, turn.content) for turn in desk.show().transcript] == turns
        assert len(turns) == 60
        assert desk.verify().ok


def test_a_reader_keeps_one_view_and_neither_waits_for_a_writer_nor_stops_one(desk, store):
    desk.open()
    with store.reading() as snapshot:
        length, version = snapshot.log.length(), snapshot.load("d").version
        desk.say("A")
        desk.rebuild()
        assert (snapshot.log.length(), snapshot.load("d").version) == (length, version)
    with store.writing():
        assert desk.verify().ok


def test_the_log_is_read_by_position(desk, store):
    desk.open()
    desk.open(id="other")
    desk.say("A", "Needle.")
    stream, events = desk.show().stream, desk.log().events
    with store.reading() as snapshot:
        rows = snapshot.log.select_notifications(1, 100)
        assert [row.id for row in rows] == list(range(1, snapshot.log.length() + 1))
        assert snapshot.log.select_notifications(2, 1) == [rows[1]]
        assert [digest(r.state) for r in rows if r.originator_id == stream] == [
            e.hash for e in events
        ]
        assert snapshot.head(stream).head == snapshot.history(stream)[-1].hash == events[-1].hash
        assert list(snapshot.streams()) == [snapshot.find("other"), stream]
        assert snapshot.streams_holding("Needle.") == [stream]
        assert snapshot.first_gap() is None


def test_odd_look_ups_find_nothing(desk, store):
    decide(desk, "d")
    with store.reading() as snapshot:
        assert snapshot.find("d\x00") is snapshot.find_agent("\x00") is snapshot.find("D") is None
        assert snapshot.texts("\x00", [f"{n}\x00" for n in range(600)]) == {}
        assert snapshot.streams_holding("\x00") == list(snapshot.history("\x00")) == []
        assert list(snapshot.log.select_notifications(2**62, 2**62)) == []
        assert snapshot.tree.node(2**62) is snapshot.tree.leaf_at(2**62) is None
        with pytest.raises(Damaged):
            snapshot.event(snapshot.find("d"), 2**62)
        assert list(snapshot.search.listings(["d", "\x00", "\ud800", "none"])) == ["d"]


def test_listings_page_newest_first_and_text_sorts_by_its_bytes(desk):
    for name in "abc":
        desk.open(id=name)
    desk.force_close(id="b")

    def listed(**query):
        return desk.services.queries.debates(ListDebates(**query))

    first = listed(limit=2)
    pages = [*first.debates, *listed(page_token=first.next_page_token).debates]
    assert [debate.id for debate in pages] == ["c", "b", "a"]
    assert [debate.id for debate in listed(status="force_closed").debates] == ["b"]
    assert len(listed(page_token="_/").debates) == 3  # a language would put `_` before digits


def test_agents_and_their_tokens(desk, store):
    def do(kind, **fields):
        return desk.services.agents.execute(parse(kind, **fields), CALLER)

    for name in ("ab", "a_z", "a-z", "a1"):
        added = do(agents.AddAgent, name=name, model="openai:m", token=f"tok-{name}")
    do(agents.EditAgent, name="a1", new_name="a2")
    removed = do(agents.RemoveAgent, name="ab")
    desk.rebuild()
    assert [a.name for a in desk.services.agents.list(agents.ListAgents()).agents] == [
        "a-z",
        "a2",
        "a_z",
    ]
    with store.reading() as snapshot:
        assert desk.services.agents.access(snapshot, added.stream).token == "tok-a1"
        assert snapshot.sealed_token(removed.stream) is None
    assert desk.verify().ok


def test_search_ranks_filters_and_quotes(desk):
    decide(desk, "anchors", anchors=["kafka"])
    decide(desk, "topic", topic="Kafka matter")
    decide(desk, "tags", tags=["kafka"])
    decide(desk, "synthesis", synthesis="Kafka.")
    last = decide(desk, "rationale", speech="Kafka.").decision.decided_at
    desk.open(id="open", topic="Kafka")
    desk.force_close(id="tags")
    found = hits(desk, "kafka")
    assert [hit.id for hit in found] == ["anchors", "topic", "synthesis", "tags", "rationale"]
    assert [hit.score * 15 for hit in found] == pytest.approx([15, 10, 5, 8 / 2, 2], abs=0.01)
    assert hits(desk, "kafka", limit=3) == found[:3]
    assert (found[1].snippet, hits(desk, "kafka", limit=1)) == ("Kafka matter", found[:1])
    assert ids(desk, "kafka", status="force_closed") == ["tags"]
    assert ids(desk, "kafka", since=last, protocol="MEDIATED") == ["rationale"]
    assert ids(desk, "kafka", until="2001-01-01") == []
    assert [hit.id for hit in desk.services.search.similar("Kafka matters")] == ["topic"]
    assert desk.services.search.similar("Kafka matters", exclude="topic") == []


def test_a_damaged_search_row_does_not_stand_in_the_way_of_an_erasure(desk, url):
    decide(desk, "d", topic="Kafka matter")
    with behind_its_back(desk.home, url) as connection:
        connection.execute("UPDATE searchable SET stream = 'ghost'")
    desk.redact(section="topic")
    assert (ids(desk, "kafka"), desk.verify().ok) == ([], True)


def test_the_stored_index_scores_as_the_one_in_memory_does(desk, store):
    speeches = [
        "Caching foo-bar, foo-bar and queues in C++",
        "A bar with no foo; generously cached in C. " + "x" * 40_000,
        "如何降低云成本 云 решение निर्णय",
        " ".join(f"w{n}" for n in range(16_500)).replace("w", "", 16_000) + " foo bar",
    ]
    for n, speech in enumerate(speeches):
        decide(desk, f"d{n}", speech=speech)
    with store.reading() as snapshot:
        index = snapshot.search
        listed = index.listings([f"d{n}" for n in range(4)])
        rows = [
            (listed[name], snapshot.stored(snapshot.find(name)).search.fields) for name in listed
        ]
        memory = store.index_of(rows)
        terms = (
            "cached",
            "foo bar",
            "bar foo",
            "c",
            "c++",
            "云",
            "成本",
            "решение",
            "निर्णय",
            "generous",
        )
        for term in (*terms, "x" * 40_000):
            wanted = dict(memory.strengths("rationale", term, SearchFilter(), None))
            found = dict(index.strengths("rationale", term, SearchFilter(), None))
            assert found == pytest.approx(wanted), term
            assert index.count("rationale", term) == len(wanted) > 0
            place = (max(found), "rationale", term)
            assert index.locate(*place) == memory.locate(*place)
        assert index.is_sound()
    alone = store.index_of([(Listing(-1, "decided", None, None), {"tags": SearchField("a", "0")})])
    assert (alone.size(), alone.count("tags", "a")) == (1, 1)


def test_a_council_its_fork_and_an_import_are_reported_and_replay(desk, tmp_path):
    council = desk.ask(models=["offline"])
    desk.execute(ForkDebate(id="d", at=5, new_id="f"))
    save(tmp_path / "old", thread(thread_id="old"))
    for result in ("imported", "unchanged"):
        assert asyncio.run(import_folder(desk.client, tmp_path / "old")).files[0].result == result
    desk.force_close(id="f")
    desk.redact(id="old", turn=0)

    report = desk.report
    assert [line.id for line in report("decisions")] == ["d", "f"]
    assert [line.id for line in report("decisions", until=council.decision.decided_at)] == ["d"]
    assert [line.kind for line in report("interventions")] == ["force_close", "redaction"]
    assert "offline" in {line.model for line in report("usage")}
    assert (len(report("agreement")), report("agreement", until="2001-01-01")) == (5, [])
    assert [desk.replay(name).problem for name in ("d", "f", "old")] == [None] * 3
    assert desk.verify().ok


def test_a_damaged_row_is_refused_by_a_report_and_not_left_out(desk, url):
    decide(desk, "d")
    with behind_its_back(desk.home, url) as connection:
        connection.execute("UPDATE decisions SET doc = '{'")
    with pytest.raises(Damaged, match="rebuild"):
        desk.report("decisions")


def test_erased_text_leaves_every_view_and_the_record_still_verifies(desk, store):
    for name in ("d", "other"):
        decide(desk, name, speech="The code is Zebra4711.")
    erase = RedactMatching(text="zebra4711", erase=True, reason="private")
    done = desk.services.matcher.execute(erase, CALLER)
    assert (len(done.matches), done.swept.scrub, ids(desk, "zebra4711")) == (2, "done", [])
    stream = desk.redact(all=True).id
    with pytest.raises(NotFound):
        desk.show()
    with store.reading() as snapshot:
        assert (snapshot.ledger.nameless(), snapshot.ledger.owed()) == ([stream], [])
        assert not any("Zebra" in body for *_, body in snapshot.ledger.every_text(None, 0))
    desk.open()
    assert desk.verify().ok


def test_an_older_reader_keeps_the_scrub_pending(desk, store):
    decide(desk, "d")
    with store.reading() as snapshot:
        snapshot.log.length()
        assert desk.redact(turn=0).scrub == "pending"
    with store.reading() as snapshot:
        assert [note.kind for note in snapshot.ledger.owed()] == [SCRUB]
    assert desk.services.cleanup.sweep().scrub == "done"


def test_the_ledger_keeps_a_note_once(store):
    kept, dropped = Note("s", "md", "/a"), Note("t", "md", "/b")
    with store.writing() as tx:
        for note in (kept, kept, dropped):
            tx.ledger.add(note)
        assert tx.ledger.notes("t") == [dropped]
        tx.ledger.remove([dropped])
        assert (tx.ledger.notes(), tx.ledger.owed()) == ([kept], [])


def test_checkpoints_and_bundles_outlive_growth_and_a_rebuild(desk):
    decide(desk, "d")
    note, key = checkpoint(desk).note, key_of(desk)
    desk.open(id="long")
    for _ in range(210):  # more than one batch of a scan
        desk.say("A", id="long")
    assert checkpoint(desk).size == desk.verify().events > 210
    before = desk.show()
    assert desk.rebuild().debates == 2
    assert desk.show() == before
    assert against(desk, note, key).authentic
    assert desk.query(VerifyBundle, bundle=bundle_of(desk), key=key).authentic


MENDED_BY_REBUILD = {
    "DELETE FROM events WHERE id = 1": False,
    "UPDATE events SET id = id + 100": False,
    "UPDATE events SET topic = 'ballot.cast' WHERE id = 1": False,
    "UPDATE texts SET body = 'Forged.' WHERE body = 'Said.'": False,
    "DELETE FROM heads": False,
    "UPDATE states SET doc = '{}'": True,
    "DELETE FROM entries": True,
    "DELETE FROM searchable": True,
    "UPDATE search_words SET words = 'forged'": True,
    "DELETE FROM tree_nodes WHERE number = 1": True,
}


@pytest.mark.parametrize("statement", MENDED_BY_REBUILD)
def test_verify_catches_tampering(desk, url, statement):
    decide(desk, "d")
    checkpoint(desk)
    with behind_its_back(desk.home, url, tampering=True) as connection:
        connection.execute(statement)
    assert not desk.verify().ok
    if MENDED_BY_REBUILD[statement]:
        desk.rebuild()
        assert (desk.verify().ok, ids(desk, "plain")) == (True, ["d"])
    else:
        with pytest.raises(Damaged, match="Nothing was rebuilt"):
            desk.rebuild()


def test_the_database_itself_refuses_to_change_an_event(desk, url):
    desk.open()
    changes = ["DELETE FROM events", "UPDATE events SET topic = ''"]
    with behind_its_back(desk.home, url) as connection:
        for statement in [*changes, "TRUNCATE events"] if url else changes:
            with pytest.raises((sqlite3.IntegrityError, psycopg.IntegrityError), match="append-"):
                connection.execute(statement)


def test_a_schema_from_a_later_version_is_refused(desk, url):
    with behind_its_back(desk.home, url) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(NewerVersion, match="upgrade"):
        Desk(desk.home)


def hold_until_killed(home, holding):
    with opened(home) as (_, locks), locks.hold("s"):
        holding.set()
        FORK.Event().wait()


def is_free(locks, stream):
    try:
        with locks.hold(stream):
            return True
    except Conflict:
        return False


def test_a_run_lock_has_one_holder_and_dies_with_it(home):
    home.mkdir()
    holding = FORK.Event()
    holder = FORK.Process(target=hold_until_killed, args=(home, holding), daemon=True)
    holder.start()
    assert holding.wait(60)
    with opened(home) as (_, locks), opened(home) as (_, others):
        assert not is_free(locks, "s")
        with locks.hold("t"):
            assert (is_free(locks, "t"), is_free(others, "t")) == (False, False)
        assert is_free(others, "t")
        holder.kill()
        holder.join()
        assert any(
            is_free(locks, "s") for _ in range(10_000)
        )  # the server must see the socket shut


def test_the_overview_tells_debates_apart_by_what_they_wait_for(desk):
    desk.open("speed", id="model", models=["offline"])
    desk.open("consult", id="person", roles={"questioner": '"by_model":true'})
    for name in ("late", "early", "withdrawn"):
        desk.open(id=name)
    for name in ("early", "late", "withdrawn"):
        desk.do(CloseDebate, id=name, synthesis="Done.")
    desk.force_close(id="withdrawn")
    overview = desk.query(GetOverview, limit=1)
    lists = (overview.running, overview.waiting, overview.paused, overview.concluded)
    found = [([debate.id for debate in each.debates], each.total) for each in lists]
    assert found == [(["model"], 1), (["person"], 1), ([], 0), (["late"], 2)]
    assert overview.total == 5
