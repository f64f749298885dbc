"""The prompt, with whom it asks, what the person wants, and what that would cost."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Static

from moothall.adapters.formats.intents import INTENTS
from moothall.adapters.formats.phrases import DOT, counted
from moothall.adapters.formats.styled import safe
from moothall.adapters.tui.background_reads import Reloader
from moothall.adapters.tui.edit_brief import DRAWN
from moothall.adapters.tui.fields import Prompt
from moothall.adapters.tui.setup import Setup, estimate_words
from moothall.application.app import Client
from moothall.application.messages.commands import Ask
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ReadMessage
from moothall.application.messages.workspaces import ListWorkspaces
from moothall.domain.errors import MoothallError
from moothall.domain.values import OFFLINE

_PLACEHOLDERS = {
    "decide": "Should we ...?",
    "choose": "Which ... should we take?",
    "answer": "How ...? What ...? Why ...?",
    "review": "What should the reviewers look for?",
}
_REST_SECONDS = 0.3


class AskBar(VerticalGroup):
    def __init__(self, client: Client, models: Sequence[str]) -> None:
        super().__init__()
        self._client = client
        self._masthead, self._summary = Static(id="masthead"), Static(id="setup")
        self._busy = False
        self._corrected: Ask | None = None
        self.prompt = Prompt()
        self.models = tuple(models)
        self.setup = Setup()
        self.workspaces: list[str] = []
        self.reloader = Reloader(self._load)

    def compose(self) -> ComposeResult:
        yield from (self._masthead, self.prompt, self._summary)

    def on_mount(self) -> None:
        self.run_worker(self.reloader.serve(self))
        self.set_up(self.setup)

    def on_text_area_changed(self) -> None:
        self.reloader.request()

    def set_up(self, setup: Setup) -> None:
        self.setup = setup
        self.prompt.placeholder = _PLACEHOLDERS[setup.intent.name]
        self.prompt.border_title = Text(" ").join(
            Text(f" {each.label} ", "bold reverse" if each == setup.intent else "not bold dim")
            for each in INTENTS.values()
        )
        self.prompt.border_subtitle = ""
        self._summary.update(safe(setup.summary))
        self._summary.display = bool(setup.summary)
        self._draw_masthead()
        self.reloader.request()

    def show_running(self, running: bool) -> None:
        self._busy = running
        self._draw_masthead()

    def command(self, topic: str) -> Ask:
        """With the brief as it was last corrected. Raises InvalidInput."""
        brief: dict[str, Any] = {}
        if self._corrected and self._corrected.topic == topic:
            brief = {name: getattr(self._corrected, name) for name in DRAWN}
        fields = self.setup.fields() | {"question": self.setup.intent.question_type(topic)}
        return parse(Ask, topic=topic, models=self.models, **fields, **brief)

    def keep(self, corrected: Ask) -> None:
        """So that a refusal does not lose the corrections."""
        self._corrected, setup = corrected, self.setup
        if corrected.options and setup.intent == INTENTS["decide"]:
            setup = replace(setup, intent=INTENTS["choose"])
        self.set_up(replace(setup, options=corrected.options or setup.options))

    def clear(self) -> None:
        self._corrected = None
        self.prompt.fill("")
        self.set_up(Setup(self.setup.intent, workspace=self.setup.workspace))

    def _draw_masthead(self) -> None:
        line = Text.assemble(("Moothall  ", "bold"), ("asks ", "dim"))
        if self.models == (OFFLINE,):
            line.append("keyword rules (offline)", "yellow")
        else:
            line.append(safe(", ".join(self.models), "cyan"))
        if len(self.workspaces) > 1 and not self.setup.follows:
            line += Text.assemble((" in the workspace ", "dim"), safe(self.setup.workspace, "cyan"))
        self._masthead.update(line.append("  \u25cf running" if self._busy else "", "green"))

    async def _load(self) -> None:
        listed = await asyncio.to_thread(self._client.query, ListWorkspaces())
        self.workspaces = [workspace.name for workspace in listed.workspaces]
        self._draw_masthead()
        notes = await asyncio.to_thread(self._notes, self.prompt.text)
        self.prompt.border_subtitle = safe(DOT.join(notes))
        await asyncio.sleep(_REST_SECONDS)

    def _notes(self, topic: str) -> list[str]:
        """What stands in the way of an estimate is said when the question is asked."""
        if lacking := self.setup.lacks:
            return [f"Enter asks for the {lacking}"]
        notes = []
        with suppress(MoothallError):
            command = self.command(topic if topic.strip() else _PLACEHOLDERS["decide"])
            drawn = self._client.query(ReadMessage(topic=command.topic))
            lists = {"goal": drawn.goals, "constraint": drawn.constraints}
            notes += [counted(len(items), noun) for noun, items in lists.items() if items]
            notes.append(estimate_words(self._client.query(EstimateDebate(ask=command))))
        return notes
