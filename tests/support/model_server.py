"""A scripted model on loopback, speaking each provider's wire format to its real SDK."""

import json
import re
import select
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.wires import Said, wire_of

PATIENCE = 60


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def wire(self):
        return wire_of(self.path)

    @property
    def streamed(self):
        return self.wire.streamed(self)

    @property
    def format(self):
        return self.wire.format(self.body)

    @property
    def system(self):
        return self.wire.system(self.body)

    @property
    def user(self):
        return self.wire.user(self.body)

    @property
    def seat(self):
        return re.search(r"Your seat: (.+?)\.", f"{self.system}\n{self.user}")[1]

    @property
    def letters(self):
        """Those of the answers that it is to rank, in the order shown."""
        return re.findall(r"^\W*Answer ([A-Z]+)\W*$", self.user, re.MULTILINE)

    @property
    def numbers(self):
        return [int(n) for n in re.findall(r"^\W*Finding (\d+) \(", self.user, re.MULTILINE)]

    @property
    def form(self):
        """Read from the prompt, which describes the fields whether or not a schema is sent."""
        marks = {
            "proposal": '- "recommendation"',
            "record": '- "tradeoffs"',
            "answer": '- "short_answer"',
            "ranking": '- "ranking"',
            "findings": '- "findings"',
            "verdicts": '- "finding_',
            "critique": '- "critiques"',
            "ballot": '- "reason',
        }
        task = self.user.rpartition("## Your task")[2]
        return next((form for form, mark in marks.items() if mark in task), "speech")


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Endless:
    """A body that repeats `chunk` until the client hangs up."""

    chunk: bytes
    content_type: str
    status: int = 200
    gzip: bool = False


HANG = object()
"""Never answer, and note when the client hangs up."""


def completion(content, finish="stop", usage=(11, 7), **message):
    if isinstance(content, dict):
        content = json.dumps(content)
    choice = {"message": {"role": "assistant", "content": content, **message}}
    body = {"choices": [{**choice, "finish_reason": finish}]}
    if usage:
        body["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    return Response(body)


def error(status, message="it broke", headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


def sensible(request, vote="support"):
    """A well-formed reply that differs from seat to seat without naming the seat."""
    mark = request.seat[::-1]
    return {
        "proposal": {
            "summary": f"View of {mark}.",
            "recommendation": f"Plan of {mark}.",
            "rationale": f"Grounds of {mark}.",
            "risks": [f"Danger seen by {mark}."],
            "assumptions": [],
            "actions": [f"Step from {mark}."],
            "vote": vote,
        },
        "critique": {"critiques": [f"Flaw seen by {mark}."], "rebuttals": [], "open_questions": []},
        "ballot": {"reasons": [f"Motive of {mark}."], "conditions": [], "vote": vote},
        "record": {
            "summary": "The council has made up its mind.",
            "rationale": "The arguments were weighed.",
            "tradeoffs": ["Speed against care.", "Cost against reach."],
            "risks": ["It may slip.", "It may cost more."],
            "actions": ["Start small.", "Review in a month."],
            "why": ["It pays back."],
            "stop_go_criteria": "Stop if the first step fails.",
        },
        "answer": {"full_answer": f"Answer of {mark}.", "short_answer": "42"},
        "ranking": {"reasons": [f"Taste of {mark}."], "ranking": request.letters},
        "findings": {"analysis": f"Reading of {mark}.", "findings": []},
        "verdicts": {
            f"finding_{n}": {"reason": "So.", "verdict": "confirm"} for n in request.numbers
        },
        "speech": f"Words of {mark}.",
    }[request.form]


class ModelServer:
    """`script(request)` gives content, a Said, Response, Endless, HANG, or None for `sensible`."""

    def __init__(self, tls=None):
        self.script = lambda request: None
        self.requests = []
        self.closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def asked(self, form=None):
        return [request for request in self.requests if form in (None, request.form)]


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def handle_error(self, request, client_address):
        pass  # clients that are killed or cancelled are the point of several tests


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        owner = self.server.owner
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        owner.requests.append(request)
        answer = owner.script(request)
        answer = sensible(request) if answer is None else answer
        if isinstance(answer, str | dict):
            answer = Said(answer if isinstance(answer, str) else json.dumps(answer))
        if answer is HANG:
            self._hang(request)
        elif isinstance(answer, Response):
            self._send(answer)
        elif isinstance(answer, Endless):
            self._flood(answer)
        elif request.streamed:
            self._stream(request, answer)
        else:
            self._send(Response(request.wire.whole(answer)))

    def _stream(self, request, said):
        self.send_response(200)
        self.send_header("Content-Type", request.wire.content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for frame in map(str.encode, request.wire.frames(said)):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(frame), frame))
        if said.breaks == "hangs":
            self._hang(request)
        elif said.breaks == "drops":
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _flood(self, endless):
        self.send_response(endless.status)
        self.send_header("Content-Type", endless.content_type)
        self.send_header("Content-Encoding", "gzip" if endless.gzip else "identity")
        self.send_header("Connection", "close")
        self.end_headers()
        packer = zlib.compressobj(wbits=31)
        while not self.server.owner.closing.is_set():
            chunk = endless.chunk
            if endless.gzip:
                chunk = packer.compress(chunk) + packer.flush(zlib.Z_SYNC_FLUSH)
            self.wfile.write(chunk)

    def _hang(self, request):
        self.close_connection = True
        while not self.server.owner.closing.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                request.hung_up.set()
                return

    def _send(self, response):
        is_page = isinstance(response.body, str)
        payload = (response.body if is_page else json.dumps(response.body)).encode()
        self.send_response(response.status)
        kind = "text/html" if is_page else "application/json"
        for name, value in {"Content-Type": kind, **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def wait_until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "the awaited condition never came true"
        time.sleep(0.02)
    return result
