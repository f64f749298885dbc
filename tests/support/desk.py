"""The application on a real SQLite file, with a short verb for each use case."""

import asyncio
import sqlite3
from contextlib import aclosing, closing, contextmanager

from moothall.adapters.bootstrap import open_application
from moothall.adapters.formats.report_layouts import LAYOUTS
from moothall.adapters.settings import load_settings
from moothall.application.messages import commands
from moothall.application.messages.audit import Rebuild, Replay, Verify
from moothall.application.messages.caller import Caller
from moothall.application.messages.evaluation import GetEvaluation, ListEvaluations
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate, GetLog, ListDebates
from moothall.application.messages.reports import Period
from moothall.application.messages.run import Accepted
from moothall.domain.events.fields import Actor

QUESTION = "Should we move our nightly batch jobs to a queue?"
MEMBERS = ["strategist", "skeptic", "risk_analyst", "execution_planner", "cost_roi"]
ACTOR = Actor(kind="person", name="tester", via="test")


class Desk:
    """Every verb works on the debate `d` unless given another `id`."""

    tampered = False

    def __init__(self, home, **settings):
        self.home = home
        self.application = open_application(load_settings(home=home, **settings))
        self.client = self.application.client(Caller(ACTOR))
        self.services = self.application._services

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.application.close()

    def query(self, kind, **fields):
        return self.client.query(parse(kind, **fields))

    def execute(self, command, client=None):
        """Through the door, and to the end of any run that follows."""

        async def to_the_end():
            async with aclosing(self.application):
                answer = await (client or self.client).execute(command)
                if isinstance(answer, Accepted):
                    await answer.run.finished()
                return answer

        return asyncio.run(to_the_end())

    def do(self, kind, key=None, **fields):
        """The command's transaction alone: no run follows."""
        return self.services.commands.execute(
            parse(kind, **{"id": "d", **fields}), Caller(ACTOR, key)
        )

    def open(self, protocol="mediated", topic=QUESTION, **fields):
        return self.do(commands.OpenDebate, topic=topic, protocol=protocol, **fields)

    def say(self, seat, content="Some words.", **fields):
        return self.do(commands.SubmitTurn, seat=seat, content=content, **fields)

    def redact(self, **fields):
        return self.do(commands.Redact, **{"reason": "private", **fields})

    def force_close(self, **fields):
        return self.do(commands.ForceClose, **{"reason": "enough", **fields})

    def ask(self, topic=QUESTION, models=("openai:m",), **fields):
        return self.run(parse(commands.Ask, **{"id": "d", **fields}, topic=topic, models=models))

    def resume(self, **fields):
        return self.run(parse(commands.ResumeDebate, **{"id": "d", **fields}))

    def run(self, command):
        return self.show(self.execute(command).run.id)

    def show(self, debate_id="d"):
        return self.query(GetDebate, id=debate_id)

    def log(self, debate_id="d"):
        return self.query(GetLog, id=debate_id)

    def events(self, kind, debate_id="d"):
        return [event for event in self.log(debate_id).events if event.type == kind]

    def report(self, name, **period):
        return list(self.query(LAYOUTS[name].query, period=parse(Period, **period)))

    def verify(self, debate_id=None):
        return self.query(Verify, id=debate_id)

    def replay(self, debate_id="d"):
        return self.query(Replay, id=debate_id)

    def replay_all(self):
        """Whatever a test did must verify and replay, unless it is marked with `tampers`."""
        if not self.tampered:
            assert self.verify().problems == []
            for debate in self.query(ListDebates, limit=1000).debates:
                assert self.replay(debate.stream).problem is None
            for evaluation in self.query(ListEvaluations).evaluations:
                for line in self.query(GetEvaluation, name=evaluation.id).debates:
                    assert self.replay(line.id).problem is None

    def rebuild(self):
        return self.execute(Rebuild())


@contextmanager
def database(home, *, tampering=False):
    """The store's file, opened behind the product's back."""
    with closing(sqlite3.connect(home / "moothall.db", isolation_level=None)) as connection:
        if tampering:
            connection.execute("DROP TRIGGER IF EXISTS events_no_update")
            connection.execute("DROP TRIGGER IF EXISTS events_no_delete")
        yield connection


def dump(home):
    """Every row, but not the search index's, whose order depends on the order of writing."""
    with database(home) as connection:
        return sorted(line for line in connection.iterdump() if 'INTO "search_' not in line)


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
