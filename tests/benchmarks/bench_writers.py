"""The commands a second that PostgreSQL holds with one, two and four writer processes.

Each writer sends SubmitTurn through the application, one at a time, to debates of its own. The
numbers of writers take turns, so that each sees the same machine.
"""

import asyncio
import multiprocessing
import os
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psycopg

from moothall.application.messages.commands import SubmitTurn
from moothall.application.messages.fields import parse
from support.desk import Desk
from support.postgres import Cluster, connect

TEXT = "A turn of about two kilobytes. " * 66
SEATS = ("Wind", "Wall", "Door")
WRITERS, ROUNDS = (1, 2, 4), 5
SECONDS, MOST_TURNS, DEBATES = 2, 3000, 4
"""For one writer in one round."""
PATIENCE = 120


@contextmanager
def watching_the_lock(store, totals):
    """`writing` yields once it has the write lock, and the commit that ends it frees the lock.

    The writer hears of both a little late, so the share of time that it is held can pass 100%.
    """
    writing = store.writing

    def counted(run):
        def run_and_count(*arguments, **options):
            start = time.perf_counter()
            cursor = run(*arguments, **options)
            totals.update(statements=1, in_statements=time.perf_counter() - start)
            return cursor

        return run_and_count

    plain = {name: getattr(psycopg.Cursor, name) for name in ("execute", "executemany")}
    counting = {name: counted(run) for name, run in plain.items()}

    def use(methods):
        for name, method in methods.items():
            setattr(psycopg.Cursor, name, method)

    @contextmanager
    def timed():
        with writing() as tx:
            locked = time.perf_counter()
            use(counting)
            yield tx
            use(plain)
            committing = time.perf_counter()
        freed = time.perf_counter()
        totals.update(held=freed - locked, commit=freed - committing)

    store.writing = timed
    yield
    store.writing = writing


def write(home, url, name, start):
    totals, ids = Counter(), [f"{name}-{number}" for number in range(DEBATES)]

    async def submit():
        began = time.perf_counter()
        for turn in range(MOST_TURNS):
            debate, seat = ids[turn % DEBATES], SEATS[turn // DEBATES % 3]
            await desk.client.execute(parse(SubmitTurn, id=debate, seat=seat, content=TEXT))
            totals.update(commands=1)
            if (seconds := time.perf_counter() - began) >= SECONDS:
                break
        totals["seconds"] = seconds

    with Desk(home, database_url=url) as desk:
        for debate in ids:
            desk.open("fixed", id=debate)
        with watching_the_lock(desk.services.store, totals):
            start.wait(PATIENCE)
            used = time.process_time()
            asyncio.run(submit())
            totals["cpu"] = time.process_time() - used
    return totals


def measure(pool, start, home, url, name):
    jobs = [pool.submit(write, home, url, f"{name}-{n}", start) for n in range(start.parties)]
    each = [job.result(PATIENCE) for job in jobs]
    totals, seconds = sum(each, Counter()), max(writer["seconds"] for writer in each)
    figures = {name: total / totals["commands"] for name, total in totals.items()}
    return figures | {
        "commands": totals["commands"],
        "rate": totals["commands"] / seconds,
        "locked": totals["held"] / seconds,
    }


def report(writers, rounds):
    rates = sorted(each["rate"] for each in rounds)
    mid = {name: median(each[name] for each in rounds) for name in rounds[0]}
    ms = {name: f"{value * 1000:.2f} ms" for name, value in mid.items()}
    print(
        f"{writers} writing: {mid['rate']:.0f} commands a second ({rates[0]:.0f} to "
        f"{rates[-1]:.0f}), with the lock held {mid['locked']:.0%} of the time. A command takes "
        f"{ms['seconds']}, and {ms['cpu']} of its writer's CPU. It holds the lock for "
        f"{ms['held']}: {ms['in_statements']} in {mid['statements']:.0f} statements, and "
        f"{ms['commit']} in the commit."
    )


def main():
    processes = multiprocessing.get_context("spawn")
    print(f"{os.cpu_count()} cores, at a load of {os.getloadavg()[0]:.2f} before the run.")
    with (
        Cluster() as cluster,
        tempfile.TemporaryDirectory() as folder,
        processes.Manager() as manager,
        ProcessPoolExecutor(max(WRITERS), processes) as pool,
    ):
        with (cluster.data / "postgresql.conf").open("a") as settings:
            settings.write("fsync = on\nshared_buffers = 128MB\n")  # PostgreSQL's own defaults
        cluster.restart()
        home, url = Path(folder), cluster.new_database()
        rounds = {writers: [] for writers in WRITERS}
        for number in range(ROUNDS):
            for writers in WRITERS:
                start = manager.Barrier(writers)
                rounds[writers].append(measure(pool, start, home, url, f"d{number}-{writers}"))
        with connect(url) as database:
            assert database.execute("SHOW fsync").fetchone() == ("on",)
            stored = database.execute("SELECT count(*) FROM events WHERE topic = 'turn.recorded'")
            sent = sum(each["commands"] for some in rounds.values() for each in some)
            assert stored.fetchone() == (sent,)
    for writers in WRITERS:
        report(writers, rounds[writers])


if __name__ == "__main__":
    main()
