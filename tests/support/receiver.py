"""A webhook's receiver on loopback. It keeps its port while it is down."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from standardwebhooks import Webhook

SECRET_PATH = "/hooks/zebra4711?token=okapi"


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def id(self):
        return self.headers["webhook-id"]

    @property
    def type(self):
        return json.loads(self.body)["type"]

    def verified(self, secret):
        return Webhook(secret).verify(self.body, self.headers)


class Receiver:
    """`answer(post)` gives a status, or a status and headers. `hang` is one that never does."""

    def __init__(self, *, up=True, tls=None):
        self.posts, self.answer, self._closing = [], lambda post: 204, threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._http.owner, self._tls, self._up = self, tls, False
        self._http.server_bind()  # until it listens, connections are refused
        self.port = self._http.server_port
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + SECRET_PATH
        if up:
            self.come_up()

    def come_up(self):
        self._http.server_activate()
        if self._tls:
            self._http.socket = self._tls.wrap_socket(self._http.socket, server_side=True)
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        self._up = True

    def hang(self, post):
        self._closing.wait()
        return 500

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._closing.set()
        if self._up:
            self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        post = Post(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        self.server.owner.posts.append(post)
        answer = self.server.owner.answer(post)
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        with suppress(OSError):  # the sender may have been killed
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()

    def log_message(self, *_):
        pass
