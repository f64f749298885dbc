"""`make simulate`: run many schedules, and say how often each fault and protocol occurred."""

import argparse
import contextlib
import gc
import logging
import signal
import sys
import time
import traceback
from collections import Counter
from tempfile import TemporaryDirectory

from simulation.world import Broken, simulate
from support.postgres import Cluster


def main():
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a run that is stopped still reports
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--postgres", action="store_true", help="on a cluster of its own")
    options = parser.parse_args()
    logging.getLogger("moothall").addHandler(logging.NullHandler())
    gc.freeze()
    gc.set_threshold(50_000)
    seen, schedules, failed, done = Counter(), Counter(), [], 0
    database = Cluster() if options.postgres else contextlib.nullcontext()
    with contextlib.suppress(KeyboardInterrupt), database as cluster:
        for seed in range(options.first, options.first + options.count):
            try:
                counts = +simulate(seed, cluster).seen
            except Broken as broken:
                failed.append(seed)
                print(traceback.format_exc() if options.count == 1 else broken, flush=True)
            else:
                seen.update(counts)
                schedules.update(counts.keys())
            done += 1
            if done % 100 == 0:
                print(f"{done:,} run, {len(failed)} failed", file=sys.stderr)
    print(f"{'':40}{'times':>10}{'schedules':>12}")
    for name in sorted(seen):
        print(f"{name:40}{seen[name]:>10,}{schedules[name]:>12,}")
    print(
        f"{done - len(failed):,} of {done:,} schedules passed, from seed {options.first}, "
        f"in {time.process_time():.0f} s of processor time."
    )
    return 1 if failed or done < options.count else 0


# A redaction looks for decision files in the enclosing project.
with TemporaryDirectory() as elsewhere, contextlib.chdir(elsewhere):
    sys.exit(main())
