"""`ask` and `resume`: running a debate in the foreground."""

import asyncio
import signal
from typing import Annotated

import typer

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.debate_page import print_debate
from moothall.adapters.cli.progress import Progress
from moothall.adapters.cli.standing import explain_unfinished
from moothall.adapters.cli.terminal import Exit, print_json
from moothall.application.commands import Ask, Caller, ResumeDebate
from moothall.application.hall import Hall
from moothall.application.inputs import parse
from moothall.application.queries import GetDebate
from moothall.domain.lifecycle import Status


def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="Or - for standard input.")],
    protocol: Annotated[str, typer.Option(help="council or dialectic.")] = "council",
    models: args.Models = None,
    options: args.Options = None,
    context: args.Context = None,
    debate_id: args.NewId = None,
    max_turns: args.MaxTurns = None,
    max_rounds: args.MaxRounds = None,
    timeout: args.Timeout = None,
    attempts: args.Attempts = None,
    max_output_tokens: args.MaxOutputTokens = None,
    temperature: args.Temperature = None,
    concurrency: args.Concurrency = None,
    idempotency_key: args.IdempotencyKey = None,
    as_json: args.Json = False,
) -> None:
    """Put a question to a debate among models, and print the decision."""
    command = parse(
        Ask,
        topic=args.text_or_stdin(question),
        id=debate_id,
        protocol=protocol,
        models=models,
        options=options,
        context=args.documents(context),
        max_turns=max_turns,
        max_rounds=max_rounds,
        settings=_call_options(timeout, attempts, max_output_tokens, temperature),
    )
    _run_and_report(command, args.caller(idempotency_key), concurrency, as_json)


def resume(
    debate_id: args.Id,
    models: args.Models = None,
    timeout: args.Timeout = None,
    attempts: args.Attempts = None,
    max_output_tokens: args.MaxOutputTokens = None,
    temperature: args.Temperature = None,
    concurrency: args.Concurrency = None,
    as_json: args.Json = False,
) -> None:
    """Run a paused or interrupted debate on. No recorded turn is asked for again."""
    settings = _call_options(timeout, attempts, max_output_tokens, temperature)
    command = parse(ResumeDebate, id=debate_id, models=models, settings=settings)
    _run_and_report(command, args.caller(), concurrency, as_json)


def _call_options(
    timeout: float | None, attempts: int | None, tokens: int | None, temperature: float | None
) -> dict[str, object]:
    return {
        "timeout": timeout,
        "attempts": attempts,
        "max_output_tokens": tokens,
        "temperature": temperature,
    }


def _run_and_report(
    command: Ask | ResumeDebate, caller: Caller, concurrency: int | None, as_json: bool
) -> None:
    with args.open_hall(concurrency=concurrency) as hall:
        with Progress() as progress:
            debate_id = asyncio.run(_run(hall, command, caller, progress))
        debate = hall.queries.debate(GetDebate(id=debate_id))
    if as_json:
        print_json(debate)
    elif debate.decision:
        print_debate(debate, transcript=False)
    if debate.status not in (Status.DECIDED, Status.STALEMATE):
        explain_unfinished(debate, stderr=True)
        raise typer.Exit(Exit.UNFINISHED)


async def _run(hall: Hall, command: Ask | ResumeDebate, caller: Caller, progress: Progress) -> str:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: hall.runner.interrupt())
    try:
        run = await hall.runner.start(command, caller, progress)
        await run.finished()
        return run.id
    finally:
        await hall.runner.aclose()
