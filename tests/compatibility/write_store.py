"""Write stores/NAME: a small store that holds every kind of event, its evidence and the surface."""

import asyncio
import gzip
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from moothall.adapters.bootstrap import back_up
from moothall.adapters.formats.debate_hall.importing import import_folder
from moothall.adapters.settings import load_settings
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent, EditAgent, RemoveAgent
from moothall.application.messages.api_keys import CreateApiKey, RevokeApiKey
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import ForkDebate
from moothall.application.messages.court_table import ListDiscussions
from moothall.application.messages.evaluation import GetEvaluation
from moothall.application.messages.people import ErasePerson
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.retention import RunRetention
from moothall.application.messages.webhooks import RemoveWebhook
from moothall.application.messages.workspaces import SetPolicy
from support import evaluations, publisher, state_files
from support.desk import ACTOR, Desk
from support.github_server import TOKEN, GitHubServer
from support.model_server import HANG, ModelServer, error, wait_until
from support.organisation import Member, signed_in, workspaces
from support.proofs import bundle_of, checkpoint, key_of
from support.scripts import DIFF, answering, finding, reviewing
from support.webhooks import Hook

SURFACE = Path(__file__).resolve().with_name("surface")
CALLER = Caller(ACTOR)


def among_agents(desk, server):
    agents = desk.services.agents
    agents.execute(AddAgent(name="Ada", model="openai:m", url=server.url, token="sk-kept"), CALLER)
    agents.execute(AddAgent(name="Bo", model="offline"), CALLER)
    agents.execute(EditAgent(name="Bo", timeout=2.5), CALLER)
    server.script = lambda request: error(401)
    desk.ask(id="rounds", protocol="round-robin", models=["Ada"], rounds=1)
    server.script = lambda request: None
    desk.do(commands.RetryTurn, id="rounds", seat=desk.show("rounds").failures[0].seat)
    desk.resume(id="rounds", seats={"scribe": "Bo"}, settings={"temperature": 0.5})
    agents.execute(RemoveAgent(name="Bo"), CALLER)


def by_hand(desk):
    publisher.debate(desk, topic="Café: öffnen wir sonntags? 日曜日", tags=["hours"])
    desk.do(commands.Interject, content="The lease allows it.")
    desk.do(commands.CloseDebate, synthesis="Open on Sundays.")
    publisher.sync(desk)
    publisher.ratify(desk)
    desk.redact(turn=1)
    publisher.sync(desk)
    roles = {"members": ["Ann", "Bo"], "decision_type": "vote"}
    desk.open("committee", id="votes", roles=roles, opening="Which room?")
    desk.say("Ann", "Attic", id="votes")
    desk.do(commands.SubmitTurn, id="votes", seat="Bo", vote="attic")
    desk.do(commands.CloseDebate, id="votes", synthesis="The attic.")
    desk.open("mediated", id="open", key="once")
    desk.open("fixed", id="stopped")
    desk.force_close(id="stopped")
    desk.open("fixed", id="deleted")
    desk.do(commands.DeleteDebate, id="deleted", reason="a mistake")


def stopped_in_flight(desk, server):
    server.script, before = lambda request: HANG, len(server.requests)
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(desk.ask, id="cut", protocol="speed")
        wait_until(lambda: len(server.requests) > before)
        desk.force_close(id="cut")
        run.result()
    server.script = lambda request: None


def answers_and_reviews(desk, server):
    one, two, three = "member-1", "member-2", "member-3"
    ranks = {one: [two, three], two: [one, three], three: [two, one]}
    server.script = answering({one: "7", two: "8", three: "9"}, ranks=ranks)
    desk.ask("How many?", id="ranked", protocol="answer", supersedes="answer")
    server.script = reviewing({"security": [finding(), finding(quote="made up")]})
    desk.ask("Review this.", id="review", protocol="review", context=[DIFF])
    server.script = lambda request: None


def measured(desk, server):
    desk.do(commands.RecordHindsight, id="council", verdict="wrong", note="It fell over.")
    server.script = evaluations.seats(evaluations.all_right)
    evaluations.run(desk, evaluations.numbered(2))
    evaluations.run(desk, evaluations.numbered(1))
    server.script = lambda request: None


def in_a_workspace(desk):
    workspaces(desk, "legal")
    root, person = Member(desk), signed_in(desk, "Kim Lee", "legal")
    root(SetPolicy, workspace="legal", approvals=1, erase_after="1s")
    root(
        commands.OpenDebate,
        topic="Settle?",
        id="held",
        workspace="legal",
        owners={"Wind": "Kim Lee"},
    )
    person(commands.SubmitTurn, id="held", seat="Wind", content="Let us settle.")
    root(commands.CloseDebate, id="held", synthesis="Settle.")
    person(commands.SignOff, id="held", verdict="approved", note="Agreed.")
    for reason in ("The first case", "The second case"):
        placed = root(commands.PlaceHold, id="held", reason=reason)
    root(commands.ReleaseHold, id="held", hold=placed.version, reason="It is over.")
    desk.ask(id="expired", models=["offline"], protocol="speed", workspace="legal")
    wait_until(lambda: root(RunRetention).expired)
    signed_in(desk, "Jo Gone", "legal")
    root(ErasePerson, name="Jo Gone", erase=True, reason="They asked.")


def record_every_event(desk, server):
    """Returns an API key that is in force."""
    desk.ask(id="council", prices={"openai:m": {"input": 1.25, "output": 10}})
    desk.ask("Review the lease.", id="answer", settings={"effort": "low"})
    answers_and_reviews(desk, server)
    measured(desk, server)
    among_agents(desk, server)
    stopped_in_flight(desk, server)
    by_hand(desk)
    in_a_workspace(desk)
    Member(desk)(RemoveWebhook, webhook=Hook(desk).id)
    desk.execute(ForkDebate(id="d", at=4, new_id="fork"))
    saved = state_files.save(Path("debates"), state_files.thread(thread_id="imported"))
    asyncio.run(import_folder(desk.client, saved))
    desk.services.api_keys.create(CreateApiKey(name="old"), CALLER)
    desk.services.api_keys.revoke(RevokeApiKey(name="old"), CALLER)
    return desk.services.api_keys.create(CreateApiKey(name="reader", scope="read"), CALLER).key


def write(folder, home):
    with (
        ModelServer() as server,
        GitHubServer() as github,
        Desk(
            home,
            openai_base_url=server.url,
            openai_api_key="key",
            github_api_url=github.url,
            github_token=TOKEN,
        ) as desk,
    ):
        api_key = record_every_event(desk, server)
        streams = [debate.stream for debate in desk.services.queries.debates(ListDebates()).debates]
        seen = {
            "api_key": api_key,
            "discussions": len(desk.query(ListDiscussions)),
            "evaluations": [desk.query(GetEvaluation, name="sums").model_dump(mode="json")],
            "verifier_key": key_of(desk),
            "checkpoint": checkpoint(desk).note,
            "debates": [desk.show(stream).model_dump(mode="json") for stream in streams],
        }
        bundle = bundle_of(desk, "council", withhold=[1])
    back_up(load_settings(home=home), home / "copy.db")
    folder.mkdir(parents=True)
    (folder / "moothall.db.gz").write_bytes(gzip.compress((home / "copy.db").read_bytes(), mtime=0))
    (folder / "bundle.json").write_text(bundle, "utf-8")
    (folder / "seen.json").write_text(json.dumps(seen, ensure_ascii=False), "utf-8")
    shutil.copy(home / "agents.key", folder)
    shutil.copytree(SURFACE, folder / "surface")
    shutil.copytree(home / "notary", folder / "notary", ignore=shutil.ignore_patterns("*lock"))


if __name__ == "__main__":
    target = Path(__file__).resolve().with_name("stores") / sys.argv[1]
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write(target, Path(scratch, "home"))
