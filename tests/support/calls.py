"""Calling a provider through its port, with no debate around it."""

import asyncio

from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import load_settings
from moothall.domain.events.fields import CallSettings, Shown
from moothall.domain.parsing.reply_schemas import PARTS, schema_of
from moothall.domain.prompts.prompt import Cue, Prompt
from moothall.domain.protocols.definition import Form
from support.model_server import PATIENCE


def registry():
    return ProviderRegistry(load_settings())


def prompt(user="Speak.", *, ballot=False):
    schema = schema_of(PARTS[Form.BALLOT], ["support", "oppose"]) if ballot else None
    cue = Cue("wind", Form.BALLOT, "A topic", (), (), (), "", 1)
    return Prompt("Your seat: wind.", user, schema, Shown(as_of=1), frozenset(), cue)


def with_provider(model, use, access=None):
    async def using():
        providers = registry()
        try:
            provider = providers.provider(providers.resolve(model, access), access)
            return await asyncio.wait_for(use(provider), PATIENCE)
        finally:
            await providers.aclose()

    return asyncio.run(using())


def call(model, asked=None, on_text=None, access=None, **settings):
    def complete(provider):
        return provider.complete(asked or prompt(), CallSettings(**settings), on_text)

    return with_provider(model, complete, access)


def cancel(model, when, then, on_text=None):
    """Cancel a call once `when()`, and see `then()` come true while the provider is still open."""

    async def until(condition):
        while not condition():  # noqa: ASYNC110 - set by another thread or process
            await asyncio.sleep(0.01)

    async def use(provider):
        task = asyncio.create_task(provider.complete(prompt(), CallSettings(), on_text))
        await until(lambda: when() or task.done())
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()
        await until(then)

    with_provider(model, use)
