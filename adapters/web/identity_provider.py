"""The company's OpenID provider, by the code flow with PKCE (OpenID Connect Core 3.1, RFC 7636).

Authlib checks the discovery document's issuer, and the ID token's signature, `iss`, `aud`, `azp`,
`exp` and `nonce`. Its messages may quote the provider, so none of them is shown or logged.
"""

import asyncio
import ipaddress
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx2
from authlib.integrations.base_client.errors import (
    InvalidIDTokenError,
    InvalidUserInfoError,
    MismatchingIssuerError,
)
from authlib.integrations.starlette_client import OAuth, OAuthError, StarletteOAuth2App

from moothall.adapters.log_handlers import describe
from moothall.adapters.settings import Settings
from moothall.adapters.web.cookies import Attempt
from moothall.adapters.web.pages.sign_in import CANCELLED
from moothall.application.logging import log
from moothall.application.messages.fields import parse
from moothall.application.messages.sessions import Identity
from moothall.domain.errors import InvalidInput, MoothallError, Refused, Unavailable

_TIMEOUT_SECONDS = 15
_CLOCK_SKEW_SECONDS = 60
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
"""Public-key signatures only. Authlib would take any that the provider lists, HS256 included."""
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
_CHECKED_CLAIM = re.compile(r"\b(iss|aud|azp|sub|exp|iat|nbf|nonce|at_hash)\b")
_REFUSALS = {
    "access_denied": CANCELLED,
    "invalid_grant": "This sign-in was already used, or took too long. Try again.",
    "invalid_client": "The sign-in provider does not accept this server's client id or secret.",
    "unauthorized_client": "The sign-in provider does not let this server use the code flow.",
    "invalid_scope": "The sign-in provider does not accept this server's `oidc_scopes`.",
}


class IdentityProvider:
    """Its methods raise Refused or Unavailable, in words that an anonymous visitor may read."""

    def __init__(self, settings: Settings) -> None:
        if not (settings.oidc_issuer and settings.oidc_client_id):
            raise InvalidInput("Company sign-in needs both `oidc_issuer` and `oidc_client_id`.")
        if not _is_private(settings.oidc_issuer):
            raise InvalidInput(
                "The setting `oidc_issuer` must be an https:// address; http:// is for loopback."
            )
        if "openid" not in settings.oidc_scopes.split():
            raise InvalidInput("The setting `oidc_scopes` must include `openid`.")
        if settings.public_url and not re.fullmatch(r"https?://[^/?#@\s]+/?", settings.public_url):
            raise InvalidInput(
                "The setting `public_url` must be an address with no path: https://hall.example."
            )
        self._settings = settings
        self._issuer = settings.oidc_issuer

    async def authorization_url(self, attempt: Attempt) -> str:
        async with self._connected() as client:
            made = await client.create_authorization_url(
                attempt.redirect_uri,
                state=attempt.state,
                nonce=attempt.nonce,
                code_verifier=attempt.verifier,
            )
        return str(made["url"])

    async def identify(self, attempt: Attempt, answer: Mapping[str, str]) -> Identity:
        """`answer` is the callback's query, whose `state` the caller has matched to `attempt`."""
        async with self._connected() as client:
            if answer.get("iss", self._issuer) != self._issuer:  # RFC 9207
                raise _untrusted("it names another issuer")
            if "error" in answer or not answer.get("code"):
                raise _refusal(answer.get("error"))
            tokens = await client.fetch_access_token(
                attempt.redirect_uri, code=answer["code"], code_verifier=attempt.verifier
            )
            claims = await client.parse_id_token(tokens, attempt.nonce, leeway=_CLOCK_SKEW_SECONDS)
            if claims is None:
                raise _untrusted("it has no ID token")
            lacking = {self._settings.oidc_groups_claim, "name"} - claims.keys()
            if not (lacking and client.server_metadata.get("userinfo_endpoint")):
                return self._identity(claims)
            # Authlib matches `sub` to that of `userinfo`. No expiry is passed on, since it
            # would take a token with under a minute to live for an expired one.
            bearer = {"access_token": tokens["access_token"], "userinfo": claims}
            return self._identity(await client.userinfo(token=bearer) | claims)

    def _identity(self, claims: Mapping[str, Any]) -> Identity:
        groups = claims.get(self._settings.oidc_groups_claim) or []
        disowned = claims.get("email_verified") in (False, "false")
        email = None if disowned else claims.get("email") or None
        try:
            return parse(
                Identity,
                issuer=self._issuer,
                subject=claims["sub"],
                name=claims.get("name") or claims.get("preferred_username") or None,
                email=email,
                groups=[groups] if isinstance(groups, str) else groups,
            )
        except InvalidInput:
            raise _untrusted("its subject, name, email or groups cannot be read") from None

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[StarletteOAuth2App]:
        try:
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                yield await self._discover()
        except Exception as error:  # a malformed answer fails inside Authlib in many ways
            failure = _explained(error)
            log.warning("sign_in_failed", cause=str(failure), **describe(error))
            raise failure from None

    async def _discover(self) -> StarletteOAuth2App:
        """A new client each time: Authlib's would go on trusting a key that was withdrawn."""
        secret = self._settings.oidc_client_secret
        client: StarletteOAuth2App = OAuth().register(
            "company",
            issuer=self._issuer,
            server_metadata_url=f"{self._issuer.rstrip('/')}/.well-known/openid-configuration",
            client_id=self._settings.oidc_client_id,
            client_secret=secret and secret.get_secret_value(),
            client_kwargs={
                "scope": self._settings.oidc_scopes,
                "code_challenge_method": "S256",
                "timeout": _TIMEOUT_SECONDS,
            },
        )
        metadata = await client.load_server_metadata()
        optional = ["userinfo_endpoint"] if metadata.get("userinfo_endpoint") else []
        for name in (*_ENDPOINTS, *optional):
            if not _is_private(str(metadata.get(name))):
                raise Unavailable(f"The sign-in provider gives no https:// address as `{name}`.")
        metadata["id_token_signing_alg_values_supported"] = _ALGORITHMS
        methods = metadata.get("token_endpoint_auth_methods_supported") or ()
        if secret and "client_secret_post" in methods and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        return client


def _is_private(url: str) -> bool:
    """Whether nobody on the network can read or change what is sent there."""
    try:
        parts = urlsplit(url)
        if parts.scheme != "http" or not parts.hostname:
            return parts.scheme == "https" and bool(parts.hostname)
        return parts.hostname == "localhost" or ipaddress.ip_address(parts.hostname).is_loopback
    except ValueError:
        return False


def _explained(error: Exception) -> MoothallError:
    match error:
        case MoothallError():
            return error
        case MismatchingIssuerError():
            return Unavailable("The sign-in provider's own issuer is not exactly `oidc_issuer`.")
        case InvalidIDTokenError():
            return _untrusted(_fault_of_token(error))
        case InvalidUserInfoError():
            return _untrusted("its user info is another person's, or badly signed")
        case OAuthError():
            return _refusal(error.error)
        case httpx2.TransportError() | TimeoutError():
            return Unavailable("The sign-in provider cannot be reached. Try again later.")
        case httpx2.HTTPStatusError():
            status = error.response.status_code
            return Unavailable(f"The sign-in provider answered with status {status}.")
    return Unavailable("The sign-in provider's answer cannot be read.")


def _fault_of_token(error: InvalidIDTokenError) -> str:
    if error.error == "expired_token":
        return "its ID token has expired"
    about_claim = error.error in ("invalid_claim", "missing_claim")
    if about_claim and (claim := _CHECKED_CLAIM.search(error.description or "")):
        return f"its ID token's `{claim[0]}` is wrong"
    return "its ID token is malformed" if about_claim else "its ID token's signature is not valid"


def _untrusted(reason: str) -> Refused:
    return Refused(f"The sign-in provider's answer was refused: {reason}.")


def _refusal(code: object) -> Refused:
    return Refused(_REFUSALS.get(str(code), "The sign-in provider did not sign you in."))
