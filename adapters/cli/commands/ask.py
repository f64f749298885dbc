"""`ask` and `resume`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import flags, foreground
from moothall.adapters.cli.guided_edit import edit_brief
from moothall.adapters.cli.output.terminal import say
from moothall.adapters.files import make_folder
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.search import FindSimilar
from moothall.domain.protocols.round_robin import MODERATOR
from moothall.domain.texts import shorten

if TYPE_CHECKING:
    from moothall.application.app import Client


def ask(
    question: Annotated[str, Argument(metavar="QUESTION", help="Or - for standard input.")],
    brief: flags.Brief,
    shape: flags.Shape,
    calls: flags.Calls,
    budgets: flags.Budgets,
    watching: flags.Watching,
    moderator: Annotated[
        str | None, Option(metavar="MODEL", help="Short for --seat moderator=MODEL.")
    ] = None,
    fallback: Annotated[
        str | None, Option(metavar="MODEL", help="Takes over a seat whose model fails.")
    ] = None,
    edit: Annotated[
        bool, Option("--edit", help="Correct the title, goals, constraints and kind first.")
    ] = False,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Put a question to a debate among models, by default a council, and print the decision."""
    command = parse(
        Ask,
        topic=args.text_or_stdin(question),
        fallback=fallback,
        **brief.fields(),
        **shape.fields(),
        **calls.fields(*([(MODERATOR, moderator)] if moderator else [])),
        **budgets.fields(),
    )
    _run(edit_brief(command) if edit else command, idempotency_key, watching, as_json)


def resume(
    debate_id: args.Id, calls: flags.Calls, watching: flags.Watching, as_json: args.Json = False
) -> None:
    """Run a paused or interrupted debate on. No recorded turn is asked for again."""
    _run(parse(ResumeDebate, id=debate_id, **calls.fields()), None, watching, as_json)


def _run(
    command: Ask | ResumeDebate,
    idempotency_key: str | None,
    watching: flags.Watching,
    as_json: bool,
) -> None:
    if watching.artifacts:
        make_folder(watching.artifacts)
    with args.connect(idempotency_key, concurrency=watching.concurrency) as client:
        if isinstance(command, Ask):
            _mention_earlier(client, command.topic)
        _, run = foreground.run_to_the_end(client, command, watching.stream)
        debate = foreground.report(client, run, as_json, watching)
    foreground.exit_unless(debate)


def _mention_earlier(client: "Client", topic: str) -> None:
    for hit in client.query(FindSimilar(topic=topic)):
        result = f"{hit.outcome or hit.status}{', offline' if hit.offline else ''}"
        earlier = f"{shorten(hit.topic, 80)} ({shorten(result, 40)}, {hit.decided_at[:10]})"
        say(f"Asked before: {earlier}; moothall show {hit.id}", "cyan", stderr=True)
