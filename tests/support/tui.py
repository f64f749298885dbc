"""The terminal UI under Textual's pilot, seen as a person sees it."""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.console import Console
from textual import events
from textual.binding import Binding

from moothall.adapters.tui.app import MoothallApp
from moothall.adapters.tui.background_loop import open_background_loop
from support.model_server import PATIENCE


class Terminal:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.driven = set()
        """Each binding that a key press has reached, as its class and key."""

    @property
    def focus(self):
        return self.app.focused.id

    @property
    def screen(self):
        """Every character that would be sent to the terminal, less Textual's own styles."""
        frame = self.app.screen._compositor.render_update(full=True, simplify=True)
        return "".join(part.text for part in Console().render(frame) if not part.control)

    async def press(self, *keys):
        for key in keys:
            if active := self.app.screen.active_bindings.get(key):
                classes = (c for c in type(active.node).__mro__ if key in keys_bound_by(c))
                self.driven.add((next(classes, None), key))
            await self.pilot.press(key)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.pilot.pause()

    async def enter(self, next_focus):
        """In a form, which checks the field before it moves on."""
        await self.press("enter")
        await self.until(lambda: self.app.focused and self.focus == next_focus)

    async def ask(self, question):
        await self.paste(question)
        await self.press("enter")

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.screen
            await asyncio.sleep(0.01)

    async def sees(self, *words, without=()):
        def is_shown():
            screen = self.screen
            return all(w in screen for w in words) and not any(w in screen for w in without)

        await self.until(is_shown)


def keys_bound_by(cls):
    return {binding.key for binding in Binding.make_bindings(vars(cls).get("BINDINGS", ()))}


@asynccontextmanager
async def terminal(desk, size=(80, 24), models=("openai:m",), artifacts=None):
    with open_background_loop(desk.client, artifacts) as background:
        async with MoothallApp(background, models).run_test(size=size) as pilot:
            yield Terminal(pilot)
