"""An erasure in a store of a million events against one of 10,000, while another process writes.

The one argument replaces the million. Each run erases a few of the large store's debates.
"""

import random
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.bench_scale import warm
from benchmarks.bench_turn import timed
from benchmarks.bench_verify import a_writer_in
from benchmarks.stores import home_with, ids_in

from moothall.application.messages.commands import DeleteDebate, Redact
from moothall.application.messages.search import Search
from support.decisions import decide
from support.desk import Desk

SMALL, ROUNDS, BOUND = 10_000, 30, 3


def one_round(desk, ids):
    """The turn is of a debate anywhere in the log. Other benchmarks need those debates' ids."""

    def erase(kind, **fields):
        receipt = desk.do(kind, reason="private", **fields)
        assert (bool(receipt.erased), receipt.scrub) == (True, "done")

    stream = ids.pop()
    turn = next(turn.index for turn in desk.show(stream).transcript if not turn.erased)
    yield "redact", timed(lambda: erase(Redact, id=stream, turn=turn))
    decide(desk, "passing")
    yield "delete", timed(lambda: erase(DeleteDebate, id="passing"))


def main(large):
    times = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory(dir=home_with(SMALL).parent) as folder:  # on the same disk
        copy = shutil.copytree(home_with(SMALL), Path(folder, "home"))
        with (
            Desk(copy) as small,
            Desk(warm(home_with(large))) as big,
            a_writer_in(big.home) as waits,
        ):
            desks = {SMALL: small, large: big}
            ids = {size: random.sample(ids_in(size), ROUNDS) for size in desks}
            for desk in desks.values():
                desk.query(Search, query="word1")  # so that the index has every word to erase
            for _ in range(ROUNDS):
                for size, desk in desks.items():
                    for work, seconds in one_round(desk, ids[size]):
                        times[work][size].append(seconds * 1000)
    ratios = {}
    for work, by_size in times.items():
        before, after = median(by_size[SMALL]), median(by_size[large])
        ratios[work] = after / before
        print(
            f"{work}: {before:.1f} ms at {SMALL:,} events, {after:.1f} ms at {large:,}; "
            f"ratio {ratios[work]:.2f}" + (f" (at most {BOUND})" if work == "redact" else "")
        )
    print(f"of {len(waits):,} writers, one waited {max(waits):.2f} s at most (bound 1)")
    return ratios["redact"] <= BOUND and max(waits) <= 1


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000) else 1)
