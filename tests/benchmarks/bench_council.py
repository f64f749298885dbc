"""A council's run against its critical path: four phases of a model that takes 500 ms."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from support.desk import Desk
from support.model_server import ModelServer

DELAY, PHASES, RUNS = 0.5, 4, 5


def main():
    with ModelServer() as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="none")
        with Desk(Path(folder)) as desk:
            desk.ask(id="warm-up")  # imports the SDK
            server.script = lambda request: time.sleep(DELAY)
            times = []
            for run in range(RUNS):
                start = time.perf_counter()
                assert desk.ask(id=str(run)).decision.worded_by == "chair"
                times.append(time.perf_counter() - start)
    ratio = median(times) / (DELAY * PHASES)
    print(f"council: {median(times):.3f} s; run/critical path {ratio:.3f} (at most 1.1)")
    return ratio <= 1.1


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
