"""The failure that a response's status or unstreamed body shows, whatever the SDK raised."""

from typing import NamedTuple

from moothall.adapters.providers.failures import error_in, from_error, message_in
from moothall.adapters.providers.http.body_limit import MAX_MEGABYTES
from moothall.adapters.providers.http.hooks import Exchange
from moothall.adapters.providers.http.reply_assembly import Assembly
from moothall.adapters.providers.http.wrong_address import wants_https
from moothall.adapters.providers.json_access import dig
from moothall.adapters.providers.web_pages import is_page
from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import Fault

_NO_API_THERE = (404, 405, 501)


class Advice(NamedTuple):
    """What one provider's user should check."""

    path: str
    model: str


def refusal(exchange: Exchange, assembly: Assembly, advice: Advice) -> ProviderFailure | None:
    if exchange.too_large:
        endless = f"sent more than {MAX_MEGABYTES} MB, the most that a reply may take"
        return assembly.failure(Fault.MALFORMED, endless, retry=False)
    response, body = exchange.response, exchange.body()
    if response is not None and not response.is_success:
        error, status = error_in(body), response.status_code
        moved = response.headers.get("location")
        said = f"it has moved to {moved}" if moved else message_in(error)
        message = assembly.sentence(f"answered {status}: {said}")
        if response.url.scheme == "http" and wants_https(str(body), moved):
            message = f"{message.rstrip('. ')}. Begin the URL with https://."
        elif status in _NO_API_THERE:
            message = f"{message.rstrip('. ')}. {_what_to_check(body, said, advice)}"
        return from_error(message, error, status, response.headers)
    if is_page(body):
        page = f"answered with a page that is not JSON. {advice.path}"
        return assembly.failure(Fault.MALFORMED, page, retry=False)
    return assembly.reported(error) if (error := dig(body, "error")) else None


def _what_to_check(body: object, said: str, advice: Advice) -> str:
    """The likelier mistake comes first. An API answers in JSON, so anything else is not the API."""
    if "model" in said.lower() and not is_page(body):
        return f"{advice.model} {advice.path}"
    return advice.path if isinstance(body, str) else f"{advice.path} {advice.model}"
