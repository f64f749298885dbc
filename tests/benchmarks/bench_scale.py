"""Everyday work in a store of a million events against one of 10,000, in alternation.

The one argument replaces the million. Each run adds about a thousand events to the large store.
"""

import random
import shutil
import sys
import tempfile
import uuid
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.bench_turn import SEATS, TEXT, timed
from benchmarks.stores import home_with, ids_in

from moothall.application.messages.checkpoints import ExportBundle, MakeCheckpoint
from moothall.application.messages.queries import ListDebates
from support.desk import Desk

SMALL, ROUNDS, BOUND = 10_000, 80, 1.5

lot = random.Random(0)


def one_round(desk, ids):
    """It reads debates from all over the log, so few of their pages are in SQLite's cache."""
    notary, new = desk.services.checkpoints, uuid.uuid4().hex
    yield "show", timed(desk.show, lot.choice(ids))
    yield "list", timed(desk.services.queries.debates, ListDebates())
    for status in ("decided", "paused"):  # nearly all, and none
        yield f"list {status}", timed(desk.services.queries.debates, ListDebates(status=status))
    desk.open("fixed", id=new)
    notary.checkpoint(MakeCheckpoint())
    for turn in range(5):  # each with its handoff
        yield "a turn", timed(lambda seat: desk.say(seat, TEXT, id=new), SEATS[turn % 3])
    yield "a checkpoint after 10 events", timed(notary.checkpoint, MakeCheckpoint())
    yield "a bundle", timed(desk.client.query, ExportBundle(id=lot.choice(ids)))


def warm(home):
    """Into the system's file cache, where copying has just put the small store."""
    with (home / "moothall.db").open("rb") as file:
        while file.read(2**20):
            pass
    return home


def main(large):
    times, ids = defaultdict(lambda: defaultdict(list)), {n: ids_in(n) for n in (SMALL, large)}
    with tempfile.TemporaryDirectory(dir=home_with(SMALL).parent) as folder:  # on the same disk
        copy = shutil.copytree(home_with(SMALL), Path(folder, "home"))
        with Desk(copy) as small_desk, Desk(warm(home_with(large))) as large_desk:
            for _ in range(ROUNDS):
                for size, desk in ((SMALL, small_desk), (large, large_desk)):
                    for work, seconds in one_round(desk, ids[size]):
                        times[work][size].append(seconds * 1000)
    met = True
    for work, by_size in times.items():
        before, after = median(by_size[SMALL]), median(by_size[large])
        print(
            f"{work}: {before:.2f} ms at {SMALL:,} events, {after:.2f} ms at {large:,}; "
            f"ratio {after / before:.2f} (at most {BOUND})"
        )
        met &= after / before <= BOUND
    return met


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000) else 1)
