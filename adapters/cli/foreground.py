"""Running a debate in the foreground, and reporting how it ended."""

import asyncio
import signal
from contextlib import aclosing
from functools import partial
from typing import TYPE_CHECKING

import typer

from moothall.adapters.cli.flags import Watching
from moothall.adapters.cli.output.debate import Detail, print_debate
from moothall.adapters.cli.output.next_steps import explain_unfinished, offer_next_steps
from moothall.adapters.cli.output.progress import Progress
from moothall.adapters.cli.output.terminal import Exit, print_json, say
from moothall.adapters.exports.tracked_files import save_export
from moothall.adapters.formats.export import ExportDebate, Format
from moothall.adapters.formats.phrases import cut_notice
from moothall.application.messages.commands import DebateChange
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.run import Accepted, Run
from moothall.application.messages.views import DebateView
from moothall.domain.lifecycle import UNFINISHED, Status

if TYPE_CHECKING:
    from moothall.application.app import Client


def run_to_the_end(client: "Client", command: DebateChange, stream: bool | None = None) -> Accepted:
    """Ctrl-C and SIGTERM pause the debate."""

    async def run(progress: Progress) -> Accepted:
        loop = asyncio.get_running_loop()
        interrupt = partial(loop.call_soon_threadsafe, client.application.interrupt)
        for stop in (signal.SIGINT, signal.SIGTERM):  # outlast the loop, to protect the report
            signal.signal(stop, lambda *_: loop.is_closed() or interrupt())
        async with aclosing(client.application):
            accepted = await client.execute(command, progress)
            if not accepted.run.start_error:
                await accepted.run.finished()
            return accepted

    with Progress(stream) as progress:
        return asyncio.run(run(progress))


def report(client: "Client", run: Run, as_json: bool, watching: Watching) -> DebateView:
    debate = client.query(GetDebate(id=run.id))
    if as_json:
        print_json(debate)
        if cut := cut_notice(debate):
            say(cut, "yellow", stderr=True)
    elif debate.decision and watching.short:
        print_debate(debate, Detail.ANSWER)
    elif debate.decision:
        print_debate(debate, Detail.DECISION)
        offer_next_steps(debate, transcript=True)
    if watching.artifacts and debate.status not in UNFINISHED:
        request = ExportDebate(id=debate.stream, format=Format.ARTIFACT)
        saved = save_export(client, request, watching.artifacts, inside=True)
        say(f"Saved {saved}", "dim", stderr=True)
    if run.start_error:
        say(str(run.start_error), "red", stderr=True)
    explain_unfinished(debate, stderr=True)
    return debate


def exit_unless(debate: DebateView, *also_fine: Status) -> None:
    if debate.status not in (Status.DECIDED, Status.STALEMATE, *also_fine):
        raise typer.Exit(Exit.UNFINISHED)
