"""The Textual application: its colours, the keys that work everywhere, and its start and end."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from rich.terminal_theme import TerminalTheme
from textual.app import App
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.message import Message
from textual.theme import Theme

from moothall.adapters.stop_signals import on_signals
from moothall.adapters.tui.audit import AuditScreen
from moothall.adapters.tui.background_loop import BackgroundLoop, open_background_loop
from moothall.adapters.tui.fields import Prompt
from moothall.adapters.tui.help import HelpScreen
from moothall.adapters.tui.history import History
from moothall.adapters.tui.main_screen import MainScreen
from moothall.adapters.tui.paged_list import PagedList
from moothall.application.app import Client

_GROUND, _INK, _ACCENT = "#16191f", "#d8dce3", "#86b8d4"
# The eight colours in which the formats name their styles, from black to white.
_NAMED = (_GROUND, "#e58f8f", "#93c79b", "#dfc184", "#8fa9dd", "#bba3d9", _ACCENT, _INK)
_THEME = Theme(
    "moothall",
    primary=_ACCENT,
    accent=_ACCENT,
    error=_NAMED[1],
    foreground=_INK,
    background=_GROUND,
    surface=_GROUND,
    panel="#222731",
)


class StoreChanged(Message):
    pass


class MoothallApp(App[None]):
    TITLE = "Moothall"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-medium"), (140, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f1", "help", show=False, tooltip="This list"),
        Binding("ctrl+c", "quit", show=False, priority=True, tooltip="Quit"),
    ]

    def __init__(self, background: BackgroundLoop, models: Sequence[str]) -> None:
        super().__init__()
        self._background = background
        self._models = models
        self.register_theme(_THEME)
        self.theme = _THEME.name
        named = [Color.parse(colour).rgb for colour in _NAMED]
        self.ansi_theme_dark = TerminalTheme(named[0], named[-1], named)

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._background, self._models)
        return self.main

    def on_mount(self) -> None:
        self._background.follow(lambda: self.post_message(StoreChanged()))

    def on_store_changed(self) -> None:
        self.main.history.reloader.request()
        self.main.output.reloader.request()
        for screen in self.screen_stack:
            if isinstance(screen, AuditScreen):
                screen.events.reloader.request()

    def action_help(self) -> None:
        places = {
            "In the prompt": Prompt.BINDINGS,
            "Outside it": MainScreen.BINDINGS,
            "In the history": [*History.BINDINGS, *PagedList.BINDINGS],
            "Anywhere": self.BINDINGS,
        }
        if not isinstance(self.screen, HelpScreen):
            self.push_screen(HelpScreen(places))


def run_on_terminal(client: Client, models: Sequence[str], artifacts: Path | None) -> str | None:
    """The id of the debate that quitting paused, if any."""

    async def until_closed(app: MoothallApp) -> None:
        on_signals(app.exit, "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
        await app.run_async()

    with open_background_loop(client, artifacts) as background:
        app = MoothallApp(background, models)
        asyncio.run(until_closed(app))
    if app.return_code:
        raise SystemExit(app.return_code)
    return background.paused_on_leaving
