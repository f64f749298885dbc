"""What a search costs in a long-lived process with 300 decision files."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.bench_search import BOUND_MS, QUERIES, milliseconds, text

from moothall.adapters.exports.decision_files import export_decision
from moothall.adapters.exports.decision_search import search_decisions
from support.decisions import decide
from support.desk import Desk

FILES = 300


def measure(name, desk):
    search = partial(search_decisions, desk.client)
    first = milliseconds(partial(search, text(3)))
    usual = median(milliseconds(partial(search, text(3))) for _ in range(QUERIES))
    full = median(milliseconds(partial(search, "everywhere")) for _ in range(QUERIES))
    print(f"{name}: first {first:.0f} ms, three words {usual:.1f} ms, a word in all {full:.1f} ms")
    return usual <= BOUND_MS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["DEBATE_HALL_CONTEXT_DIR"] = folder
        with Desk(Path(folder, "full")) as desk, Desk(Path(folder, "empty")) as stranger:
            for n in range(FILES):
                export_decision(decide(desk, f"d{n}", text(6), f"Everywhere {text(300)}", text(30)))
            met = [measure("in the log too", desk), measure("files only", stranger)]
    sys.exit(0 if all(met) else 1)
