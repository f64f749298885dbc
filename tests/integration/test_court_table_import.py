import asyncio
import sqlite3
from contextlib import closing

import pytest

from moothall.adapters.formats.court_table.importing import import_database
from moothall.adapters.http.court_table.mapping import discussion_of, log_of
from moothall.application.messages.agents import AddAgent, RemoveAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import DeleteDebate
from moothall.application.messages.court_table import GetDiscussionLog
from moothall.application.messages.queries import ListDebates
from moothall.domain.errors import InvalidInput
from support.api import Api
from support.court import TOKEN, Court
from support.desk import ACTOR, Desk, bytes_in, dump

CALLER = Caller(ACTOR)
AT = "2026-02-13 09:30:00.123456789 +0700 WIB m=+245.850218253"
UTC = "2026-02-13T02:30:00.123456Z"
TABLES = """
PRAGMA journal_mode=WAL;
CREATE TABLE agents (id INTEGER PRIMARY KEY, name TEXT, provider_type TEXT, provider_url TEXT,
    api_token TEXT, model_name TEXT, timeout_seconds INTEGER, created_at DATETIME);
CREATE TABLE discussions (id INTEGER PRIMARY KEY, topic TEXT, final_summary TEXT, status TEXT,
    agent_ids TEXT, moderator_id INTEGER, max_rounds INTEGER, language TEXT,
    max_char_limit INTEGER, created_at DATETIME);
CREATE TABLE discussion_logs (id INTEGER PRIMARY KEY, discussion_id INTEGER, agent_id INTEGER,
    content TEXT, status TEXT, response_time INTEGER, is_moderator BOOLEAN, created_at DATETIME);
"""
MODERATED = [
    (1, "[Moderator - Opening Remarks]\n" + "Welcome. " * 40, "success", True),
    (2, "Spaces.", "success", False),
    (1, "Moderator Error: down", "error", True),
    (1, "Error: late", "timeout", False),
    (1, "Retry failed: down", "error", False),
    (1, "[Moderator - Round Summary]\nSo far.", "success", True),
    (1, "[Moderator - Closing Remarks]\nThanks.", "success", True),
]


class Old:
    """A Court Table database that is still open, so its rows are only in the WAL."""

    def __init__(self, path, url):
        self.path = path
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.executescript(TABLES)
        self.add("agents", 1, "Llama3:8b", "custom", url, TOKEN, "m", 45, AT)
        self.add("agents", 2, "Bo", "openai", url, "", "m", 0, AT)
        self.discussion(1, MODERATED, moderator=1, rounds=1)

    def add(self, table, *row):
        self.connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def discussion(self, number, logs, status="completed", summary="Sum.", **settings):
        agents, moderator = settings.get("agents", b"[1,2]"), settings.get("moderator")
        fields = (agents, moderator, settings.get("rounds", 2), "Indonesian", 200, AT)
        self.add("discussions", number, "Tabs or spaces?", summary, status, *fields)
        for agent, content, outcome, moderating in logs:
            self.add("discussion_logs", None, number, agent, content, outcome, 70, moderating, AT)

    def files(self):
        return {path.name: path.read_bytes() for path in self.path.parent.iterdir()}


@pytest.fixture
def old(tmp_path, server):
    (tmp_path / "old").mkdir()
    old = Old(tmp_path / "old" / "court_table_ai.db", server.url)
    with closing(old.connection):
        yield old


def said(agent, words="Tabs."):
    return agent, words, "success", False


def shown(desk, number):
    found, turns = desk.query(GetDiscussionLog, number=number)
    return discussion_of(found), [log_of(found, turn) for turn in turns]


def test_a_database_comes_back_through_the_api_and_is_not_written(old, moothall, server):
    old.discussion(5, [said(1)], summary="")
    before = old.files()
    printed = moothall("import", old.path).stdout
    assert "Imported discussion 5 as court-table-5-20260213023000; its id is now 2." in printed
    assert old.files() == before
    assert "moderator, interim: " in moothall("show", "court-table-1-20260213023000").stdout
    assert TOKEN.encode() not in printed.encode() + bytes_in(moothall.home)

    court = Court(Api(moothall), server)
    assert [(a["name"], a["has_token"], a["timeout_seconds"]) for a in court("GET", "agents")] == [
        ("Bo", False, 30),
        ("Llama3:8b", True, 45),
    ]
    discussion, logs = court.ended(1)
    assert discussion | {"debate_id": ""} == {
        "id": 1,
        "topic": "Tabs or spaces?",
        "final_summary": "Sum.",
        "status": "completed",
        "stopped": False,
        "error": None,
        "agent_ids": [1, 2],
        "moderator_id": 1,
        "max_rounds": 1,
        "language": "Indonesian",
        "max_char_limit": 200,
        "debate_id": "",
        "created_at": UTC,
        "updated_at": UTC,
    }
    fields = ("agent_id", "content", "status", "is_moderator", "response_time", "created_at")
    assert [tuple(map(log.get, fields)) for log in logs] == [(*log, 70, UTC) for log in MODERATED]
    assert [frame.data["log"] for frame in court.frames(1)[1:-1]] == logs
    assert court.ended(2)[0]["stopped"]
    court.run([1], max_rounds=1)
    assert server.requests[0].headers["authorization"] == f"Bearer {TOKEN}"


def test_a_repeat_adds_nothing_and_brings_nothing_back(old, desk):
    old.discussion(2, [(1, "Error: down", "error", False), said(9)], agents="[1, 9]")
    first = asyncio.run(import_database(desk.client, old.path))
    assert {turn.origin for turn in desk.show(first.discussions[0].name).transcript} == {"imported"}
    desk.services.agents.execute(RemoveAgent(name="Bo"), CALLER)
    desk.do(DeleteDebate, id=first.discussions[1].name, reason="unwanted")
    before = dump(desk.home)
    again = asyncio.run(import_database(desk.client, old.path))
    assert [row.result for row in (*again.agents, *again.discussions)] == ["unchanged"] * 4
    assert dump(desk.home) == before
    assert desk.verify().ok

    old.connection.execute("UPDATE discussion_logs SET content = 'Error: other' WHERE id = 4")
    assert asyncio.run(import_database(desk.client, old.path)).discussions[0].result == "changed"


def test_a_running_discussion_goes_on_after_its_last_log(old, desk, server):
    old.discussion(2, [said(1), said(2), said(1)], status="running", summary="")
    name = asyncio.run(import_database(desk.client, old.path)).discussions[1].name
    assert shown(desk, 2)[0].status == "failed"
    desk.resume(id=name)
    discussion, logs = shown(desk, 2)
    assert (discussion.status, [log.agent_id for log in logs]) == ("completed", [1, 2, 1, 2])
    assert [request.seat for request in server.requests] == ["Bo", "scribe"]


def test_odd_rows_are_adjusted_and_bad_ones_left_out(old, desk):
    desk.services.agents.execute(AddAgent(name="bo", model="offline"), CALLER)
    old.add("agents", 3, "Lost", "custom", "no url", "", "m", 30, AT)
    cut, quoted = "語語".encode()[:4], (1, f"Error: bad key {TOKEN}", "error", False)
    old.discussion(2, [said(3, cut), said(9), quoted], agents="[3, 9, 1]", summary=None)
    old.discussion(3, [], agents="oops")
    old.discussion(4, [], agents="[]")
    report = asyncio.run(import_database(desk.client, old.path))
    assert [(row.id, row.name) for row in report.agents] == [
        (2, "Llama3%3A8b"),
        (3, "Bo 2"),
        (None, None),
    ]
    assert "URL" in report.agents[2].problem
    assert [row.result for row in report.discussions] == ["imported"] * 2 + ["failed"] * 2
    assert [(log.agent_name, log.content) for log in shown(desk, 2)[1]] == [
        ("Lost", "語\ufffd"),
        ("Deleted agent 9", "Tabs."),
        ("Llama3:8b", "Error: bad key [token]"),
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-02-13 02:30:00", "2026-02-13T02:30:00.000000Z"),
        ("2026-02-13 06:00:00.5 +0330 +0330", "2026-02-13T02:30:00.500000Z"),
        ("2026-02-12 21:30:00.123456789-05:00", UTC),
        ("2026-02-13T02:30:00.123456Z", UTC),
    ],
)
def test_the_first_schema_and_every_spelling_of_a_time_are_read(old, desk, written, meant):
    for column in ("max_rounds", "language", "max_char_limit"):
        old.connection.execute(f"ALTER TABLE discussions DROP COLUMN {column}")
    old.connection.execute("ALTER TABLE agents DROP COLUMN provider_type")
    old.connection.execute("UPDATE discussions SET created_at = ?", [written])
    assert asyncio.run(import_database(desk.client, old.path)).ok
    discussion = shown(desk, 1)[0]
    assert (discussion.created_at, discussion.max_rounds) == (meant, 3)


def test_a_damaged_or_foreign_file_is_refused_whole(old, desk):
    old.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    whole, copy, before = old.path.read_bytes(), old.path.with_name("copy.db"), dump(desk.home)
    for content, cause in (
        (whole[:-5000], "damaged"),
        (whole[:-4096] + b"\xff" * 4096, "damaged"),
        (whole.replace(b"response_time", b"response_tim\xbf"), "not UTF-8"),
        (whole.replace(b"TABLE agents", b"TABL\xbf agents"), "not UTF-8"),
        (b"Not a database at all. " * 9, "not an SQLite database"),
        (b"", "no table `agents`"),
    ):
        copy.write_bytes(content)
        with pytest.raises(InvalidInput, match=cause):
            asyncio.run(import_database(desk.client, copy))
    with pytest.raises(InvalidInput, match="not a Court Table database"):
        asyncio.run(import_database(desk.client, desk.home / "moothall.db"))
    assert dump(desk.home) == before


def test_ids_survive_a_move_to_postgresql_and_a_rebuild_there(old, desk, moothall, database_url):
    old.discussion(2, [said(1), said(2)])
    old.discussion(3, [said(2)])
    report = asyncio.run(import_database(desk.client, old.path))
    before = [shown(desk, number) for number in (1, 3)]
    moothall("migrate", "--to", database_url)
    with Desk(desk.home, database_url=database_url) as moved:
        moved.do(DeleteDebate, id=report.discussions[1].name, reason="unwanted")
        moved.rebuild()
        assert [shown(moved, number) for number in (1, 3)] == before
        assert len(moved.services.queries.debates(ListDebates()).debates) == 2
        old.discussion(4, [said(2)])  # the same first speaker and time would mark a repeat
        assert asyncio.run(import_database(moved.client, old.path)).discussions[3].id == 4
        assert moved.verify().ok


def test_a_discussion_whose_id_sqlite_cannot_hold_is_left_out(old, desk):
    old.connection.executescript(
        """ALTER TABLE discussions RENAME TO typed;
        CREATE TABLE discussions AS SELECT '99999999999999999999' AS id, topic, status, agent_ids,
            created_at FROM typed;"""
    )
    (report,) = asyncio.run(import_database(desk.client, old.path)).discussions
    assert (report.result, report.problem[:4]) == ("failed", "`id`")


def test_the_token_of_an_unreadable_agent_is_hidden_too(old, desk):
    old.connection.execute("UPDATE agents SET timeout_seconds = 'soon' WHERE id = 1")
    old.discussion(2, [(1, f"Error: bad key {TOKEN}", "error", False)])
    assert asyncio.run(import_database(desk.client, old.path)).agents[0].result == "failed"
    assert [log.content for log in shown(desk, 2)[1]] == ["Error: bad key [token]"]
