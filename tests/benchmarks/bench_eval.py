"""`moothall eval` on 100 and on 1,000 questions, against a model that answers at once."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.command_line import MOOTHALL
from support.evaluations import MODELS, numbered, saved, seats
from support.model_server import ModelServer

SIZES = (1, 100, 1000)


def measure(server, questions):
    """Seconds and the peak of memory in MB. The seats differ on every second question."""
    server.requests.clear()
    with tempfile.TemporaryDirectory() as folder:
        file = saved(Path(folder, "questions.jsonl"), numbered(questions))
        settings = {"MOOTHALL_HOME": folder, "OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "x"}
        command = [MOOTHALL, "eval", file, *(f"--model={model}" for model in MODELS)]
        start = time.perf_counter()
        with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL) as run:
            _, status, used = os.wait4(run.pid, 0)
        assert (status, len(server.requests)) == (0, 3 * questions + 6 * (questions // 2))
        return time.perf_counter() - start, used.ru_maxrss / 1024


def main():
    with ModelServer() as server:
        server.script = seats(lambda model, n: 0 if model == "c" and n % 2 == 0 else n)
        (start, _), (few, small), (many, large) = (measure(server, size) for size in SIZES)
    slower, larger = (many - start) / (few - start), large / small
    print(f"eval: {few:.1f} s and {many:.1f} s, of which {start:.1f} s is the start")
    print(f"eval: 1,000 questions/100, in time {slower:.1f} (at most 12)")
    print(f"eval: {small:.0f} MB and {large:.0f} MB; in memory {larger:.2f} (at most 1.25)")
    return slower <= 12 and larger <= 1.25


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
