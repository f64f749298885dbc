"""`oidc-provider-mock`, an OpenID provider that others wrote.

Its last release for Python 3.11, 0.3.4, uses names that Authlib 1.10 has changed. They are mapped
here, in the test's process; the server under test has its own.
"""

from contextlib import contextmanager
from operator import attrgetter

from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import _app, run_server_in_thread


@contextmanager
def provider_mock(monkeypatch, people):
    """Gives its issuer: at `localhost`, which to a browser is another site than 127.0.0.1."""
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    if hasattr(_app.OpenIDCode, "get_jwt_config"):
        _map_old_names(monkeypatch)
    with run_server_in_thread(require_nonce=True, user_claims=people) as provider:
        yield f"http://localhost:{provider.server_port}"


def _map_old_names(monkeypatch):
    def claims(grant, client):
        return {"iss": grant.get_jwt_config(None, client)["iss"]}

    def key(grant, client):
        return grant.get_jwt_config(None, client)["key"]

    monkeypatch.setattr(_app.OpenIDCode, "get_client_claims", claims)
    monkeypatch.setattr(_app.OpenIDCode, "resolve_client_private_key", key)
    for name in ("redirect_uri", "data"):
        moved = property(attrgetter(f"payload.{name}"))
        monkeypatch.setattr(OAuth2Request, name, moved, raising=False)
