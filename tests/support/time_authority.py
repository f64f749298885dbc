"""An RFC 3161 authority on loopback, whose answers `openssl ts` makes."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

_SETTINGS = """\
[tsa]
default_tsa = own
[own]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
"""
_NEW_KEY = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"


class TimeAuthority:
    """`spoil(token)` gives what is sent in its place, or a status."""

    def __init__(self, folder):
        folder.mkdir()
        self._folder, self.root = folder, folder / "root.pem"
        self.spoil, self.tokens = lambda token: token, []
        (folder / "tsa.cnf").write_text(_SETTINGS)
        self.openssl(f"{_NEW_KEY} -subj /CN=Root -keyout root.key -out root.pem")
        self.openssl(
            f"{_NEW_KEY} -subj /CN=Signer -keyout signer.key -out signer.pem -CA root.pem "
            "-CAkey root.key -addext extendedKeyUsage=critical,timeStamping "
            "-addext basicConstraints=critical,CA:false"
        )
        self._http = HTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/tsr"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def openssl(self, words, *paths, given=None):
        command = ["openssl", *words.split(), *paths]
        done = subprocess.run(command, cwd=self._folder, input=given, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        owner, query = self.server.owner, self.rfile.read(int(self.headers["Content-Length"]))
        token = owner.openssl("ts -reply -config tsa.cnf -queryfile /dev/stdin", given=query)
        owner.tokens.append(token)
        answer = owner.spoil(token)
        status, body = (answer, b"") if isinstance(answer, int) else (200, answer)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
