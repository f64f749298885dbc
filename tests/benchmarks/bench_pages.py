"""What a page costs once the store has 10,000 debates, and a debate 1,000 turns."""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from moothall.application.messages.commands import CloseDebate
from support.access import in_process
from support.desk import Desk

DEBATES, TURNS, FEW, TRIES, BOUND = 10_000, 1000, 50, 15, 10
PAGES = ("/", "/discussions", "/discussions?status=paused", "/debates/d")
SPEECH = "A queue lets **one failed job** retry without holding up the rest of the night.\n\n" * 12


def grow(desk, debates, turns):
    for n in debates:
        desk.open(id=f"d{n}")
        if n % 10:
            desk.do(CloseDebate, id=f"d{n}", synthesis="Move them.")
    for _ in turns:
        desk.say("Wind", SPEECH)


def milliseconds(client, path):
    start = time.process_time()
    client.get(path).raise_for_status()
    return (time.process_time() - start) * 1000


def measure(client):
    return [median(milliseconds(client, path) for _ in range(TRIES)) for path in PAGES]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as at, Desk(Path(at)) as desk, in_process(desk) as client:
        desk.open()
        grow(desk, range(FEW), range(FEW))
        small = measure(client)
        grow(desk, range(FEW, DEBATES), range(FEW, TURNS))
        large = measure(client)
    for path, before, after in zip(PAGES, small, large, strict=True):
        print(f"{path}: {before:.1f} ms, then {after:.1f} ms; {after / before:.1f} times")
    sys.exit(any(after > before * BOUND for before, after in zip(small, large, strict=True)))
