"""Moothall against debate-hall-mcp 0.5.0, called in alternation by one client over MCP stdio.

`make bench-peer` installs the peer. Arguments choose among `start`, `turns` and `search`.
"""

import asyncio
import compileall
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

from benchmarks.bench_search import lot, text
from benchmarks.bench_turn import SEATS, TEXT
from benchmarks.stores import CACHE, add_debates, cached
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from support.command_line import MOOTHALL, ROOT

PEER_BIN = CACHE / "peer/bin"
PEER, OURS = [str(PEER_BIN / "debate-hall-mcp")], [str(MOOTHALL), "mcp"]
STARTS, EARLY, LATE, THREADS = 21, 24, 1000, 5


@asynccontextmanager
async def server(command, *, home=None, files=None):
    """In an empty project, unless given a home or a folder of decision files."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w") as log:
        places = {
            "HOME": folder,
            "MOOTHALL_HOME": str(home or Path(folder, "home")),
            "DEBATE_HALL_STATE_DIR": str(Path(folder, "debates")),
            "DEBATE_HALL_CONTEXT_DIR": str(files or folder),
        }
        child = StdioServerParameters(command=command[0], args=command[1:], env=places, cwd=folder)
        # The peer knows only the handshake of 2025, so both get that one.
        async with Client(stdio_client(child, errlog=log), mode="legacy") as client:
            await client.list_tools()
            yield client


async def call(client, tool, **arguments):
    """The milliseconds that it took, and its result."""
    start = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    elapsed = (time.perf_counter() - start) * 1000
    assert not result.is_error, result.content[0].text
    return elapsed, result.structured_content


async def open_thread(client, name):
    limits = {"max_turns": 2 * LATE, "max_rounds": LATE}
    await call(client, "init_debate", thread_id=f"2026-01-05-{name}", topic="Speed", **limits)


async def add_turn(client, name, turn):
    thread = f"2026-01-05-{name}"
    ms, result = await call(
        client, "add_turn", thread_id=thread, role=SEATS[turn % 3], content=TEXT
    )
    assert result["turn_count"] == turn + 1
    return ms


def report(work, times, against, *, faster=None, within=None):
    """Compares two medians; with neither bound, the figure is only shown."""
    ours, theirs = median(times), median(against)
    if faster:
        met, ratio = (
            theirs / ours >= faster,
            f"{theirs / ours:.2f} times faster (at least {faster})",
        )
    else:
        met, ratio = not within or ours / theirs <= within, f"{ours / theirs:.3g} times as long"
        ratio += f" (at most {within})" if within else ""
    print(f"{work}: {ours:.2f} ms against {theirs:.2f} ms, {ratio}{'' if met else ' MISSED'}")
    return met


async def start():
    """Ready is the handshake and the list of tools. Both run from bytecode, as pip leaves them."""
    for layer in ("domain", "application", "adapters"):
        compileall.compile_dir(ROOT / layer, quiet=1)
    ready, first_turn = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as home:
        sides = {"peer": (PEER, None), "ours": (OURS, home), "new": (OURS, None)}
        async with server(OURS, home=home):
            pass
        for n in range(STARTS):
            for side, (command, kept) in sides.items():
                began = time.perf_counter()
                async with server(command, home=kept) as client:
                    ready[side].append((time.perf_counter() - began) * 1000)
                    await open_thread(client, n)
                    await add_turn(client, n, 0)
                    first_turn[side].append((time.perf_counter() - began) * 1000)
    return [
        report("server ready", ready["ours"], ready["peer"], within=2.2),
        report("  and its first turn recorded", first_turn["ours"], first_turn["peer"], within=2.2),
        report("  ready, making a new store", ready["new"], ready["peer"]),
    ]


async def turns():
    early, late = defaultdict(list), defaultdict(list)
    async with server(PEER) as peer, server(OURS) as ours:
        sides = {"peer": peer, "ours": ours}
        for client in (peer, ours):
            await open_thread(client, "long")
            for turn in range(LATE):
                await add_turn(client, "long", turn)
        for n in range(THREADS):
            for client in (peer, ours):
                await open_thread(client, n)
            for turn in range(EARLY):
                for side, client in sides.items():
                    early[side].append(await add_turn(client, n, turn))
                for side, client in sides.items():
                    late[side].append(await add_turn(client, "long", LATE + n * EARLY + turn))
    return [
        report(f"add_turn, first {EARLY}", early["ours"], early["peer"], faster=1.2),
        report(f"add_turn from turn {LATE:,}", late["ours"], late["peer"], faster=5),
        report("  against our own early turns", late["ours"], early["ours"], within=1.25),
    ]


def decisions(count):
    lot.seed(count)
    return [
        (f"2026-01-05-d{n}", text(6), [text(100) for _ in SEATS], text(30)) for n in range(count)
    ]


def fill_with_decisions(folder, count):
    """The same decisions twice: as debates in a log, and as the files that the peer exports."""
    (folder / "home").mkdir()
    add_debates(folder / "home", iter(made := decisions(count)))
    writer = [PEER_BIN / "python", Path(__file__).with_name("peer_decisions.py"), folder]
    subprocess.run(writer, input=json.dumps(made), text=True, check=True)
    assert len(list(folder.glob("decisions/*"))) == count


async def search_among(count, queries, faster):
    folder, times = cached("decisions", fill_with_decisions, count), defaultdict(list)
    async with (
        server(PEER, files=folder) as peer,
        server(OURS, home=folder / "home") as ours,
        server(OURS, files=folder) as from_files,
    ):
        for thread_id, topic, *_ in random.Random(0).sample(decisions(count), queries):
            query = " ".join(topic.split()[:3])
            for side, client in {"peer": peer, "ours": ours, "files": from_files}.items():
                ms, result = await call(client, "search_decisions", query=query)
                assert thread_id in [hit["thread_id"] for hit in result["results"]]
                times[side].append(ms)
    return [
        report(f"search_decisions among {count:,}", times["ours"], times["peer"], faster=faster),
        report("  over the peer's own files", times["files"], times["peer"]),
    ]


async def search():
    return await search_among(300, 41, faster=15) + await search_among(10_000, 9, faster=200)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (start, turns, search)}
    met = [ok for name in sys.argv[1:] or parts for ok in asyncio.run(parts[name]())]
    sys.exit(0 if all(met) else 1)
