"""`verify` against merely reading, hashing and JSON-parsing the same rows, and its peak memory.

The one argument is the number of events; by default 50,000.
"""

import hashlib
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import uuid
from pathlib import Path

from moothall.adapters.store.sqlite import SqliteStore
from moothall.application import unit_of_work
from moothall.domain import opening, speaking
from moothall.domain.protocols.triad import FIXED
from moothall.domain.seating import Seating
from moothall.domain.terms import CallSettings, Limits
from support.desk import ACTOR, Desk, database

TURNS, EVENTS_A_DEBATE, BATCH = 12, 27, 200
WORDS = [f"word{number}" for number in range(5000)]


def add_debate(tx, rng):
    def words(count):
        return " ".join(rng.choices(WORDS, k=count))

    draft = unit_of_work.begin(tx, name := str(uuid.uuid4()), None, ACTOR)
    opening.open_debate(
        draft,
        debate_id=name[:18],
        question=opening.Question(words(8), (), (), (), (), None, None, None, None, None),
        protocol=FIXED,
        seating=Seating(),
        limits=Limits(),
        prices=(),
        settings=CallSettings(),
        strict_cognition=False,
        marks=(),
        seed="00",
    )
    for turn in range(TURNS):
        speaking.submit_turn(draft, FIXED.seats[turn % 3].name, words(40))
    speaking.close(draft, words(30))
    unit_of_work.save(tx, draft, name[:18])


def fill(home, events):
    """Many debates to a transaction, or a million events would take a million commits."""
    store, rng = SqliteStore(home / "moothall.db"), random.Random(1)
    for _ in range(-(-events // (EVENTS_A_DEBATE * BATCH))):
        with store.writing() as tx:
            for _ in range(BATCH):
                add_debate(tx, rng)
    store.close()


def read_hash_and_parse(home):
    with database(home) as connection:
        for *_, state, _ in connection.execute("SELECT * FROM events"):
            hashlib.sha256(state).hexdigest()
            json.loads(state)
        for *_, salt, body in connection.execute("SELECT * FROM texts"):
            hashlib.sha256(salt + body.encode()).hexdigest()
        for table in ("states", "entries", "decisions"):
            for *_, doc in connection.execute(f"SELECT * FROM {table}"):
                json.loads(doc)


def main(events):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        filler = multiprocessing.Process(target=fill, args=(home, events))  # not our memory
        filler.start()
        filler.join()
        with Desk(home) as desk:
            start = time.process_time()
            read_hash_and_parse(home)
            middle = time.process_time()
            result = desk.verify()
            bare, full = middle - start, time.process_time() - middle
    assert result.ok
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"verify: {result.events:,} events in {full:.1f} s of CPU against {bare:.1f} s; "
        f"ratio {full / bare:.1f} (at most 5), peak {megabytes:.0f} MB (at most 300)"
    )
    return full / bare <= 5 and megabytes <= 300


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 50_000) else 1)
