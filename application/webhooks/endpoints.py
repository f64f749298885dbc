"""A webhook's URL and signing secret, both kept as texts beside the log."""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field

from moothall.application.ports.store import Snapshot
from moothall.application.ports.vault import Vault
from moothall.domain.errors import Damaged, Refused
from moothall.domain.events.webhook import WebhookAdded
from moothall.domain.texts import TextRef
from moothall.domain.webhooks.registry import WEBHOOKS_STREAM, Webhooks, fold_webhooks


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    secret: str = field(repr=False)


def webhooks_in(snapshot: Snapshot) -> Webhooks:
    return snapshot.folded(WEBHOOKS_STREAM, fold_webhooks)


def url_of(snapshot: Snapshot, webhook: WebhookAdded) -> str:
    return _text(snapshot, webhook.url)


def seal_secret(vault: Vault, webhook: str, endpoint: Endpoint) -> str:
    return b64encode(vault.seal(endpoint.secret, _binding(webhook, endpoint.url))).decode()


def endpoint_of(snapshot: Snapshot, vault: Vault, webhook: WebhookAdded) -> Endpoint:
    """Raises Refused if this process's key does not open the secret."""
    url, sealed = url_of(snapshot, webhook), b64decode(_text(snapshot, webhook.sealed))
    try:
        return Endpoint(url, vault.unseal(sealed, _binding(webhook.webhook, url)))
    except Refused:  # the vault's advice is about agents
        raise Refused(
            "The key file that sealed its secret is missing or replaced; "
            "restore it, or remove the webhook and add it again."
        ) from None


def _text(snapshot: Snapshot, ref: TextRef) -> str:
    if body := snapshot.texts(WEBHOOKS_STREAM, [ref.commitment]).get(ref.commitment):
        return body
    raise Damaged("A webhook's URL or secret is missing; run `moothall verify`.")


def _binding(webhook: str, url: str) -> str:
    """The associated data that keeps a secret from decrypting for another webhook or URL."""
    return f"{webhook}\n{url}"
