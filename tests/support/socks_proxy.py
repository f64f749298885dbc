"""A SOCKS5 proxy on loopback, which relays only to one loopback port."""

import select
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer

_IPV4 = 1


class SocksProxy:
    def __init__(self, port):
        self.target = ("127.0.0.1", port)
        self.asked_for = []
        self._server = ThreadingTCPServer(("127.0.0.1", 0), _Relay)
        self._server.owner, self._server.daemon_threads = self, True
        self.address = f"127.0.0.1:{self._server.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Relay(BaseRequestHandler):
    def handle(self):
        self._read(self._read(2)[1])  # the ways to sign in that it offers
        self.request.sendall(b"\x05\x00")
        by_address = self._read(4)[3] == _IPV4
        host = self._read(4 if by_address else self._read(1)[0])
        host = socket.inet_ntoa(host) if by_address else host.decode()
        asked = (host, int.from_bytes(self._read(2)))
        self.server.owner.asked_for.append(asked)
        if asked == self.server.owner.target:
            with socket.create_connection(asked) as target:
                self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
                self._relay({self.request: target, target: self.request})

    def _read(self, size):
        return self.request.recv(size, socket.MSG_WAITALL)

    @staticmethod
    def _relay(peer_of):
        while True:
            for source in select.select(list(peer_of), [], [])[0]:
                if not (data := source.recv(65_536)):
                    return
                peer_of[source].sendall(data)
