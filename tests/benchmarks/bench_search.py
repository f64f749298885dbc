"""What a search costs among 10,000 decisions, whose words follow Zipf's law as real ones do."""

import random
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from moothall.application.messages.commands import CloseDebate
from moothall.application.messages.search import Search
from support.desk import Desk

DECISIONS, QUERIES, BOUND_MS = 10_000, 100, 15
# The hundred commonest words of a language are mostly stop words, so ranks start after them.
WORDS = [f"w{rank}x" for rank in range(100, 20_000)]
SHARES = list(accumulate(1 / rank for rank in range(100, 20_000)))

lot = random.Random(0)


def text(length):
    return " ".join(lot.choices(WORDS, cum_weights=SHARES, k=length))


def milliseconds(work):
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def fill(desk):
    for n in range(DECISIONS):
        desk.open(id=f"d{n}", topic=f"Should we {text(6)}?", tags=[text(1)])
        desk.say("A", f"Everywhere {text(300)}", id=f"d{n}")
        desk.do(CloseDebate, id=f"d{n}", synthesis=text(30))


def measure(desk):
    search = desk.services.search
    ordinary = {
        "one word": lambda: search.find(Search(query=text(1))),
        "three words": lambda: search.find(Search(query=text(3))),
        "three words, filtered": lambda: search.find(Search(query=text(3), status="decided")),
        "similar topics": lambda: search.similar(f"Should we {text(6)}?"),
    }
    worst = {"a word in every decision": lambda: search.find(Search(query="everywhere"))}
    met = True
    for name, query in (ordinary | worst).items():
        times = sorted(milliseconds(query) for _ in range(QUERIES))
        print(f"{name}: median {median(times):.1f} ms, 95th {times[QUERIES * 95 // 100]:.1f} ms")
        met &= name in worst or median(times) <= BOUND_MS
    print(f"erasing an indexed turn: {milliseconds(lambda: desk.redact(id='d1', turn=0)):.0f} ms")
    return met


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Desk(Path(folder)) as desk:
        fill(desk)
        sys.exit(0 if measure(desk) else 1)
