"""A running `moothall serve`, and a client of it."""

import json
import re
import signal
import threading
from contextlib import contextmanager
from typing import NamedTuple

import httpx2

from support.model_server import PATIENCE


class Frame(NamedTuple):
    id: str | None
    event: str
    data: object


class Service:
    """A long-lived command. Its standard error is read as it comes, or the pipe would fill."""

    def __init__(self, moothall, *arguments, **environment):
        self.process = moothall.start(*arguments, **environment)
        self.greeting = self.process.stderr.readline()
        self.lines = []
        self._reader = threading.Thread(
            target=self.lines.extend, args=[self.process.stderr], daemon=True
        )
        self._reader.start()

    def stop(self, how=signal.SIGTERM):
        """Everything that it logged."""
        self.process.send_signal(how)
        self.process.wait(PATIENCE)
        self._reader.join()
        logged = "".join(self.lines)
        assert "Traceback" not in logged, logged
        assert self.process.returncode == (-how if how == signal.SIGKILL else 0), logged
        return logged


class Api(Service):
    def __init__(self, moothall, *flags, key=None, **environment):
        super().__init__(moothall, "serve", "--port", "0", *flags, **environment)
        self.origin = re.search(r"http://[\d.:]+", self.greeting)[0]
        self.http = httpx2.Client(base_url=self.origin, timeout=PATIENCE, trust_env=False)
        if key:
            self.http.headers.update(bearer(key))

    def post(self, method, headers=None, **body):
        """`method` is one of DebateService's, or such as `KeyService/ListApiKeys`."""
        path = f"/moothall.v1.{method if '/' in method else f'DebateService/{method}'}"
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self.http.post(path, headers=headers, **body)

    def __call__(self, method, headers=None, **fields):
        response = self.post(method, headers, json=fields)
        assert response.status_code == 200, response.text
        return response.json()

    @contextmanager
    def watch(self, path, headers=None):
        """An iterator of a stream's frames, as they arrive."""
        with self.http.stream("GET", path, headers=headers) as response:
            assert response.status_code == 200, response.read()
            yield frames_in(response)


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def frames_in(response):
    """A keep-alive is a frame whose event is `:`."""
    unfinished = b""
    for chunk in response.iter_bytes():
        *blocks, unfinished = (unfinished + chunk).split(b"\n\n")
        for block in blocks:
            fields = dict(line.split(": ", 1) for line in block.decode().split("\n"))
            data = json.loads(fields.get("data", "null"))
            yield Frame(fields.get("id"), fields.get("event", ":"), data)
