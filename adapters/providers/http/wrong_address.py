"""Saying what to mend in a URL's scheme, host or port, in words and not a library's codes."""

import re
import socket
import ssl
from collections.abc import Iterator

# OpenSSL's names for an answer that is not TLS at all.
_NOT_TLS = re.compile(
    "WRONG_VERSION_NUMBER|RECORD_LAYER_FAILURE|PACKET_LENGTH_TOO_LONG|UNKNOWN_PROTOCOL"
)
# As nginx, Go, Apache and Tomcat put it.
_WANTS_TLS = re.compile(r"HTTP request (was sent )?to (an )?HTTPS|plain HTTP to|requires TLS", re.I)
_HUNG_UP = ("RemoteProtocolError", "ReadError", "WriteError")
"""By name, since the SDKs use both `httpx` and `httpx2`."""


def wants_https(body: str, moved_to: str | None) -> bool:
    """Whether this is a server's answer to a plain request that should have been secure."""
    return (moved_to or "").lower().startswith("https://") or bool(_WANTS_TLS.search(body))


def why_unreachable(error: BaseException, url: str) -> str | None:
    """Why no response came, and what to check. None if the cause is not a usual one."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"its certificate is not trusted ({cause.verify_message.rstrip('.')}). Check the "
                "URL's host, or name the file of the certificate's authority in SSL_CERT_FILE."
            )
        if isinstance(cause, ssl.SSLError) and _NOT_TLS.search(str(cause)):
            return "it does not speak HTTPS. Begin the URL with http://."
        if isinstance(cause, socket.gaierror):
            return "its host was not found. Check the URL's spelling, and the network."
        if isinstance(cause, ConnectionRefusedError):
            return "nothing listens there. Check the URL's host and port, and that the server runs."
    if any(type(cause).__name__ in _HUNG_UP for cause in causes):
        advice = " If it expects HTTPS, begin the URL with https://."
        return f"it closed the connection with no answer.{advice * url.startswith('http://')}"
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        return (
            "no secure connection could be agreed. Check the URL's port, or begin the URL with "
            "http:// if the server does not speak HTTPS."
        )
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Through `raise ... from None` too, and into a group of one error for each address tried."""
    while error:
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__
