"""`SubmitTurn` in Connect's binary form against the same in JSON, on one running server."""

import json
import statistics
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from support.api import Api
from support.command_line import CommandLine
from support.rpc import encoded, path_of

BOUND, TURNS, WARM_UP = 1.25, 900, 60
PATH, SEATS = path_of("SubmitTurn"), ("Wind", "Wall", "Door")
ENCODERS = {
    "json": lambda fields: json.dumps(fields).encode(),
    "proto": lambda fields: encoded(PATH, fields),
}


def seconds_for_a_turn(connection, form, turn):
    body = ENCODERS[form]({"id": form, "seat": SEATS[turn % 3], "content": "A point. " * 100})
    started = time.perf_counter()
    connection.request("POST", PATH, body, {"Content-Type": f"application/{form}"})
    response = connection.getresponse()
    answer = response.read()
    assert response.status == 200, answer
    return time.perf_counter() - started


def main():
    with TemporaryDirectory() as folder:
        moothall = CommandLine(Path(folder))
        try:
            api = Api(moothall)
            for form in ENCODERS:
                api("OpenDebate", id=form, topic="A topic")
            connection = HTTPConnection("127.0.0.1", api.http.base_url.port)
            pairs = [
                [seconds_for_a_turn(connection, form, turn) for form in ENCODERS]
                for turn in range(TURNS)
            ]
        finally:
            moothall.stop_all()
    as_json, binary = (
        statistics.median(times) * 1000 for times in zip(*pairs[WARM_UP:], strict=True)
    )
    print(f"SubmitTurn takes {as_json:.2f} ms in JSON and {binary:.2f} ms in binary")
    print(f"ratio {binary / as_json:.2f} (bound {BOUND})")
    return binary / as_json > BOUND


if __name__ == "__main__":
    sys.exit(main())
