"""How long the terminal UI takes to show a large store and a long debate, against small ones."""

import asyncio
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from support.decisions import decide
from support.desk import Desk
from support.tui import terminal

TRIES, BOUND = 5, 4
SIZES = (50, 100), (10_000, 1000)


def fill(desk, debates, turns):
    for n in range(debates - 1):
        decide(desk, f"d{n}", topic=f"Should we settle matter {n}?")
    desk.open(id="long", topic="The long one")
    for n in range(turns):
        desk.say("AB"[n % 2], f"Turn {n}. " + "Some more words. " * 120, id="long")


async def open_once(desk):
    """Keys are simulated, since the pilot's own presses wait for the processor to be idle."""
    marks = [time.perf_counter()]
    async with terminal(desk, (120, 40)) as ui:
        for key, words in ((None, "The long one"), ("down", "long ·"), ("a", "Turn 3.")):
            if key:
                ui.app.simulate_key(key)
            await ui.sees(words)
            marks.append(time.perf_counter())
    return [later - earlier for earlier, later in pairwise(marks)]


def measure(debates, turns):
    with tempfile.TemporaryDirectory() as folder, Desk(Path(folder)) as desk:
        fill(desk, debates, turns)
        tries = [asyncio.run(open_once(desk)) for _ in range(TRIES)]
    history, debate, audit = times = [median(each) * 1000 for each in zip(*tries, strict=True)]
    shown = f"history {history:.0f} ms, debate {debate:.0f} ms, audit {audit:.0f} ms"
    print(f"{debates:,} debates, {turns:,} turns: {shown}")
    return times


if __name__ == "__main__":
    small, large = (measure(*size) for size in SIZES)
    ratios = [big / little for little, big in zip(small, large, strict=True)]
    print("ratios:", ", ".join(f"{ratio:.1f}" for ratio in ratios), f"(bound {BOUND})")
    sys.exit(0 if max(ratios) <= BOUND else 1)
