"""Where a delivery may go. Refusals are tested with the resolver and the connection stubbed."""

import asyncio
import socket
import ssl
import subprocess
from email.utils import formatdate

import httpx
import pytest

from moothall.adapters.settings import load_settings
from moothall.adapters.webhook_sender import HttpSender
from moothall.domain.webhooks.attempts import Reply
from support.receiver import SECRET_PATH, Receiver

URL = "https://receiver.invalid:8443/hook?x=1"
PUBLIC = "93.184.215.14"
NOT_PUBLIC = """
    127.0.0.1 127.8.8.8 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.192
    198.18.0.1 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1
    2001:db8::1 ::ffff:127.0.0.1 ::ffff:169.254.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2002:a00:1::1 2001:0:a00:1::1
"""


def post(sender, url=URL):
    return asyncio.run(sender.post(url, {"webhook-id": "msg_1"}, "{}"))


def stubbed(resolve, answer=lambda request: httpx.Response(204), allow_private=False):
    """A sender that opens no socket, and the requests that it would have connected for."""
    seen = []
    transport = httpx.MockTransport(lambda request: seen.append(request) or answer(request))
    return HttpSender(allow_private=allow_private, resolve=resolve, transport=transport), seen


def on_loopback(**options):
    return HttpSender(allow_private=True, resolve=lambda host: ["127.0.0.1"], **options)


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused_by_default(address):
    allowed = load_settings().webhook_allow_private
    sender, seen = stubbed(lambda host: [address], allow_private=allowed)
    assert (post(sender), seen) == (Reply(fault="address_refused"), [])


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
def test_it_connects_to_the_very_address_that_it_checked(address):
    answers = iter([["10.0.0.1", address], ["10.0.0.1"]])
    sender, seen = stubbed(lambda host: next(answers))
    assert (post(sender).status, post(sender).fault) == (204, "address_refused")
    (request,) = seen
    assert (request.url.host, request.url.port, request.url.raw_path) == (
        address,
        8443,
        b"/hook?x=1",
    )
    assert request.headers["Host"] == "receiver.invalid:8443"


def test_the_next_address_is_tried_when_one_cannot_be_reached():
    def answer(request):
        if request.url.host != PUBLIC:
            raise httpx.ConnectError("refused")
        return httpx.Response(200)

    assert post(stubbed(lambda host: ["2606:2800:21f::1", PUBLIC], answer)[0]).status == 200


def test_an_unknown_name_is_a_fault():
    def resolve(host):
        raise socket.gaierror

    assert post(stubbed(resolve)[0]).fault == "unresolved"


def test_the_answers_body_is_not_read():
    async def body():
        pytest.fail("It was read.")
        yield b""

    sender, _ = stubbed(lambda host: [PUBLIC], lambda _: httpx.Response(200, content=body()))
    assert post(sender).status == 200


@pytest.mark.parametrize(
    ("written", "waits"), [("120", True), (formatdate(2**32), True), ("soon", False), ("-1", False)]
)
def test_retry_after_is_in_seconds_or_a_date(written, waits):
    response = httpx.Response(503, headers={"Retry-After": written})
    seconds = post(stubbed(lambda host: [PUBLIC], lambda _: response)[0]).retry_after
    assert seconds >= 120 if waits else seconds == 0


def test_neither_a_redirect_nor_a_proxy_takes_it_elsewhere(monkeypatch):
    with Receiver() as receiver, Receiver() as elsewhere:
        for name in ("http_proxy", "all_proxy", "no_proxy"):
            for spelt in (name, name.upper()):
                monkeypatch.setenv(spelt, "" if name == "no_proxy" else elsewhere.origin)
        receiver.answer = lambda post: (307, {"Location": elsewhere.url})
        assert post(HttpSender(allow_private=True), receiver.url).status == 307
        assert ([each.path for each in receiver.posts], elsewhere.posts) == ([SECRET_PATH], [])


def test_a_receiver_that_is_down_or_silent_is_a_fault():
    with Receiver(up=False) as receiver:
        assert post(on_loopback(), receiver.url).fault == "unreachable"
        receiver.answer = receiver.hang
        receiver.come_up()
        assert post(on_loopback(seconds=0.2), receiver.url).fault == "timeout"


def test_the_certificate_is_checked_against_the_name(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    words = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=receiver "
        "-addext subjectAltName=DNS:receiver.invalid"
    )
    subprocess.run([*words.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Receiver(tls=tls) as receiver:
        named, other = (f"https://{name}.invalid:{receiver.port}" for name in ("receiver", "other"))
        assert post(on_loopback(), named).fault == "tls"
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        trusting = on_loopback()
        assert (post(trusting, named).status, post(trusting, other).fault) == (204, "tls")
