"""The form for a question's options, files, earlier debate and workspace."""

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from textual.widget import Widget

from moothall.adapters.context.paths import Context, read_context
from moothall.adapters.formats.phrases import some_of
from moothall.adapters.tui.dialog import Choice, Dialog, DialogField, LinesField
from moothall.adapters.tui.setup import Setup
from moothall.application.app import Client
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import GetDebate
from moothall.domain.errors import InvalidInput


class Edited(NamedTuple):
    setup: Setup
    left_out: str
    """Which files were not read, and why; empty if all were."""


class SetupScreen(Dialog[Edited]):
    def __init__(self, client: Client, setup: Setup, workspaces: Sequence[str]) -> None:
        self._client, self._setup = client, setup
        self._contexts: dict[tuple[str, ...], Context] = {}
        self._options = LinesField("options", setup.options, "two or more, one a line")
        self._files = LinesField("files", setup.paths, "a file, folder or pattern on each line")
        self._follows = DialogField(
            "follows", setup.follows or "", "an earlier debate's id, if any"
        )
        self._workspace = Choice("workspace", workspaces, setup.workspace)
        parts: list[Widget] = [self._options] if setup.intent.needs_options else []
        parts += [self._files, self._follows, *([self._workspace] if len(workspaces) > 1 else [])]
        super().__init__("What the seats are given", "keeps these", parts)

    async def check(self, field: Widget) -> None:
        if field is self._options and len(self._options.items) < 2:
            raise InvalidInput("Give two options or more, one a line.")
        unread = field is self._files and not (await self._read()).documents
        if unread and self._setup.intent.needs_context:
            raise InvalidInput("Name the files to review, or a diff.")

    async def result(self) -> Edited:
        context = await self._read()
        if follows := self._follows.text.strip():
            await asyncio.to_thread(self._client.query, parse(GetDebate, id=follows))
        setup = replace(
            self._setup,
            options=self._options.items,
            paths=self._files.items,
            documents=tuple(context.documents),
            follows=follows or None,
            workspace=self._workspace.chosen,
        )
        return Edited(setup, _left_out(context))

    async def _read(self) -> Context:
        if (paths := self._files.items) not in self._contexts:
            self.notice.tell("Reading.")
            expanded = map(os.path.expanduser, paths)  # there is no shell to do it
            self._contexts[paths] = await asyncio.to_thread(read_context, expanded)
        return self._contexts[paths]


def _left_out(context: Context) -> str:
    reasons = context.left_out
    return " ".join(
        f"Left out, since {why}: {some_of([name for name in reasons if reasons[name] == why])}."
        for why in dict.fromkeys(reasons.values())
    )
