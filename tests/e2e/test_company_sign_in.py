"""Company sign-in over HTTP, against a provider that can misbehave."""

import hashlib
import logging
import subprocess
import sys
import time
from functools import partial

import httpx2
import pytest

from moothall.adapters.bootstrap import web_app
from moothall.adapters.keys.token_vault import KeyFileVault
from moothall.adapters.settings import load_settings
from moothall.adapters.web import cookies
from moothall.application.access import sessions
from moothall.application.messages.workspaces import GrantAccess
from moothall.application.timestamps import from_now
from moothall.domain.errors import InvalidInput
from support.access import make_keys
from support.api import bearer
from support.desk import Desk, dump
from support.openid import CLIENT_ID, CLIENT_SECRET, OpenIdProvider, encoded
from support.pages import visitor, words


@pytest.fixture
def provider(monkeypatch, isolated):
    with OpenIdProvider() as provider:
        monkeypatch.setenv("MOOTHALL_OIDC_ISSUER", provider.issuer)
        monkeypatch.setenv("MOOTHALL_OIDC_CLIENT_ID", CLIENT_ID)
        monkeypatch.setenv("MOOTHALL_OIDC_CLIENT_SECRET", CLIENT_SECRET)
        yield provider


@pytest.fixture
def desk(provider, desk):
    desk.execute(GrantAccess(workspace="default", group="staff", scope="write"))
    return desk


@pytest.fixture
def client(desk, provider, caplog, monkeypatch):
    """Afterwards, no secret of the provider's is in a response, the log or the store."""
    monkeypatch.setattr(logging.getLogger("moothall"), "propagate", True)
    caplog.set_level(logging.DEBUG, "moothall")
    sent = []
    with visitor(desk) as client:
        client.follow_redirects = False
        client.event_hooks["response"] = [lambda r: sent.append(f"{r.headers.raw} {r.read()}")]
        yield client
    logged = [r.getMessage() for r in caplog.get_records("call") if r.name == "moothall"]
    stored = [path.read_bytes().decode("latin-1") for path in desk.home.glob("moothall.db*")]
    assert logged
    everything = "".join([*sent, *logged, *stored])
    assert [secret for secret in provider.secrets if secret in everything] == []


def callback_for(client, wanted="/"):
    """Where the provider sends the browser back to."""
    leaving = client.get("/sign-in/company", params={"next": wanted})
    assert leaving.status_code == 303, leaving.text
    return httpx2.get(leaving.headers["Location"], trust_env=False).headers["Location"]


def sign_in(client, wanted="/"):
    return client.get(callback_for(client, wanted))


def assert_refused(client, answer, reason, status=400):
    assert reason in words(answer, status)
    assert "Sign in with your company account" in answer.text
    assert cookies.SESSION not in answer.headers.get("Set-Cookie", "")
    assert client.get("/").status_code == 401


def test_a_sound_answer_signs_in_and_leads_to_the_page_that_was_wanted(client):
    assert 'href="/sign-in/company?next=%2Fsearch%3Fq%3Da"' in client.get("/search?q=a").text
    assert sign_in(client, "/search?q=a").headers["Location"] == "/search?q=a"
    assert "Ada Lovelace" in client.get("/").text
    assert list(client.cookies) == [cookies.SESSION]
    assert (
        client.get("/metrics", headers=bearer(client.cookies[cookies.SESSION])).status_code == 401
    )


def test_signing_in_leads_only_to_our_own_pages(client):
    for wanted in ("//a.invalid", "/\\a.invalid", "https://a.invalid", "/" + "a" * 5000):
        assert sign_in(client, wanted).headers["Location"] == "/"


def test_pkce_is_sent_and_matched_and_nothing_is_used_twice(client, provider):
    assert [sign_in(client).status_code for _ in range(2)] == [303, 303]
    for asked, exchange in zip(provider.authorizations, provider.exchanges, strict=True):
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        digest = hashlib.sha256(exchange["code_verifier"].encode()).digest()
        assert asked["code_challenge"] == encoded(digest)
    names = ("state", "nonce", "code_challenge")
    assert len({asked[name] for asked in provider.authorizations for name in names}) == 6


def test_a_code_from_another_attempt_fails_for_want_of_its_verifier(client, provider):
    provider.callback = {"code": httpx2.URL(callback_for(client)).params["code"]}
    assert_refused(client, sign_in(client), "already used")


FAULTS = {
    "issuer": ({"claims": {"iss": "https://other.invalid"}}, "iss is wrong"),
    "issuer in the callback": ({"callback": {"iss": "https://other.invalid"}}, "another issuer"),
    "audience": ({"claims": {"aud": "other"}}, "aud is wrong"),
    "audience, with our azp": ({"claims": {"aud": "other", "azp": CLIENT_ID}}, "aud is wrong"),
    "party": ({"claims": {"aud": [CLIENT_ID, "other"], "azp": "other"}}, "azp is wrong"),
    "state": ({"callback": {"state": "öther"}}, "not the one that this browser began"),
    "no state": ({"callback": {"state": None}}, "not the one that this browser began"),
    "nonce": ({"claims": {"nonce": "other"}}, "nonce is wrong"),
    "no nonce": ({"claims": {"nonce": None, "nonce_supported": False}}, "nonce is wrong"),
    "signature": ({"signs_with": "other"}, "signature is not valid"),
    "alg none": ({"algorithm": "none"}, "signature is not valid"),
    "alg HS256": ({"algorithm": "HS256"}, "signature is not valid"),
    "expired": ({"claims": {"exp": int(time.time()) - 90}}, "has expired"),
    "no expiry": ({"claims": {"exp": None}}, "exp is wrong"),
    "empty subject": ({"claims": {"sub": ""}}, "answer was refused"),
    "no ID token": ({"tokens": {"id_token": None}}, "no ID token"),
    "no code": ({"callback": {"code": None}}, "did not sign you in"),
    "denied": ({"callback": {"code": None, "error": "access_denied"}}, "was cancelled"),
    "denied, no state": ({"callback": {"state": None, "error": "access_denied"}}, "was cancelled"),
    "user info": ({"claims": {"groups": None}, "userinfo": {"sub": "u-2"}}, "another person's"),
    "groups": ({"claims": {"groups": {"staff": 1}}}, "cannot be read"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_answer_is_refused_and_makes_no_session(client, provider, desk, fault):
    changes, reason = FAULTS[fault]
    vars(provider).update(changes)
    before = dump(desk.home)
    assert_refused(client, sign_in(client), reason)
    assert dump(desk.home) == before


def test_a_callback_works_once_and_only_in_the_browser_that_began_it(client, provider, desk):
    provider.codes_work_twice = True
    callback = callback_for(client)
    with visitor(desk) as stranger:
        assert_refused(stranger, stranger.get(callback), "not the one that this browser began")
    assert client.get(callback).status_code == 303
    client.post("/sign-out")
    assert_refused(client, client.get(callback), "is over")
    assert len(provider.exchanges) == 1


def test_a_callback_replayed_with_its_cookie_is_refused_by_the_provider(client):
    callback = callback_for(client)
    copied = {"Cookie": f"{cookies.ATTEMPT}={client.cookies[cookies.ATTEMPT]}"}
    assert client.get(callback).status_code == 303
    client.cookies.clear()
    assert_refused(client, client.get(callback, headers=copied), "already used")


def test_an_attempt_runs_out_and_cannot_be_forged(client, monkeypatch):
    callback = callback_for(client)
    for forged in (client.cookies[cookies.ATTEMPT][::-1], "x", ""):
        answer = client.get(callback, headers={"Cookie": f"{cookies.ATTEMPT}={forged}"})
        assert_refused(client, answer, "is over")
    monkeypatch.setattr(cookies, "_ATTEMPT_SECONDS", 0)
    leaving = client.get("/sign-in/company")
    callback = httpx2.get(leaving.headers["Location"], trust_env=False).headers["Location"]
    stale = {"Cookie": leaving.headers["Set-Cookie"].partition(";")[0]}
    assert_refused(client, client.get(callback, headers=stale), "is over")


def test_another_node_finishes_the_sign_in(client, desk):
    callback = callback_for(client)
    with Desk(desk.home) as node, visitor(node) as other:
        other.cookies = client.cookies
        assert "Ada Lovelace" in other.get(callback).text


def test_a_withdrawn_key_is_not_trusted_and_a_new_one_is(client, provider):
    sign_in(client)
    client.post("/sign-out")
    provider.publishes = "other"
    assert_refused(client, sign_in(client), "signature is not valid")
    provider.signs_with = "other"
    assert sign_in(client).status_code == 303


@pytest.mark.parametrize(
    ("in_token", "in_userinfo", "admitted"),
    [
        ("staff", None, True),
        (None, ["guests", "staff"], True),
        (None, "staff", True),
        ([], ["staff"], False),
        ("former staff", None, False),
        (None, None, False),
    ],
)
def test_groups_come_from_the_token_or_else_the_user_info(
    client, provider, in_token, in_userinfo, admitted
):
    provider.claims, provider.userinfo = {"groups": in_token}, {"groups": in_userinfo}
    assert sign_in(client).status_code == (303 if admitted else 403)
    assert client.get("/").status_code == (200 if admitted else 401)


def test_a_provider_that_takes_the_secret_only_in_the_form_gets_it_there(client, provider):
    provider.discovery = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    assert sign_in(client).status_code == 303
    assert provider.exchanges[0]["client_secret"] == CLIENT_SECRET


def test_a_provider_in_trouble_gives_a_readable_page(client, provider):
    def leave():
        return client.get("/sign-in/company")

    for provider.discovery, reason in [
        ({"issuer": "https://other.invalid"}, "not exactly oidc_issuer"),
        ({"jwks_uri": None}, "jwks_uri"),
        ({"token_endpoint": "http://other.invalid/token"}, "token_endpoint"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "authorization_endpoint"),
    ]:
        assert_refused(client, leave(), reason, 503)
    provider.discovery, provider.claims = {}, {"groups": None}
    for trouble, reason in [((500, "Oops"), "status 500"), ((200, "<html>"), "cannot be read")]:
        provider.broken = {"/.well-known/openid-configuration": trouble}
        assert_refused(client, leave(), reason, 503)
        for path in ("/token", "/keys", "/userinfo"):
            provider.broken = {path: trouble}
            assert_refused(client, sign_in(client), reason, 503)
    provider.broken = {"/token": (400, {"error": CLIENT_SECRET})}
    assert_refused(client, sign_in(client), "did not sign you in")
    provider.RequestHandlerClass = lambda *_: None  # it hangs up without a word
    assert_refused(client, leave(), "cannot be reached", 503)


def test_behind_a_proxy_the_public_address_is_used_and_cookies_are_secure(desk, monkeypatch):
    monkeypatch.setenv("MOOTHALL_PUBLIC_URL", "https://localhost/")
    with visitor(desk) as client:
        client.follow_redirects = False
        assert 'href="https://localhost/sign-in/company?' in client.get("/").text
        client.base_url, client.headers["Origin"] = "https://localhost", "https://localhost"
        marks = client.get("/sign-in/company").headers["Set-Cookie"].split("; ")
        assert {"HttpOnly", "SameSite=lax", "Secure", "Max-Age=600"} <= set(marks)
        callback = callback_for(client)
        assert callback.startswith("https://localhost/sign-in/callback?")
        assert "Secure" in client.get(callback).headers.get_list("Set-Cookie")[0]


@pytest.mark.parametrize("way", ["company", "key"])
def test_a_copied_cookie_is_dead_after_signing_out_or_in_again(client, desk, way):
    key = make_keys(desk)["read"]

    def new_session():
        sign_in(client) if way == "company" else client.post("/sign-in", data={"key": key})
        return {"Cookie": f"{cookies.SESSION}={client.cookies[cookies.SESSION]}"}

    replaced, copied = new_session(), new_session()
    assert [client.get("/", headers=each).status_code for each in (replaced, copied)] == [401, 200]
    client.post("/sign-out")
    assert "Your session has ended" in words(client.get("/", headers=copied), 401)


def test_an_open_page_is_told_its_own_access_until_the_session_ends(client):
    def access():
        return client.get("/sign-in", headers={"Accept": "application/json"}).json()

    assert access() is None
    sign_in(client)
    assert access() == {"scope": None, "workspaces": {"default": "write"}}
    client.post("/sign-out")
    assert access() is None


def test_a_session_lasts_twelve_hours_and_groups_are_read_again(client, provider, monkeypatch):
    sign_in(client)
    provider.claims = {"groups": ["guests"]}
    for hours, status in [(11, 200), (12, 401)]:
        with monkeypatch.context() as later:
            later.setattr(sessions, "timestamp", partial(from_now, hours * 3600))
            assert client.get("/").status_code == status
    copied = {"Cookie": f"{cookies.SESSION}={client.cookies[cookies.SESSION]}"}
    assert "Ask an administrator" in words(sign_in(client), 403)
    assert client.get("/", headers=copied).status_code == 401


def test_a_cookie_of_the_previous_release_is_asked_to_sign_in_again(client, desk):
    key = make_keys(desk)["admin"]
    vault = KeyFileVault(desk.home / "agents.key")
    sealed = vault.seal(f"{int(time.time()) + 3600} {key}", "dashboard session")
    old = {"Cookie": f"{cookies.SESSION}={encoded(sealed)}"}
    assert "Your session has ended. Sign in again." in words(client.get("/", headers=old), 401)
    assert client.post("/sign-in", data={"key": key}, headers=old).status_code == 303
    assert client.get("/").status_code == 200


def test_bad_settings_stop_the_server_from_starting(desk):
    for changes, reason in [
        ({"oidc_client_id": None}, "needs both"),
        ({"oidc_issuer": None}, "needs both"),
        ({"oidc_issuer": "http://id.invalid"}, "https://"),
        ({"oidc_issuer": "http://127.0.0.1.id.invalid"}, "https://"),
        ({"oidc_issuer": "id.invalid"}, "https://"),
        ({"oidc_scopes": "profile"}, "openid"),
        ({"public_url": "hall.invalid"}, "public_url"),
    ]:
        with pytest.raises(InvalidInput, match=reason):
            web_app(desk.application, load_settings(home=desk.home).model_copy(update=changes))


def test_a_server_without_company_sign_in_neither_offers_it_nor_loads_authlib(home):
    with Desk(home) as desk, visitor(desk) as client:
        make_keys(desk)
        assert "company" not in words(client.get("/sign-in"))
        assert "not set up" in words(client.get("/sign-in/company"), 404)
    script = "import sys, moothall.adapters.web.dashboard; sys.exit('authlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
