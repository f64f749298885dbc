import json
import socket

import pytest

from moothall.adapters.http.server import listen
from moothall.application.messages.api_keys import RevokeApiKey
from moothall.application.messages.caller import Caller
from moothall.domain.api_keys import KEYS_STREAM
from moothall.domain.errors import Damaged, Refused, Unauthenticated
from support.access import in_process, make_keys
from support.api import Api, bearer
from support.desk import ACTOR, Desk, bytes_in, database

KEYS = "/moothall.v1.KeyService"


def test_a_key_is_shown_once_names_the_actor_and_is_revoked_at_once(api, moothall):
    api("OpenDebate", topic="Seeds", id="d", protocol="mediated")
    key = moothall("api-keys", "create", "ci").stdout.strip()
    assert api.post("ListDebates").status_code == 401
    api.http.headers.update(bearer(key))
    api("SubmitTurn", id="d", seat="Wind", content="Hello.")
    events = api("GetLog", id="d")["events"]
    assert [events[at]["actor"]["name"] for at in (0, -1)] == ["anonymous", "ci"]

    with api.watch("/v1/debates/d/events") as frames:
        assert [next(frames).event for _ in events] == [event["type"] for event in events]
        moothall("api-keys", "revoke", "ci")
        moothall("say", "d", "Wall", "Not for that key.")
        assert [(f.event, f.data["code"]) for f in frames] == [("error", "unauthenticated")]
    assert api.post("ListDebates").status_code == 401
    del api.http.headers["Authorization"]
    assert api.post("ListDebates").status_code == 401  # though no key is left in force

    listed = moothall("api-keys", "list").stdout
    assert "ci: write" in listed
    assert "revoked" in listed
    assert key not in listed + api.stop()
    assert key.encode() not in bytes_in(moothall.home)


def test_keys_are_managed_over_the_api(desk):
    with in_process(desk) as client:
        first = client.post(f"{KEYS}/CreateApiKey", json={"name": "root", "scope": "admin"})
        client.headers.update(bearer(first.json()["key"]))
        key = client.post(f"{KEYS}/CreateApiKey", json={"name": "ci"}).json()["key"]
        for name, status in [("CI", 409), ("Anonymous", 400), (" ", 400), ("a\nb", 400)]:
            assert client.post(f"{KEYS}/CreateApiKey", json={"name": name}).status_code == status
        assert client.get("/metrics", headers=bearer(key)).status_code == 200
        for status in (200, 404):
            assert client.post(f"{KEYS}/RevokeApiKey", json={"name": "ci"}).status_code == status
        client.post(f"{KEYS}/CreateApiKey", json={"name": "ci"})
        assert client.get("/metrics", headers=bearer(key)).status_code == 401
        listed = client.post(f"{KEYS}/ListApiKeys")
    assert [(k["name"], k["created_by"], bool(k["revoked_at"])) for k in listed.json()["keys"]] == [
        ("root", "anonymous", False),
        ("ci", "root", True),
        ("ci", "root", False),
    ]
    assert "mh_" not in listed.text


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_listening_beyond_loopback_needs_a_key(desk, monkeypatch, host):
    asked = []

    def unbound(address, **_):
        asked.append(address[0])
        return socket.socket()

    monkeypatch.setattr(socket, "create_server", unbound)
    with pytest.raises(Refused, match="api-keys create"):
        listen(desk.application, host, 0)
    assert asked == []
    make_keys(desk)
    listen(desk.application, host, 0).close()
    assert asked == [host]


def test_an_allowed_host_is_answered(moothall):
    api = Api(moothall, "--allow-host", "Hall.example")
    api("ListDebates", {"Host": "hall.example", "Origin": "https://hall.example"})
    assert api.post("ListDebates", {"Host": "other.example"}).status_code == 403


def test_the_record_is_kept_and_checked_with_keys_in_the_log(desk, moothall, tmp_path):
    keys = make_keys(desk)
    desk.ask(models=["offline"])
    desk.services.api_keys.revoke(RevokeApiKey(name="write"), Caller(ACTOR))
    assert (desk.verify().ok, desk.verify().debates, desk.rebuild().debates) == (True, 1, 1)
    with in_process(desk) as client:
        client.headers.update(bearer(keys["admin"]))

        def call(method, **fields):
            response = client.post(f"/moothall.v1.{method}", json=fields)
            assert response.status_code == 200, response.text
            return response.json()

        key = call("AuditService/GetVerifierKey")["key"]
        note = call("AuditService/Checkpoint")["note"]
        assert call("AuditService/VerifyCheckpoint", checkpoint=note, key=key)["authentic"]
        bundle = call("AuditService/ExportBundle", id="d")["content"]
        assert call("AuditService/VerifyBundle", bundle=bundle, key=key)["authentic"]
        assert "api_key" not in json.dumps(bundle)
        assert len(call("ReportService/ReportDecisions")["rows"]) == 1
        assert call("ReportService/ReportInterventions")["rows"] == []
        assert len(call("ReportService/ReportUsage")["rows"]) == 1
        assert call("ReportService/ReportAgreement")["rows"]
    moothall("backup", tmp_path / "copy.db")
    moothall("restore", tmp_path / "copy.db", MOOTHALL_HOME=str(tmp_path / "new"))
    with Desk(tmp_path / "new") as restored:
        assert restored.services.api_keys.authenticate(keys["read"]).scope == "read"
        with pytest.raises(Unauthenticated):
            restored.services.api_keys.authenticate(keys["write"])


@pytest.mark.parametrize(
    "edit",
    [
        'UPDATE events SET state = CAST(replace(CAST(state AS TEXT), \'"scope":"read"\', '
        '\'"scope":"admin"\') AS BLOB) WHERE id = 1',
        "DELETE FROM events WHERE id = 5",
        "DELETE FROM events",
        "DELETE FROM heads",
    ],
    ids=["a scope raised", "a revocation removed", "every event removed", "the head removed"],
)
@pytest.mark.tampers
def test_tampering_with_the_keys_shows_and_lets_nobody_in(desk, edit):
    keys = make_keys(desk)
    desk.services.api_keys.revoke(RevokeApiKey(name="read"), Caller(ACTOR))
    with database(desk.home, tampering=True) as db:
        assert db.execute(edit).rowcount
    with Desk(desk.home) as later:
        assert ("keys", KEYS_STREAM) in [(p.kind, p.id) for p in later.verify().problems]
        for key in (None, keys["read"]):
            with pytest.raises(Damaged):
                later.services.api_keys.authenticate(key)


def test_a_running_server_stays_locked_if_its_keys_vanish(desk):
    make_keys(desk)
    assert desk.services.api_keys.is_locked()
    with database(desk.home, tampering=True) as db:
        db.executescript("DELETE FROM events; DELETE FROM heads")
    with pytest.raises(Unauthenticated):
        desk.services.api_keys.authenticate(None)
