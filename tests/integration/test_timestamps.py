import base64
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from moothall.adapters.formats.bundle import verify_bundle_file
from moothall.application.audit import bundles
from moothall.application.messages.checkpoints import TimestampLog
from moothall.domain.errors import Damaged, Unavailable
from support.api import Api, Service
from support.desk import Desk
from support.model_server import wait_until
from support.proofs import bundle_of, checkpoint, key_of, second_verifier
from support.time_authority import TimeAuthority

FILE = Path("bundle.json")


@pytest.fixture
def authority(tmp_path):
    with TimeAuthority(tmp_path / "authority") as authority:
        yield authority


@pytest.fixture
def stamped(desk, authority):
    """Events 1 to 2 are under the first token, 3 to 4 under the second, and 5 to 6 under none."""
    desk.open("fixed")
    for seat in ("Wind", "Wall"):
        desk.execute(TimestampLog(url=authority.url))
        desk.say(seat)
        desk.open(id=seat)
    return json.loads(bundle_of(desk))


def passes(bundle, key, root):
    """By each verifier."""
    FILE.write_text(json.dumps(bundle))
    found = verify_bundle_file(FILE, key, root and root.read_text())
    return found.authentic, second_verifier(FILE, key, root and str(root)) == 0


def test_the_command_keeps_a_token_that_openssl_accepts(desk, moothall, authority):
    desk.open()
    note = moothall("checkpoint", "--timestamp", authority.url).stdout
    (token,) = desk.home.glob("notary/*/*.tsr")
    data = token.with_suffix(".checkpoint")
    assert data.read_text("utf-8") == note
    said = authority.openssl("ts -verify -CAfile root.pem -in", token, "-data", data)
    assert b"Verification: OK" in said


def test_a_bundle_says_by_when_each_event_existed(desk, moothall, authority, stamped, capsys):
    key = key_of(desk)
    assert passes(stamped, key, authority.root) == passes(stamped, key, None) == (True, True)
    assert "Events 3 to 4 existed by" in capsys.readouterr().out
    verify = ("verify", "--bundle", FILE, "--key", key)
    times = moothall.json(*verify, "--tsa-cert", authority.root)["times"]
    assert [(each["first"], each["last"]) for each in times] == [(1, 2), (3, 4)]
    for each in times:
        assert datetime.now(UTC) - datetime.fromisoformat(each["existed_by"]) < timedelta(hours=1)
    assert "5 to 6 have no timestamp" in moothall(*verify, "--tsa-cert", authority.root).stdout
    unchecked = moothall(*verify).stdout
    assert ("existed by" in unchecked, "--tsa-cert" in unchecked) == (False, True)
    assert "PEM" in moothall(*verify, "--tsa-cert", FILE, expect=2).stderr


def test_a_bundle_carries_the_earliest_token(desk, authority):
    desk.open()
    for name in ("again", "later"):
        desk.execute(TimestampLog(url=authority.url))
        desk.execute(TimestampLog(url=authority.url))
        desk.open(id=name)
    (carried,) = json.loads(bundle_of(desk))["timestamps"]
    assert base64.b64decode(carried["token"]) == authority.tokens[0]


def test_both_verifiers_refuse_another_authority_and_any_change(desk, authority, stamped, tmp_path):
    key, (first, second) = key_of(desk), stamped["timestamps"]
    with TimeAuthority(tmp_path / "stranger") as stranger:
        assert passes(stamped, key, stranger.root) == (False, False)
    for timestamps in (
        [],
        [first],
        [second, first],
        [first | {"seq": 1}, second],
        [first, second | {"token": first["token"]}],
        [first, second | {"checkpoint": first["checkpoint"]}],
        [first, second | {"checkpoint": stamped["checkpoint"]}],
        [first, second | {"proof": second["proof"][1:]}],
    ):
        assert passes(stamped | {"timestamps": timestamps}, key, authority.root) == (False, False)


def test_a_wrong_token_is_not_signed_and_would_pass_neither_verifier(
    desk, authority, stamped, monkeypatch
):
    early, late = sorted(desk.home.glob("notary/*/*.tsr"), key=lambda path: int(path.stem))
    for wrong in (late.read_bytes()[:100], early.read_bytes()):
        late.write_bytes(wrong)
        with pytest.raises(Damaged, match=late.name):
            bundle_of(desk)
    monkeypatch.setattr(bundles, "_checked", lambda keyring, _, size: keyring.stamped(size))
    assert passes(json.loads(bundle_of(desk)), key_of(desk), authority.root) == (False, False)


@pytest.mark.parametrize(
    "answer", [503, b"", b"<html>", b"0" * 200_000, "the one before"], ids=range(5)
)
def test_a_bad_answer_is_named_and_not_kept(desk, authority, answer):
    desk.open()
    authority.spoil = lambda _: 500
    with pytest.raises(Unavailable, match="answered 500"):
        desk.execute(TimestampLog(url=authority.url))
    authority.spoil = lambda _: authority.tokens[0] if isinstance(answer, str) else answer
    with pytest.raises(Unavailable, match=r"authority at 127\.0\.0\.1") as refusal:
        desk.execute(TimestampLog(url=authority.url.replace("//", "//user:hunter2@")))
    assert "hunter2" not in str(refusal.value)
    assert not list(desk.home.glob("notary/*/*.tsr"))


def test_with_no_authority_a_bundle_has_the_first_format(desk):
    desk.open()
    checkpoint(desk)
    bundle = json.loads(bundle_of(desk))
    assert (bundle["format"], "timestamps" in bundle) == ("moothall-bundle/1", False)


@pytest.mark.parametrize("command", ["serve", "worker"])
def test_a_service_stamps_a_log_that_has_grown_and_outlasts_a_failure(
    home, moothall, authority, request, command
):
    url = request.getfixturevalue("database_url") if command == "worker" else None
    moothall.environment |= {"MOOTHALL_DATABASE_URL": url} if url else {}
    schedule = {"MOOTHALL_TIMESTAMP_URL": authority.url, "MOOTHALL_TIMESTAMP_SECONDS": "1"}
    authority.spoil = lambda token: 503 if len(authority.tokens) == 1 else token
    with Desk(home, database_url=url) as desk:
        desk.open()
        service = Service(moothall, command, **schedule) if url else Api(moothall, **schedule)
        wait_until(lambda: list(home.glob("notary/*/2.tsr")))
        desk.say("A")
        wait_until(lambda: list(home.glob("notary/*/3.tsr")))
    assert "timestamp_failed" in service.stop()
    assert len(authority.tokens) == 3
