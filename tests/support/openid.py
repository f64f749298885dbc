"""A small OpenID provider on loopback, which signs one person in at once and can misbehave.

Its tokens are put together by hand, so that they share no code with the library that checks them.
"""

import hashlib
import hmac
import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

CLIENT_ID, CLIENT_SECRET = "moothall", "client-secret-0123456789abcdef0123"
SHARED_KEY = b"a symmetric key of thirty-two by"


@cache
def rsa_key(name):
    return rsa.generate_private_key(65537, 2048)


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


class OpenIdProvider(ThreadingHTTPServer):
    """`discovery`, `callback`, `tokens`, `claims` and `userinfo` override parts of its answers.

    A value of None leaves that part out.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.discovery, self.callback, self.tokens, self.claims, self.userinfo = {}, {}, {}, {}, {}
        self.algorithm, self.signs_with, self.publishes = "RS256", "own", "own"
        self.broken = {}
        """A status and body to send instead, by path."""
        self.codes_work_twice = False
        self.authorizations, self.exchanges, self.secrets = [], [], [CLIENT_SECRET]
        self._codes = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def describe(self):
        return {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256", "HS256", "none"],
        } | self.discovery

    def keys(self):
        modulus = rsa_key(self.publishes).public_key().public_numbers().n.to_bytes(256)
        own = {"kty": "RSA", "kid": "RS256", "n": encoded(modulus), "e": "AQAB"}
        return {"keys": [own, {"kty": "oct", "kid": "HS256", "k": encoded(SHARED_KEY)}]}

    def authorize(self, query):
        self.authorizations.append(query)
        code = self._new_secret()
        self._codes[code] = query
        answer = {"code": code, "state": query["state"]} | self.callback
        return f"{query['redirect_uri']}?{urlencode(_given(answer))}"

    def exchange(self, form, authorization):
        self.exchanges.append(form)
        self.secrets.append(form["code_verifier"])
        basic = b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if authorization != f"Basic {basic}" and form.get("client_secret") != CLIENT_SECRET:
            return 401, {"error": "invalid_client"}
        asked = (self._codes.get if self.codes_work_twice else self._codes.pop)(form["code"], None)
        challenge = encoded(hashlib.sha256(form["code_verifier"].encode()).digest())
        shown = {"code_challenge": challenge, "redirect_uri": form["redirect_uri"]}
        if not (asked and shown.items() <= asked.items()):
            return 400, {"error": "invalid_grant", "error_description": f"Not {form['code']}"}
        return 200, {
            "access_token": self._new_secret(),
            "token_type": "Bearer",
            "expires_in": 30,
            "id_token": self._id_token(asked["nonce"]),
        } | self.tokens

    def _id_token(self, nonce):
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 300}
        claims |= {"nonce": nonce, "sub": "u-1", "name": "Ada Lovelace", "groups": ["staff"]}
        header = {"alg": self.algorithm, "kid": "HS256" if self.algorithm == "HS256" else "RS256"}
        parts = (header, _given(claims | self.claims))
        signed = ".".join(encoded(json.dumps(part).encode()) for part in parts).encode()
        signature = {
            "RS256": rsa_key(self.signs_with).sign(signed, padding.PKCS1v15(), hashes.SHA256()),
            "HS256": hmac.digest(SHARED_KEY, signed, "sha256"),
            "none": b"",
        }[self.algorithm]
        self.secrets.append(f"{signed.decode()}.{encoded(signature)}")
        return self.secrets[-1]

    def _new_secret(self):
        self.secrets.append(secrets.token_hex(16))
        return self.secrets[-1]


def _given(values):
    return {name: value for name, value in values.items() if value is not None}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        authorization = self.headers.get("Authorization", "")
        if url.path in provider.broken:
            self._send(*provider.broken[url.path])
        elif url.path == "/authorize":
            self._send(302, "", Location=provider.authorize(dict(parse_qsl(url.query))))
        elif url.path == "/token":
            self._send(*provider.exchange(dict(parse_qsl(body)), authorization))
        elif url.path == "/userinfo":
            known = authorization.removeprefix("Bearer ") in provider.secrets
            self._send(*((200, {"sub": "u-1"} | provider.userinfo) if known else (401, {})))
        else:
            self._send(200, provider.keys() if url.path == "/keys" else provider.describe())

    def do_POST(self):
        self.do_GET()

    def _send(self, status, body, **headers):
        content = (body if isinstance(body, str) else json.dumps(_given(body))).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
