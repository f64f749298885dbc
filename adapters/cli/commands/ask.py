"""`ask` and `resume`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli import flags, foreground, gate
from moothall.adapters.cli.guided_edit import edit_brief
from moothall.adapters.cli.output.estimate import print_estimate
from moothall.adapters.cli.output.offline_warning import warn_if_offline_by_default
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.adapters.files import make_folder
from moothall.adapters.formats.empty_seats import with_resume_command
from moothall.adapters.formats.outcomes import outcome_label
from moothall.application.messages.agents import EmptySeats
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.estimate import EstimateDebate
from moothall.application.messages.fields import parse
from moothall.application.messages.opening import protocol_of
from moothall.application.messages.queries import GetDebate
from moothall.application.messages.search import FindSimilar
from moothall.domain.choices import Outcome
from moothall.domain.debate.options import possible_outcomes
from moothall.domain.lifecycle import Status
from moothall.domain.protocols.round_robin import MODERATOR
from moothall.domain.texts import shorten
from moothall.domain.values import DEFAULT_WORKSPACE

if TYPE_CHECKING:
    from moothall.application.app import Client

Required = Annotated[
    flags.Many,
    Option("--require", metavar="OUTCOME", help="Exit 5 unless it is this, or this option."),
]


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
    dry_run: Annotated[
        bool, Option("--dry-run", help="Estimate the calls, tokens and cost, and call nobody.")
    ] = False,
    required: Required = None,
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
    gate.check_possible(required or (), possible_outcomes(protocol_of(command), command.options))
    if dry_run:
        (print_json if as_json else print_estimate)(args.query(EstimateDebate(ask=command)))
        return
    _run(edit_brief(command) if edit else command, idempotency_key, watching, required, as_json)


def resume(
    debate_id: args.Id,
    calls: flags.Calls,
    watching: flags.Watching,
    required: Required = None,
    as_json: args.Json = False,
) -> None:
    """Run a paused or interrupted debate on. No recorded turn is asked for again."""
    try:
        _run(parse(ResumeDebate, id=debate_id, **calls.fields()), None, watching, required, as_json)
    except EmptySeats as refusal:
        raise with_resume_command(refusal, debate_id) from None


def _run(
    command: Ask | ResumeDebate,
    idempotency_key: str | None,
    watching: flags.Watching,
    required: flags.Many,
    as_json: bool,
) -> None:
    if watching.artifacts:
        make_folder(watching.artifacts)
    with args.connect(idempotency_key, concurrency=watching.concurrency) as client:
        if isinstance(command, Ask):
            _mention_earlier(client, command)
        elif required:
            gate.check_possible(
                required, [*client.query(GetDebate(id=command.id)).options, *Outcome]
            )
        _, run = foreground.run_to_the_end(client, command, watching.stream)
        if isinstance(command, Ask):
            warn_if_offline_by_default(client, command)
        debate = foreground.report(client, run, as_json, watching)
    foreground.exit_unless(debate)
    gate.exit_unless_met(required or (), debate)


def _place(client: "Client", command: Ask) -> str:
    """The workspace that the new debate will be in."""
    if earlier := command.supersedes or command.follows:
        return client.query(GetDebate(id=earlier)).workspace
    return command.workspace or DEFAULT_WORKSPACE


def _mention_earlier(client: "Client", command: Ask) -> None:
    query = FindSimilar(
        topic=command.topic,
        options=command.options,
        context=tuple(document.text for document in command.context),
        workspace=_place(client, command),
    )
    for hit in client.query(query):
        ending = "withdrawn" if hit.status is Status.FORCE_CLOSED else outcome_label(hit)
        ending = "superseded" if hit.superseded_by else ending
        result = f"{ending or hit.status}{', offline' if hit.offline else ''}"
        earlier = f"{shorten(hit.topic, 80)} ({shorten(result, 40)}, {hit.decided_at[:10]})"
        label = "Asked before" if hit.same else "Related"
        say(f"{label}: {earlier}; moothall show {hit.id}", "cyan", stderr=True)
