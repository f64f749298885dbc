"""Erase 5,000 decided debates, singly and in bulk, on each database. The store must go on working.

The one argument replaces the 5,000.
"""

import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import median

from benchmarks.bench_turn import timed
from benchmarks.stores import add_debates
from pydantic import SecretStr

from moothall.adapters.bootstrap import migrate
from moothall.adapters.settings import load_settings
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.search import Search
from support.decisions import decide
from support.desk import Desk, bytes_in
from support.postgres import Cluster


def singly(desk, count):
    def erase(number):
        assert desk.redact(id=f"zebra{number}", all=True).scrub == "done"

    times = [timed(erase, number) * 1000 for number in range(count)]
    first, last = median(times[:100]), median(times[-100:])
    return f"each of the first hundred took {first:.0f} ms, and of the last {last:.0f} ms"


def in_bulk(desk, count):
    began = time.perf_counter()
    found = desk.execute(RedactMatching(text="zebra", erase=True, reason="private"))
    assert (len({match.stream for match in found.matches}), found.swept.scrub) == (count, "done")
    return f"one --matching took {time.perf_counter() - began:.0f} s"


def hits(desk, query):
    return [hit.id for hit in desk.query(Search, query=query).hits]


def erase_all(home, url, erase, count):
    debates = ((f"zebra{n}", f"Sell zebra {n}?", ["A zebra."], "No zebra.") for n in range(count))
    add_debates(home, debates)
    if url:
        migrate(load_settings(home=home), SecretStr(url))
    with Desk(home, database_url=url) as desk:
        assert hits(desk, "zebra")
        said = erase(desk, count)
        decide(desk, "new", topic="Buy a quagga?")
        assert desk.ask(models=["offline"]).status == "decided"
        assert (hits(desk, "zebra"), hits(desk, "quagga")) == ([], ["new"])
        assert desk.verify().problems == []
    assert url or b"zebra" not in bytes_in(home)
    return said


def main(count):
    with Cluster() as cluster:
        for database, erase in product(("SQLite", "PostgreSQL"), (singly, in_bulk)):
            url = cluster.new_database() if database == "PostgreSQL" else None
            with tempfile.TemporaryDirectory() as home:
                said = erase_all(Path(home), url, erase, count)
            print(f"{count:,} erasures on {database}: {said}.", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
