"""RFC 3161 timestamps, through `rfc3161-client`, which is imported only when one is used."""

import hashlib
from urllib.parse import urlsplit

from moothall.application.timestamps import iso_time
from moothall.domain.errors import Damaged, InvalidInput, Unavailable
from moothall.domain.proofs.bundle import MAX_TOKEN_BYTES

_TIMEOUT_SECONDS = 30


def stamp(url: str, data: bytes) -> bytes:
    import rfc3161_client as rfc3161

    builder = rfc3161.TimestampRequestBuilder().hash_algorithm(rfc3161.HashAlgorithm.SHA256)
    request = builder.data(data).cert_request(cert_request=True).nonce(nonce=True).build()
    token = _post(url, request.as_bytes())
    try:
        time_of(token, data, None)
        if rfc3161.decode_timestamp_response(token).tst_info.nonce == request.nonce:
            return token
    except Damaged:
        pass
    raise Unavailable(
        f"{_named(url)} refused, or did not answer with a timestamp of what was sent."
    )


def time_of(token: bytes, data: bytes, trusted: str | None) -> str:
    import rfc3161_client as rfc3161
    from cryptography.x509 import load_pem_x509_certificates

    try:
        roots = None if trusted is None else load_pem_x509_certificates(trusted.encode())
    except ValueError:
        raise InvalidInput("The authority's certificate must be in PEM form.") from None
    try:
        response = rfc3161.decode_timestamp_response(token)
        if response.tst_info.message_imprint.message != hashlib.sha256(data).digest():
            raise Damaged("A timestamp is for something other than its checkpoint.")
        if roots:
            rfc3161.VerifierBuilder(roots=roots).build().verify_message(response, data)
        return iso_time(response.tst_info.gen_time)
    except ValueError:
        raise Damaged("A timestamp is not well formed.") from None
    except rfc3161.VerificationError:
        raise Damaged("A timestamp was altered, or is not from the authority given.") from None


def _post(url: str, query: bytes) -> bytes:
    import httpx

    headers, body = {"Content-Type": "application/timestamp-query"}, b""
    try:
        with httpx.stream(
            "POST", url, content=query, headers=headers, timeout=_TIMEOUT_SECONDS
        ) as reply:
            if not reply.is_success:
                raise Unavailable(f"{_named(url)} answered {reply.status_code}.")
            for chunk in reply.iter_bytes():
                if len(body := body + chunk) > MAX_TOKEN_BYTES:
                    raise Unavailable(f"{_named(url)} sent over {MAX_TOKEN_BYTES:,} bytes.")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Unavailable(f"{_named(url)} could not be reached ({type(error).__name__}).") from None
    return body


def _named(url: str) -> str:
    """The rest of a URL may hold a password."""
    return f"The timestamp authority at {urlsplit(url).hostname}"
