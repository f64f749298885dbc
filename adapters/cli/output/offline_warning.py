"""Warning that keyword rules will decide a question that the user did not send to them."""

from typing import TYPE_CHECKING

from moothall.adapters.cli.output.terminal import say
from moothall.adapters.settings import load_settings
from moothall.application.messages.commands import DEFAULT, Ask
from moothall.application.messages.opening import models_to_deal, protocol_of
from moothall.application.messages.overview import GetDefaultModel
from moothall.domain.values import OFFLINE

if TYPE_CHECKING:
    from moothall.application.app import Client


def warn_if_offline_by_default(client: "Client", command: Ask) -> None:
    """It goes to standard error, so that a script that reads `--json` is warned too."""
    if (
        _uses_default(command)
        and client.query(GetDefaultModel()) == OFFLINE
        and not load_settings().models
    ):
        say(
            "warning: no model is configured, so offline keyword rules stand in, and their verdict "
            "is no advice. Set a key such as OPENAI_API_KEY, or pass --model. "
            "`moothall doctor` says more.",
            "yellow",
            stderr=True,
        )


def _uses_default(command: Ask) -> bool:
    named = [*command.models, *command.seats.values(), command.fallback or ""]
    return (
        DEFAULT in map(str.casefold, named) or models_to_deal(command, protocol_of(command)) is None
    )
