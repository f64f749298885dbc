"""What is imported verifies, replays and can be shown. What is not leaves no debate behind."""

import asyncio
import json
import sqlite3
from contextlib import closing
from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from moothall.adapters.formats.court_table.importing import import_database
from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.adapters.formats.export import ExportDebate, export
from moothall.application.messages.caller import Caller
from moothall.domain.errors import InvalidInput
from support.desk import ACTOR, database
from support.mutating import as_bytes, garbled, mutated
from support.state_files import TRIAD, audit, hearing, thread, time_of, tombstone

CALLER = Caller(ACTOR)
CLAIMS = {
    "model": "m",
    "agent_role": "r",
    "cognition": "PATHOS",
    "token_input": 3,
    "token_total": 9,
}
VOTE = {
    "consensus_reached": True,
    "wind_approved": True,
    "wall_approved": True,
    "refinement_count": 0,
}
COMMENT = {
    "comment_id": "c1",
    "content": "Mind the cost.",
    "processed_at": time_of(1),
    "author": "a",
}
BINDING = {"repo": "o/r", "target_id": "1", "target_type": "issue", "comment_ids": ["c0"]}
RACI = {"responsible": "R", "accountable": "A", "consulted": ["C"], "informed": ["I"]}
STATES = [
    thread(mode="fixed", status="synthesis", synthesis=TRIAD[2][1], consensus_metadata=VOTE),
    thread(max_turns=12, max_rounds=4, expected_next_role="Wall", strict_cognition=False),
    thread(mode="speed", status="paused", github_binding=BINDING)
    | {"injected_context": [COMMENT | {"injection_type": "ethos", "replied_to_turn": 0}]},
    audit(tombstone(thread(status="force_closed"), 1), "force_close", "enough"),
    thread([(seat, "GO.") for seat in "RCRAI"], mode="raci", status="active", turn_manifest=RACI),
    hearing("consultation", ["Q", "A"], [("Q", "Which?"), ("A", "This.")], status="active"),
    hearing("committee", ["Ch", "x", "y"], [("Ch", "Ship?"), ("x", "GO."), ("y", "NO-GO.")])
    | {"status": "synthesis", "synthesis": "Not yet."},
]
STATES[1]["turns"] = [turn | CLAIMS for turn in STATES[1]["turns"]]
STATE_WORDS = (
    *("fixed", "mediated", "speed", "raci", "debate", "consultation", "committee", "vote"),
    *("active", "paused", "synthesis", "stalemate", "exhaustion", "force_closed", "tombstone"),
    *("Wind", "wind", "Door", "discussion", "[REDACTED: private]"),
)

AT = "2026-02-13 09:30:00.123456789 +0700 WIB m=+245.850218253"
AGENT = {"provider_type": "openai", "provider_url": "http://127.0.0.1:9/v1", "model_name": "m"}
AGENT |= {"api_token": "sk-court-0123456789", "timeout_seconds": 45, "created_at": AT}
LOGS = [
    (1, "[Moderator - Opening Remarks]\nWelcome.", "success", 1),
    (2, "Spaces.", "success", 0),
    (1, "Moderator Error: down", "error", 1),
    (1, "Error: late", "timeout", 0),
    (1, "Tabs.", "success", 0),
    (1, "[Moderator - Closing Remarks]\nThanks.", "success", 1),
]
COURT_WORDS = ("running", "completed", "failed", "success", "timeout", "error", "ollama", "[2]")


def debates_in(desk):
    with database(desk.home) as connection:
        return connection.execute("SELECT count(*) FROM states").fetchone()[0]


def require_whole(desk, debate_id):
    assert desk.verify(debate_id).problems == []
    assert desk.replay(debate_id).problem is None
    for format_ in ("json", "markdown"):
        assert export(desk.client, ExportDebate(id=debate_id, format=format_)).content


def test_a_state_file_is_imported_whole_or_not_at_all(desk, tmp_path):
    path, numbers = tmp_path / "state.json", count()

    @given(st.sampled_from(STATES), st.data())
    def check(state, data):
        state = state | {"thread_id": f"thread-{next(numbers)}"}
        spoiled = mutated(state, STATE_WORDS).map(json.dumps)
        path.write_bytes(as_bytes(data.draw(st.one_of(spoiled, spoiled.flatmap(garbled), spoiled))))
        before = debates_in(desk)
        (report,) = asyncio.run(import_folder(desk.client, path)).files
        assert report.model_dump_json()
        assert debates_in(desk) - before == (report.result == "imported")
        if report.result == "imported":
            require_whole(desk, report.id)
            assert asyncio.run(import_folder(desk.client, path)).files[0].result == "unchanged"

    check()
    assert debates_in(desk) > 10
    assert desk.verify().ok


def court_tables(number):
    discussion = {"id": number, "topic": "Tabs or spaces?", "final_summary": "Sum."}
    discussion |= {"status": "completed", "agent_ids": "[1,2]", "moderator_id": 1, "max_rounds": 1}
    discussion |= {"language": "English", "max_char_limit": 200, "created_at": AT}
    columns = ("agent_id", "content", "status", "is_moderator")
    shared = {"discussion_id": number, "response_time": 70, "created_at": AT}
    born = {"created_at": f"{AT}{number}"}
    return {
        "agents": [AGENT | born | {"id": n, "name": f"Agent {number}:{n}"} for n in (1, 2)],
        "discussions": [discussion],
        "discussion_logs": [
            shared | {"id": n} | dict(zip(columns, log, strict=True)) for n, log in enumerate(LOGS)
        ],
    }


def write_database(path, tables, columns):
    """SQLite lets any column hold any type."""

    def storable(value):
        if isinstance(value, str) and "\ud800" in value:
            return as_bytes(value)
        fits = isinstance(value, str | float | None) or (
            isinstance(value, int) and abs(value) < 2**63
        )
        return value if fits else json.dumps(value)

    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA synchronous=OFF")
        for table, names in columns.items():
            connection.execute(f"CREATE TABLE {table} ({', '.join(names)})")
            rows = tables.get(table) if isinstance(tables.get(table), list) else []
            connection.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})",
                [
                    [storable(row.get(name)) for name in names]
                    for row in rows
                    if isinstance(row, dict)
                ],
            )
        connection.commit()


def test_a_discussion_is_imported_whole_or_not_at_all(desk, tmp_path):
    path, numbers = tmp_path / "court_table_ai.db", count(100)

    @given(st.data())
    def check(data):
        tables = court_tables(next(numbers))
        columns = {table: list(rows[0]) for table, rows in tables.items()}
        write_database(path, data.draw(mutated(tables, COURT_WORDS)), columns)
        if data.draw(st.integers(0, 4)) == 4:
            content = bytearray(path.read_bytes())
            used = [at for at, byte in enumerate(content) if byte]
            content[used[data.draw(st.integers(0, 10**6)) % len(used)]] = data.draw(
                st.integers(0, 255)
            )
            path.write_bytes(content)
        before = debates_in(desk)
        try:
            report = asyncio.run(import_database(desk.client, path))
        except InvalidInput:
            assert debates_in(desk) == before
            return
        assert report.model_dump_json()
        imported = [row.name for row in report.discussions if row.result == "imported"]
        assert debates_in(desk) - before == len(imported)
        for name in imported:
            require_whole(desk, name)

    check()
    assert debates_in(desk) > 10
    assert desk.verify().ok
