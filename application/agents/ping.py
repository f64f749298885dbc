"""One real, tiny call to a model, to learn whether it could take a turn."""

import asyncio

from moothall.application.ports.providers import Provider, ProviderFailure
from moothall.domain.events.fields import CallSettings, Fault, Shown
from moothall.domain.parsing.model_reply import split_thinking
from moothall.domain.prompts.prompt import Cue, Prompt
from moothall.domain.protocols.definition import Form


async def try_a_turn(provider: Provider, settings: CallSettings) -> ProviderFailure | None:
    """Call the model with a turn's own settings. Returns the failure, or None if it answered."""
    try:
        async with asyncio.timeout(settings.timeout):
            reply = await provider.complete(_prompt(), settings)
    except TimeoutError:
        return ProviderFailure(Fault.TIMEOUT, f"No reply came within {settings.timeout:g} s.")
    except ProviderFailure as failure:
        return failure
    if split_thinking(reply.text)[1].strip():
        return None
    if reply.truncated:
        return ProviderFailure(Fault.CUT_OFF, "The model ran out of room; raise max_output_tokens.")
    return ProviderFailure(Fault.EMPTY, "The model answered with no text.")


def _prompt() -> Prompt:
    task = "Reply with the one word: ready"
    return Prompt(
        system="This is a test of the connection.",
        user=task,
        schema=None,
        shown=Shown(as_of=0),
        texts=frozenset(),
        cue=Cue("ping", Form.SPEECH, task, options=(), context=(), heard=(), motion="", round=1),
    )
