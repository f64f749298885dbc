"""`verify` and `rebuild` as the log grows, and `verify` against a plain read of the same rows.

The one argument is the number of events in the larger store; by default a million.
"""

import hashlib
import json
import resource
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext
from multiprocessing import get_context

from benchmarks.stores import home_with

from moothall.adapters.store.sqlite.store import SqliteStore
from support.desk import Desk, database

SMALL, SMALL_RUNS = 10_000, 20


def read_hash_and_parse(desk):
    with database(desk.home) as connection:
        for *_, state, _ in connection.execute("SELECT * FROM events"):
            hashlib.sha256(state).hexdigest()
            json.loads(state)
        for *_, salt, body in connection.execute("SELECT * FROM texts"):
            hashlib.sha256(salt + body.encode()).hexdigest()
        for table in ("states", "entries", "decisions"):
            for doc, *_ in connection.execute(f"SELECT doc, * FROM {table}"):
                json.loads(doc)


def verify(desk):
    result = desk.verify()
    assert result.ok, result.problems[0]


def rebuild(desk):
    desk.rebuild()


@contextmanager
def a_writer_in(home):
    """Yields how long each of its waits for the write lock took. It changes nothing."""
    waits, done = [], threading.Event()

    def write():
        with closing(SqliteStore(home / "moothall.db")) as store:
            while not done.wait(0.05):
                asked = time.perf_counter()
                with store.writing():
                    waits.append(time.perf_counter() - asked)

    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(write)
        try:
            yield waits
        finally:
            done.set()
        writing.result()


def _measure(work, home, runs):
    with Desk(home) as desk:
        start, began = time.process_time(), time.perf_counter()
        for _ in range(runs):
            work(desk)
        each = (time.process_time() - start) / runs / desk.services.queries.log_length()
        waited = (time.perf_counter() - began) / runs
    print(f"  {work.__name__} of {home.name} took {waited:.1f} s by the clock", flush=True)
    return each * 1e6, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(work, events):
    """Microseconds of CPU an event, and peak megabytes, in a process that does nothing else."""
    home, runs = home_with(events), SMALL_RUNS if events == SMALL else 1
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, work, home, runs).result()


def main(large):
    met, cost = True, {}
    for work in (rebuild, verify):  # in this order, so that `verify` checks what was rebuilt
        before, little = measure(work, SMALL)
        with a_writer_in(home_with(large)) if work is rebuild else nullcontext() as waits:
            cost[work], much = measure(work, large)
        if work is rebuild:
            print(f"  of {len(waits):,} writers, one waited {max(waits):.2f} s at most (bound 1)")
            met &= max(waits) <= 1
        slower, bigger = cost[work] / before, much / little
        print(
            f"{work.__name__}: {before:.0f} µs an event and {little:.0f} MB at {SMALL:,} events, "
            f"{cost[work]:.0f} µs and {much:.0f} MB at {large:,}; "
            f"ratios {slower:.2f} and {bigger:.2f} (each at most 1.5)",
            flush=True,
        )
        met &= slower <= 1.5 and bigger <= 1.5 and much <= 300
    plain, _ = measure(read_hash_and_parse, large)
    print(
        f"a plain read: {plain:.0f} µs an event; verify/read {cost[verify] / plain:.1f} (at most 5)"
    )
    return met and cost[verify] / plain <= 5


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000) else 1)
