"""100 councils at once in one server, with 200 watchers, against one council; and a stop."""

import asyncio
import json
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from support.api import Api
from support.command_line import CommandLine
from support.desk import QUESTION, Desk
from support.model_server import HANG, PATIENCE, ModelServer, wait_until

COUNCILS, WATCHERS_EACH, MODEL_SECONDS = 100, 2, 5
BOUND, LAST_ANSWERED, MEGABYTES, STOP_SECONDS = 1.6, 0.25, 500, 1
COUNCIL = {"topic": QUESTION, "protocol": "council", "models": ["openai:m"]}

waits = {}


async def exchange(port, request, body=b""):
    """Bare sockets, so that the load takes little of the processor time being measured."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = f"{request} HTTP/1.0\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    answer = await reader.read()
    writer.close()
    assert answer.startswith(b"HTTP/1.1 200"), answer[:500]
    return answer


async def council(port, name):
    body = json.dumps({"id": name, **COUNCIL}).encode()
    started = time.perf_counter()
    await exchange(port, "POST /moothall.v1.DebateService/OpenDebate", body)
    waits[name] = time.perf_counter() - started
    watchers = (exchange(port, f"GET /v1/debates/{name}/events") for _ in range(WATCHERS_EACH))
    for seen in await asyncio.gather(*watchers):
        ids = list(map(int, re.findall(rb"^id: (\d+)$", seen, re.MULTILINE)))
        assert ids == list(range(1, len(ids) + 1))
        assert b"event: debate.concluded" in seen
        assert b"event: attempt.failed" not in seen


async def timed(port, names):
    started = time.perf_counter()
    async with asyncio.timeout(5 * PATIENCE):
        await asyncio.gather(*(council(port, name) for name in names))
    return time.perf_counter() - started


def seconds_to_hang_up(api, model, home):
    model.script, before = lambda request: HANG, len(model.requests)
    api("OpenDebate", id="d", **COUNCIL)
    wait_until(lambda: len(model.requests) == before + 5)
    with Desk(home) as another_process:
        started = time.perf_counter()
        another_process.force_close()
        assert all(request.hung_up.wait(PATIENCE) for request in model.requests[before:])
        return time.perf_counter() - started


def main():
    with TemporaryDirectory() as folder, ModelServer() as model:
        moothall = CommandLine(Path(folder), OPENAI_BASE_URL=model.url, OPENAI_API_KEY="key")
        try:
            api = Api(moothall, MOOTHALL_CONCURRENCY=str(5 * COUNCILS))
            port = api.http.base_url.port
            asyncio.run(timed(port, ["warm"]))
            model.script = lambda request: time.sleep(MODEL_SECONDS)
            one = asyncio.run(timed(port, ["one"]))
            many = asyncio.run(timed(port, [f"c{n}" for n in range(COUNCILS)]))
            stop = seconds_to_hang_up(api, model, Path(folder))
            status = Path(f"/proc/{api.process.pid}/status").read_text()
        finally:
            moothall.stop_all()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1024
    print(f"one council {one:.1f} s, {COUNCILS} {many:.1f} s: {many / one:.2f} (bound {BOUND})")
    longest = max(waits[f"c{n}"] for n in range(COUNCILS))
    print(f"an opening was answered in {waits['one']:.2f} s alone, {longest:.1f} s last in line")
    print(f"the last waited {longest / one:.2f} of one council's time (bound {LAST_ANSWERED})")
    print(f"peak memory {peak:.0f} MB (bound {MEGABYTES})")
    print(f"a stop from another process hung up in {stop:.2f} s (bound {STOP_SECONDS})")
    slow = many / one > BOUND or longest / one > LAST_ANSWERED
    return slow or peak > MEGABYTES or stop > STOP_SECONDS


if __name__ == "__main__":
    sys.exit(main())
