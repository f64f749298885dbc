"""What listing and searching cost with 10,000 debates in 100 workspaces, against the same in one.

Every ratio's baseline is a store-wide caller in the store with one workspace, whom no filter slows.
"""

import random
import sys
import time
from collections import defaultdict
from functools import partial
from statistics import median

from benchmarks.bench_search import SHARES, WORDS
from benchmarks.stores import add_debates, cached

from moothall.application.messages.caller import Caller
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import Search
from moothall.application.messages.workspaces import CreateWorkspace
from moothall.domain.scopes import Scope
from support.desk import ACTOR, Desk

DEBATES, WORKSPACES, ROUNDS, BOUND = 10_000, 100, 100, 1.5
BASELINE, BOUNDED_CALLERS = "one workspace", ("store-wide", "a member of 1")


def text(lot, length):
    return " ".join(lot.choices(WORDS, cum_weights=SHARES, k=length))


def fill(home, workspaces):
    """The same words whatever the number of workspaces, which take the debates in rotation."""
    with Desk(home) as desk:
        for number in range(workspaces):
            desk.execute(CreateWorkspace(name=f"w{number}"))
    words = partial(text, random.Random(0))
    add_debates(
        home,
        (
            (f"d{n}", f"Should we {words(6)}?", [words(300)], words(30), f"w{n % workspaces}")
            for n in range(DEBATES)
        ),
    )


def member_of(desk, workspaces):
    scopes = {f"w{number}": Scope.READ for number in range(workspaces)}
    return desk.application.client(Caller(ACTOR, scope=None, workspaces=scopes))


def lists(client):
    first = ListDebates()
    yield "list", first
    yield "list, second page", ListDebates(page_token=client.query(first).next_page_token)
    yield "list, a status that all have", ListDebates(status="decided")
    yield "list, a status that none has", ListDebates(status="paused")


def searches(lot):
    yield "search, one word", Search(query=text(lot, 1))
    yield "search, three words", Search(query=text(lot, 3))
    yield "search, three words, filtered", Search(query=text(lot, 3), status="decided")


def milliseconds(client, query):
    start = time.process_time()
    client.query(query)
    return (time.process_time() - start) * 1000


def measure(clients):
    """By work and caller, the median. All callers search for the same words."""
    lot, times = random.Random(1), defaultdict(lambda: defaultdict(list))
    own = {caller: dict(lists(client)) for caller, client in clients.items()}
    for _ in range(ROUNDS):
        shared = dict(searches(lot))
        for work in [*own[BASELINE], *shared]:
            for caller in lot.sample(list(clients), len(clients)):  # the first warms the caches
                query = (own[caller] | shared)[work]
                times[work][caller].append(milliseconds(clients[caller], query))
    return {work: {caller: median(times[work][caller]) for caller in clients} for work in times}


def main():
    with (
        Desk(cached("workspaces", fill, 1)) as one,
        Desk(cached("workspaces", fill, WORKSPACES)) as many,
    ):
        members = {f"a member of {n}": member_of(many, n) for n in (1, 10, WORKSPACES)}
        members["a member of the only one"] = member_of(one, 1)
        medians = measure({BASELINE: one.client, "store-wide": many.client, **members})
    met = True
    for work, by_caller in medians.items():
        baseline = by_caller.pop(BASELINE)
        ratios = ", ".join(f"{caller} {ms / baseline:.2f}" for caller, ms in by_caller.items())
        print(f"{work}: {baseline:.2f} ms with one workspace; {ratios}")
        met &= max(by_caller[caller] for caller in BOUNDED_CALLERS) <= baseline * BOUND
    print(f"The bound is {BOUND}, for {' and '.join(BOUNDED_CALLERS)}.")
    return met


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
