"""A provider that is called at a wrong URL says what to mend, in words."""

import re
import socket
import ssl
import subprocess

import pytest

from moothall.adapters.providers.http.services import SERVICES
from moothall.application.messages.agents import AddAgent, PingAgent
from moothall.application.ports.providers import Access, ProviderFailure
from support.calls import call
from support.model_server import ModelServer, Response, error

TOKEN = "tok-0123456789"
every_provider = pytest.mark.parametrize("kind", SERVICES)


def page(title, status):
    head = f"<!DOCTYPE html>\n<html><head><title>{title}</title><style>p {{}}</style></head>"
    return Response(f"{head}<body><p>{'Lorem ipsum. ' * 50}</p></body></html>", status)


def cause(kind, url, on_text=None):
    with pytest.raises(ProviderFailure) as raised:
        call(f"{kind}:m", on_text=on_text, access=Access(url, TOKEN))
    said = str(raised.value)
    assert not re.search(rf"[<>]|\[SSL|_ssl\.c|Errno|Lorem|{TOKEN}", said)
    return said


@pytest.fixture(scope="module")
def secure_server(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "own.pem"
    words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own"
    subprocess.run([*words.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with ModelServer(tls) as server:
        yield server


@every_provider
@pytest.mark.parametrize("on_text", [None, print], ids=["whole", "streamed"])
def test_a_wrong_path_is_named_as_that(kind, server, on_text):
    for answer in (
        page("Not Found", 404),
        page("Not Allowed", 405),
        page("Unsupported method", 501),
        page(f"Welcome, {TOKEN}", 200),
        Response("404 page not found", 404),
        Response("It is running", 200),
        Response({"detail": "Not Found"}, 404),
    ):
        server.script = lambda request, answer=answer: answer
        assert "Check the URL's path" in cause(kind, f"{server.origin}/wrong", on_text)


@every_provider
def test_the_wrong_scheme_is_named_as_that(kind, server, secure_server):
    assert "Begin the URL with http://" in cause(kind, server.origin.replace("http:", "https:"))
    assert "the URL with https://" in cause(kind, secure_server.origin.replace("https:", "http:"))
    for answer in (
        page("400 The plain HTTP request was sent to HTTPS port", 400),
        Response("Client sent an HTTP request to an HTTPS server.", 400),
        Response("", 301, {"Location": server.url.replace("http:", "https:")}),
    ):
        server.script = lambda request, answer=answer: answer
        assert "Begin the URL with https://" in cause(kind, server.origin)


@every_provider
def test_an_untrusted_certificate_and_a_closed_port_are_explained(kind, secure_server):
    assert re.search("not trusted.*self.signed.*SSL_CERT_FILE", cause(kind, secure_server.origin))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert "host and port" in cause(kind, f"http://127.0.0.1:{unheard.getsockname()[1]}")


def test_a_page_inside_an_error_is_cut_to_its_title(server):
    for status in (200, 502):
        answer = error(status, f"Upstream said: {page('Bad gateway', 502).body}")
        server.script = lambda request, answer=answer: answer
        assert "Bad gateway" in cause("openrouter", server.url)


def test_a_debate_records_the_cause_that_a_ping_gives(desk, server):
    server.script = lambda request: page("Not Found", 404)
    desk.execute(AddAgent(name="Ada", model="openai:m", url=f"{server.origin}/wrong"))
    [failure] = desk.ask(models=["Ada"], protocol="dialectic").failures
    assert failure.cause == desk.execute(PingAgent(name="Ada")).cause
    assert failure.cause == (
        f'{server.origin}/wrong/chat/completions answered 404: a web page, "Not Found". '
        "Check the URL's path, which is usually /v1."
    )
