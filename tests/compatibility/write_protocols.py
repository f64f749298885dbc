"""Write stores/NAME: each protocol finished, paused and waiting, and every prompt as it was sent.

The unfinished debates are then taken to their end in the same home, after the store was copied, so
the fixture also holds what this version asks on resuming.
"""

import gzip
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from compatibility.scenarios import SCENARIOS, answer, go_on, prompts_sent
from moothall.adapters.bootstrap import back_up
from moothall.adapters.settings import load_settings
from moothall.application.messages import commands
from support.desk import Desk
from support.model_server import ModelServer

REPORTS = ("decisions", "interventions", "usage", "agreement")


def record(desk, server, name, fields):
    server.script, server.requests = answer(name), []
    debate = desk.ask(id=name, **fields)
    if debate.status in ("active", "paused"):
        desk.do(commands.Interject, id=name, content="The budget was halved on Monday.")
    return {"sent": prompts_sent(server), "view": desk.show(name).model_dump(mode="json")}


def by_hand(desk, protocol, closed):
    name = f"{protocol}-by-hand-{'finished' if closed else 'waiting'}"
    desk.open(protocol, id=name)
    speakers = {"consult": ["Questioner"], "committee": ["Chair", "member-1", "member-2"]}
    for seat in speakers.get(protocol, ["Wind", "Wall"]):
        desk.say(seat, "Support. It pays back.", id=name, model="claimed-model")
    if closed:
        desk.do(commands.CloseDebate, id=name, synthesis="Move them one at a time.")
    return name, {"sent": [], "view": desk.show(name).model_dump(mode="json")}


def write(folder, home):
    folder.mkdir(parents=True)
    with (
        ModelServer() as server,
        Desk(home, openai_base_url=server.url, openai_api_key="key") as desk,
    ):
        debates = {name: record(desk, server, name, fields) for name, fields in SCENARIOS.items()}
        for protocol in ("fixed", "mediated", "consult", "committee"):
            debates.update(by_hand(desk, protocol, closed) for closed in (True, False))
        reports = {
            name: [row.model_dump(mode="json") for row in desk.report(name)] for name in REPORTS
        }
        back_up(load_settings(home=home), home / "copy.db")
        for name in SCENARIOS:
            debates[name]["resumed"] = go_on(desk, server, name)
    seen = json.dumps({"debates": debates, "reports": reports}, ensure_ascii=False).encode()
    (folder / "moothall.db.gz").write_bytes(gzip.compress((home / "copy.db").read_bytes(), mtime=0))
    (folder / "seen.json.gz").write_bytes(gzip.compress(seen, mtime=0))


if __name__ == "__main__":
    target = Path(__file__).resolve().with_name("stores") / sys.argv[1]
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write(target, Path(scratch, "home"))
