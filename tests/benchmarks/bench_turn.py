"""What a turn costs, against a bare durable SQLite insert of the same text, and as a debate grows.

The three are timed in alternation, so that each sees the same disk and the same machine.
"""

import sqlite3
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from support.desk import Desk

TEXT = "A turn of about two kilobytes. " * 66
SEATS = ("Wind", "Wall", "Door")
SAMPLES, BATCH = 600, 5


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def measure(folder, protocol):
    bare = sqlite3.connect(folder / "bare.db", isolation_level=None)
    bare.executescript(
        "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
        "CREATE TABLE t (id INTEGER PRIMARY KEY, body TEXT)"
    )

    def insert():
        bare.execute("INSERT INTO t (body) VALUES (?)", (TEXT,))

    with Desk(folder / "home") as desk:

        def say(debate, turn):
            desk.say(SEATS[turn % 3], TEXT, id=debate)

        def grow(debate, turns):
            desk.open(protocol, id=debate)
            for turn in range(turns):
                say(debate, turn)
                insert()

        times = {"bare": [], "early": [], "late": []}
        grow("long", 1000)
        for batch in range(SAMPLES // BATCH):
            grow(f"short-{batch}", 8)
            for n in range(BATCH):
                times["bare"].append(timed(insert))
                times["early"].append(timed(say, f"short-{batch}", 8 + n))
                times["late"].append(timed(say, "long", 1000 + batch * BATCH + n))
    return {name: median(seconds) * 1000 for name, seconds in times.items()}


def main():
    met = True
    for protocol in ("fixed", "mediated"):
        with tempfile.TemporaryDirectory() as folder:
            ms = measure(Path(folder), protocol)
        cost, growth = ms["early"] / ms["bare"], ms["late"] / ms["early"]
        print(
            f"{protocol}: bare insert {ms['bare']:.2f} ms, turn 10 {ms['early']:.2f} ms, "
            f"turn 1,000+ {ms['late']:.2f} ms; turn/insert {cost:.2f} (at most 5), "
            f"late/early {growth:.2f} (at most 1.25)"
        )
        met &= cost <= 5 and growth <= 1.25
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
